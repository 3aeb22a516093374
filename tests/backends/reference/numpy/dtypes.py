"""Tenon's dtypes in NumPy, and the rules in which Tenon is stricter than NumPy or differs from it."""

import math
from fractions import Fraction

import numpy as np

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "bfloat16", "float32", "float64"]
DTYPES = ["bool", *INTEGERS, *FLOATS]

# Bits of the significand, and the largest exponent.
FORMATS = {"float16": (11, 15), "bfloat16": (8, 127), "float32": (24, 127), "float64": (53, 1023)}


class Bfloat16(np.ndarray):
    """NumPy has no bfloat16. This marks a float32 array whose values all fit one."""


def dtype_of(array):
    return "bfloat16" if isinstance(array, Bfloat16) else array.dtype.name


def nearest_bfloat16(value):
    """One rounding of a Python int or float, to nearest even, in rational arithmetic."""
    if value == 0 or not math.isfinite(value):
        return float(value)
    exponent = abs(value).bit_length() if isinstance(value, int) else math.frexp(value)[1]
    unit = Fraction(2) ** (max(exponent, -125) - 8)
    magnitude = round(abs(Fraction(value)) / unit) * unit
    return math.copysign(magnitude if magnitude < 2**128 else math.inf, value)


def each(function, array, dtype):
    return np.array([function(value) for value in np.ravel(array).tolist()], dtype).reshape(np.shape(array))


def cast(array, dtype):
    """`astype`. NumPy leaves a float that is outside an integer dtype undefined; Tenon saturates."""
    array = np.asarray(array)
    if dtype == "bfloat16":
        return each(nearest_bfloat16, array, np.float32).view(Bfloat16)
    if dtype in INTEGERS and array.dtype.kind == "f":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        return each(lambda x: 0 if x != x else int(min(max(x, low), high)), array, dtype)
    return array.astype(dtype)


def promote(a, b):
    """The dtype that two tensors meet in, or None. Unlike in NumPy, an integer yields to any float."""
    floats = {a, b} & set(FLOATS)
    if len(floats) == 2:
        return "float64" if "float64" in floats else "float32"
    if floats:
        return floats.pop()
    common = np.promote_types(a, b).name
    return None if common in FLOATS else common


def float_dtype(dtype):
    return dtype if dtype in FLOATS else "float64" if dtype in ("int64", "uint64") else "float32"


def widened(array, dtype):
    """Cast to `dtype`, then to what that is computed in: float32 for the 16-bit floats."""
    array = np.asarray(cast(array, dtype))
    return array.astype(np.float32) if dtype == "float16" else array


def compute(function, dtype, *operands):
    """An op whose operands are cast to `dtype` and whose result has it."""
    return cast(function(*(widened(operand, dtype) for operand in operands)), dtype)
