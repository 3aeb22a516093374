"""eq, ne, lt, le, gt and ge."""

import math
import operator

import numpy as np

from dtypes import DTYPES, FLOATS, promote, widened
from pinned import BigInt, case
from samples import edges

OPS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}

NUMBERS = [True, -0.0, -1, 0.1, -2.5, 256, 16777216.5, 2.0**53, 2.0**63, -(2.0**63), 2.0**64]
NUMBERS += [math.inf, math.nan]
BIGINTS = [BigInt(value) for value in (-1, 7, 2**53 + 1, 2**63 - 1, 2**64 - 1)]


def compared(op, a, b, dtype):
    """In `dtype` if that is a float. Else on Python's own numbers, which compare exactly."""
    left, right = (widened(x, dtype) if dtype in FLOATS else np.asarray(x).astype(object) for x in (a, b))
    return case(op, [a, b], np.asarray(OPS[op](left, right), bool))


def cases():
    for dtype in DTYPES:
        values = edges(dtype)
        for op in OPS:
            for other in DTYPES:
                yield compared(op, values[:, None], edges(other), promote(dtype, other))
            for scalar in NUMBERS + BIGINTS:
                yield compared(op, values, scalar, dtype)
                yield compared(op, scalar, values, dtype)
