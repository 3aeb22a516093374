"""Writes npy_files.json: small .npy files made by NumPy, with what each must give. Run `deno fmt` after it."""

import base64
import io
import json
from pathlib import Path

import numpy as np

DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()


def text(data):
    return base64.b64encode(data).decode()


def npy(array, version=None):
    np.lib.format.write_array(out := io.BytesIO(), array, version, allow_pickle=True)
    return text(out.getvalue())


def readable(name, array, version=None):
    dtype = "int64" if array.dtype.kind in "Mm" else array.dtype.name
    values = array.astype(np.dtype(dtype).newbyteorder("<")).tobytes("C")
    return dict(name=name, file=npy(array, version), dtype=dtype, shape=array.shape, values=text(values))


def big_endian(array):
    return array.astype(array.dtype.newbyteorder(">"))


def cases():
    random = np.random.default_rng(1)
    for dtype in [*DTYPES, "complex64", "complex128"]:
        if dtype == "bool":
            array = random.random((2, 3, 4)) < 0.5
        elif dtype.startswith("complex"):
            array = random.normal(size=(2, 3, 8)).view(complex).astype(dtype)
        elif dtype.startswith("float"):
            array = random.normal(size=(2, 3, 4)).astype(dtype)
        else:
            array = np.frombuffer(random.bytes(24 * np.dtype(dtype).itemsize), dtype).reshape(2, 3, 4)
        yield readable(dtype, array)
        yield readable(f"{dtype}, big-endian, Fortran order, version 2", np.asfortranarray(big_endian(array)), (2, 0))
        yield readable(f"{dtype}, 0-d, version 3", array[1, 1, 1, ...], (3, 0))
        yield readable(f"{dtype}, empty", array[:, :0])
    stamps = np.array(["1969-07-20T20:17", "NaT", "2026-01-01"], "datetime64[ns]")
    yield readable("datetime64[ns]", stamps)
    yield readable("datetime64[10s], big-endian", big_endian(stamps.astype("datetime64[10s]")))
    yield readable("timedelta64[us]", (stamps - stamps[2]).astype("timedelta64[us]"))
    yield readable("timedelta64 without a unit", np.array([-1, 2], "timedelta64"))
    for name, array, version, refusal in [
        ("objects", np.array([{}]), None, "pickled"),
        ("text", np.array(["ab"]), None, "strings"),
        ("bytes", np.array([b"ab"]), None, "strings"),
        ("complex256", np.array([1j], "clongdouble"), None, "complex"),
        ("void", np.zeros(2, "V3"), None, "records"),
        ("nested fields", np.zeros(2, [("it's \"a\"", "f4", (2,)), ("b", [("c", "i1")])]), None, "structured"),
        ("UTF-8 field names", np.zeros(2, [("時", "f4")]), (3, 0), "structured"),
    ]:
        yield dict(name=name, file=npy(array, version), refusal=refusal)


Path(__file__).with_name("npy_files.json").write_text(json.dumps(list(cases()), indent=2) + "\n")
