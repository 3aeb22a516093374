"""The products and the norms. Floats are computed in long double."""

import numpy as np

from dtypes import DTYPES, FLOATS, cast, float_dtype
from pinned import case
from samples import generator, randoms

CALLS = [
    *(("matmul", a, b, None) for a, b in [
        ((5,), (5,)), ((3, 5), (5,)), ((5,), (2, 5, 3)), ((6, 7), (7, 5)), ((2, 1, 3, 4), (3, 4, 2)),
        ((2, 3, 4), (4, 5)), ((3, 1, 4), (3, 4, 2)), ((2, 0), (0, 3)), ((0, 2), (2, 3)),
    ]),
    *(("dot", a, b, None) for a, b in [((), (2, 3)), ((2, 3), (3,)), ((2, 2, 3), (2, 3, 2))]),
    ("outer", (2, 2), (3,), None),
    ("outer", (), (3,), None),
    ("tensordot", (2, 3, 2), (3, 2, 4), None),
    ("tensordot", (2,), (3,), {"axes": 0}),
    ("tensordot", (3, 4, 2), (4, 2, 3), {"axes": ([1, 0], [0, -1])}),
    ("vecdot", (2, 1, 4), (3, 4), None),
    ("vecdot", (4, 3), (4,), {"axis": 0}),
]

# Longer than the reference's blocks along each axis, with and without packing.
LONG = [((259, 3), (3, 2)), ((2, 3), (3, 259)), ((5, 259), (259, 5)), ((19,), (19, 259))]

NORMS = [
    {}, {"axis": 1, "keepdims": True}, {"axis": (0, 2), "ord": "fro"},
    *({"axis": -1, "ord": p} for p in (0, 1, 2, 3, 0.5, -2, np.inf, -np.inf)),
    *({"axis": (2, 1), "ord": p} for p in (1, -1, np.inf, -np.inf)),
]


def operand(rng, dtype, shape):
    if dtype in FLOATS:
        return cast(rng.normal(size=shape), dtype)
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.4)
    return np.asarray(rng.choice(randoms(dtype, 64, "products"), shape))


def product(rng, dtype, op, left, right, options):
    a, b = operand(rng, dtype, left), operand(rng, dtype, right)
    wide = [np.asarray(x).astype(np.longdouble) if dtype in FLOATS else x for x in (a, b)]
    value = np.asarray(getattr(np, op)(*wide, **(options or {})))
    if dtype not in FLOATS:
        return case(op, [a, b], value, options=options)
    # The reference sums in float64, so there the terms' errors count, and elsewhere the last rounding.
    return case(op, [a, b], cast(value.astype(np.float64), dtype), options=options, ulp=1, absolute=1e-14)


def cases():
    for dtype in DTYPES:
        rng = generator("products", dtype)
        for call in CALLS:
            yield product(rng, dtype, *call)
        x = cast(rng.normal(size=(2, 3, 4)) * 3 if dtype in FLOATS else rng.integers(0, 9, (2, 3, 4)), dtype)
        result = float_dtype(dtype)
        for options in NORMS:
            value = np.asarray(np.linalg.norm(np.asarray(x).astype(np.longdouble), **options), np.float64)
            yield case("norm", [x], cast(value, result), options=options, ulp=1 if result.endswith("16") else 4)
    for left, right in LONG:
        yield product(generator("products", "long"), "int16", "matmul", left, right, None)
