"""add, sub, mul, div, floorDivide, remainder, fmod and divmod."""

import numpy as np

from dtypes import DTYPES, FLOATS, cast, compute, float_dtype, promote
from pinned import BigInt, case
from samples import edges, generator, randoms

OPS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "floorDivide": np.floor_divide,
    "remainder": np.remainder,
    "fmod": np.fmod,
}


def near_multiples(dtype):
    """Dividends that a whole multiple of the divisor rounds to, where a rounded quotient misleads."""
    rng = generator("multiples", dtype)
    divisors = cast(rng.normal(size=96), dtype)
    multiples = np.round(rng.normal(size=96) * 2.0 ** rng.integers(1, 56, 96) ** 0.9)
    return cast(np.asarray(divisors, np.float64) * multiples, dtype), divisors


def of_one_dtype(dtype):
    pairs = [(edges(dtype)[:, None], edges(dtype)), (randoms(dtype, 128, "a"), randoms(dtype, 128, "b"))]
    if dtype in FLOATS:
        pairs.append(near_multiples(dtype))
    for op, function in OPS.items():
        if dtype != "bool" or op in ("add", "mul", "div"):
            result = float_dtype(dtype) if op == "div" else dtype
            yield from (case(op, pair, compute(function, result, *pair)) for pair in pairs)
    if dtype != "bool":
        both = [compute(function, dtype, *pairs[1]) for function in (np.floor_divide, np.remainder)]
        yield case("divmod", pairs[1], both)


def with_scalars(dtype):
    values = edges(dtype)
    whole, big = ("int32", "int64") if dtype == "bool" else (dtype, dtype)
    for scalar, result in [(7, whole), (BigInt(3), big), (-0.1, float_dtype(dtype))]:
        for op in ("sub", "floorDivide", "remainder"):
            for args in ([values, scalar], [scalar, values]):
                yield case(op, args, compute(OPS[op], result, *args))


def cases():
    for dtype in DTYPES:
        yield from of_one_dtype(dtype)
        yield from with_scalars(dtype)
        for other in DTYPES:
            if other != dtype and promote(dtype, other):
                pair = randoms(dtype, 16, "a"), randoms(other, 16, "b")
                yield case("add", pair, compute(np.add, promote(dtype, other), *pair))
