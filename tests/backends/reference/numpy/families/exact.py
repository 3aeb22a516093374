"""The exact elementwise ops besides arithmetic and comparisons: signs, rounding, selection, bits and logic."""

import math

import numpy as np

from dtypes import DTYPES, FLOATS, INTEGERS, Bfloat16, cast, compute, float_dtype, widened
from pinned import BigInt, case
from samples import edges, joined, randoms

NUMERIC = INTEGERS + FLOATS
BITS = ["bool", *INTEGERS]


def is_negative(x):
    return np.signbit(x) & (x == x)


def maximum(a, b):
    """NumPy leaves open which of two zeros it takes."""
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


def minimum(a, b):
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def of_floats(function):
    return lambda x: function(x) if x.dtype.kind == "f" else x


def integer_power(a, b):
    def one(base, exponent):
        return pow(base, exponent, 2**64) if exponent >= 0 or abs(base) == 1 else 0

    return np.frompyfunc(one, 2, 1)(a.astype(object), b.astype(object)).astype(np.uint64)


def nextafter(dtype, a, b):
    """Of two equal operands C gives the second, and NumPy's float16 the first."""
    if dtype != "bfloat16":
        a, b = cast(a, dtype), cast(b, dtype)
        return np.where(a == b, b, np.nextafter(a, b))
    # The float32 neighbour, rounded on in the same direction.
    a, b = np.asarray(a), np.asarray(b)
    near = np.nextafter(a, b)
    outward = np.where(abs(near) > abs(a), 0xFFFF, 0).astype(np.uint32)
    return ((near.view(np.uint32) + outward) & 0xFFFF0000).view(np.float32).view(Bfloat16)


# For each op that keeps its dtype: the function, and the dtypes that it takes.
UNARY = {
    "neg": (np.negative, NUMERIC),
    "abs": (np.abs, DTYPES),
    "sign": (np.sign, NUMERIC),
    "square": (lambda x: x * x, DTYPES),
    "floor": (of_floats(np.floor), DTYPES),
    "ceil": (of_floats(np.ceil), DTYPES),
    "trunc": (of_floats(np.trunc), DTYPES),
    "round": (of_floats(np.rint), DTYPES),
    "relu": (lambda x: maximum(x, np.zeros_like(x)), DTYPES),
    "bitwiseNot": (np.invert, BITS),
}
BINARY = {
    "maximum": (maximum, DTYPES),
    "minimum": (minimum, DTYPES),
    "bitwiseAnd": (np.bitwise_and, BITS),
    "bitwiseOr": (np.bitwise_or, BITS),
    "bitwiseXor": (np.bitwise_xor, BITS),
    "leftShift": (np.left_shift, INTEGERS),
    "rightShift": (np.right_shift, INTEGERS),
    "pow": (integer_power, INTEGERS),
}
TESTS = {
    "isNaN": np.isnan,
    "isInf": np.isinf,
    "isFinite": np.isfinite,
    "signbit": is_negative,
    "logicalNot": np.logical_not,
}
LOGIC = {"logicalAnd": np.logical_and, "logicalOr": np.logical_or, "logicalXor": np.logical_xor}


def of_one_operand(dtype):
    values = joined(edges(dtype), randoms(dtype, 64, "a"))
    if dtype in FLOATS:
        ties = [*np.arange(-4.5, 5), math.nextafter(0.5, 0), 2**23 - 0.5, 2**52 - 0.5, 2**52 - 1.5]
        values = joined(values, cast(ties, dtype))
    for op, (function, dtypes) in UNARY.items():
        if dtype in dtypes:
            yield case(op, [values], compute(function, dtype, values))
    for op, function in TESTS.items():
        yield case(op, [values], function(np.asarray(values)))
    for op, function in {"sqrt": np.sqrt, "reciprocal": np.reciprocal}.items():
        yield case(op, [values], compute(function, float_dtype(dtype), values))


def of_two_operands(dtype):
    pair, real = (edges(dtype)[:, None], edges(dtype)), float_dtype(dtype)
    for op, (function, dtypes) in BINARY.items():
        if dtype in dtypes:
            yield case(op, pair, compute(function, dtype, *pair))
        if dtypes is INTEGERS and dtype in dtypes:
            counted = randoms(dtype, 68, "a"), cast(np.arange(-2, 66), dtype)
            yield case(op, counted, compute(function, dtype, *counted))
    for op, function in LOGIC.items():
        mixed = pair[0], edges("uint64")[:3]
        yield case(op, mixed, function(*map(np.asarray, mixed)))
    if dtype in FLOATS or dtype == "int8":
        copysign = lambda a, b: np.where(is_negative(b), -abs(a), abs(a))
        yield case("copysign", pair, compute(copysign, real, *pair))
        yield case("nextafter", pair, nextafter(real, *pair))


def of_three_operands(dtype):
    values, some = edges(dtype), edges(dtype)[::5]
    triple = values, some[:, None], some[:, None, None]
    yield case("clip", triple, compute(lambda x, low, high: minimum(maximum(x, low), high), dtype, *triple))
    yield case("clip", [values, None, triple[1]], compute(minimum, dtype, *triple[:2]))
    yield case("clip", [values, triple[1], None], compute(maximum, dtype, *triple[:2]))
    mask, truth = randoms("bool", len(values), "a"), np.asarray(values) != 0
    yield case("where", [mask, *triple[:2]], compute(lambda a, b: np.where(mask, a, b), dtype, *triple[:2]))
    yield case("where", [values, 1, -0.5], np.where(truth, 1, -0.5).astype(np.float32))
    yield case("where", [values, BigInt(2**62 + 1), False], np.where(truth, 2**62 + 1, 0))


def closeness(dtype):
    """Integers are compared in float64, as NumPy does, and the 16-bit floats in float32."""
    near = np.asarray(randoms("float64", 128, "a")[64:])
    pairs = [(edges(dtype)[:, None], edges(dtype))]
    if dtype in FLOATS:
        pairs.append((cast(near * (1 + 1.3 ** -np.arange(64)), dtype), cast(near, dtype)))
    for pair in pairs:
        wide = [widened(operand, dtype if dtype in FLOATS else "float64") for operand in pair]
        for options in [{}, {"rtol": 0.25, "atol": 0.0}, {"rtol": 0.0, "atol": 1.5, "equalNaN": True}]:
            names = {"equal_nan" if key == "equalNaN" else key: value for key, value in options.items()}
            yield case("isClose", pair, np.isclose(*wide, **names), options=options)
    for equal_nan in (False, True):
        same = np.asarray(np.allclose(*[np.asarray(edges(dtype), float)] * 2, equal_nan=equal_nan))
        yield case("allClose", [edges(dtype)] * 2, same, options={"equalNaN": equal_nan})


def cases():
    for dtype in DTYPES:
        for make in (of_one_operand, of_two_operands, of_three_operands, closeness):
            yield from make(dtype)
