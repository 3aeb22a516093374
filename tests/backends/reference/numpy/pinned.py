"""Cases, and the file that holds a family of them.

A file is gzipped: a JSON header's length as four little-endian bytes, the header, then the arrays' bytes.
"""

import gzip
import json

import numpy as np

from dtypes import Bfloat16, dtype_of


class BigInt(int):
    """An argument that JavaScript gets as a bigint. Any other int or float is a number."""


def case(op, args, expected, *, options=None, ulp=None, absolute=None):
    """`op(...args, options)` must give `expected`.

    Arguments, options and results are arrays, scalars, and lists and dicts of them. A float result must have
    the same bits, any NaN aside, unless it is within `ulp` or within `absolute`: one number or one each.
    """
    if absolute is not None:
        absolute = np.asarray(absolute, np.float64)
    args = [*args, options] if options is not None else list(args)
    return {"op": op, "args": args, "expected": expected, "ulp": ulp, "absolute": absolute}


def stored_bytes(array):
    if isinstance(array, Bfloat16):
        bits = np.where(np.isnan(array), 0x7FC0, np.asarray(array).view(np.uint32) >> 16)
        return bits.astype("<u2").tobytes()
    return array.astype(array.dtype.newbyteorder("<")).tobytes()


def encode_family(cases):
    blob, offsets = bytearray(), {}

    def encode(value):
        if isinstance(value, (np.ndarray, np.generic)):
            data = stored_bytes(value)
            if data not in offsets:
                offsets[data] = len(blob)
                blob.extend(data)
            return {"$tensor": [dtype_of(value), value.shape, offsets[data], len(data)]}
        if isinstance(value, BigInt):
            return {"$bigint": str(int(value))}
        if isinstance(value, float):
            return {"$number": json.dumps(value)}
        if isinstance(value, (list, tuple)):
            return [encode(item) for item in value]
        if isinstance(value, dict):
            return {key: encode(item) for key, item in value.items()}
        return value

    header = json.dumps(encode(cases), separators=(",", ":")).encode()
    return gzip.compress(len(header).to_bytes(4, "little") + header + blob, mtime=0)
