"""Scans, selections and sums by index. Floats are computed in long double, and have Tenon's bounds around that."""

import numpy as np

from dtypes import DTYPES, FLOATS, FORMATS, cast
from pinned import case
from samples import edges, generator, randoms

SHAPE = (2, 5, 3)


def cases():
    for dtype in DTYPES:
        rng, is_float = generator("accumulate", dtype), dtype in FLOATS
        total = dtype if is_float or dtype == "uint64" else "int64"
        of_sum, unit = (1e-14, 2.0**-53) if dtype == "float64" else (2e-6, 2.0**-24)

        def draw(shape):
            if is_float:
                return cast(rng.normal(size=shape), dtype)
            return randoms(dtype, int(np.prod(shape)), "accumulate").reshape(shape)

        def widen(x):
            return np.asarray(x).astype(np.longdouble if is_float else total)

        def result(op, args, options, value, bound, to=total):
            if not is_float:
                return case(op, args, value.astype(to), options=options)
            rounding = np.abs(value) * 2.0 ** (1 - FORMATS[dtype][0])
            expected = cast(value.astype(np.float64), dtype)
            return case(op, args, expected, options=options, ulp=1, absolute=bound + rounding)

        x = draw(SHAPE)
        for options in ({}, {"axis": 0}, {"axis": -2, "includeInitial": True}, {"axis": 2}):
            wide = widen(x) if options else widen(x).ravel()
            along = {"axis": options.get("axis"), "include_initial": "includeInitial" in options}
            sums, products = np.cumulative_sum(wide, **along), np.cumulative_prod(wide, **along)
            yield result("cumsum", [x], options, sums, of_sum * np.cumulative_sum(np.abs(wide), **along))
            yield result("cumprod", [x], options, products, x.size * unit * np.abs(products))

        hard = cast(rng.choice(np.asarray(edges(dtype)), SHAPE), dtype)
        yield case("nonzero", [hard], [i.astype(np.int32) for i in np.nonzero(np.asarray(hard))])
        for rank in (1, 2, 3):
            mask = rng.random(SHAPE[:rank]) < 0.5
            yield case("maskedSelect", [hard, mask], hard[mask])

        if not is_float and dtype != "bool":
            ids = rng.integers(0, 6, 40)
            counts = np.bincount(ids, minlength=8).astype(np.int32)
            yield case("bincount", [ids.astype(dtype)], counts, options={"length": 8})
        ids, weights = rng.integers(0, 6, 20).astype(np.int16), draw((20,))
        sums, sizes = widen(np.zeros(8)), widen(np.zeros(8))
        np.add.at(sums, ids, widen(weights))
        np.add.at(sizes, ids, np.abs(widen(weights)))
        yield result("bincount", [ids], {"length": 8, "weights": weights}, sums, 20 * unit * sizes)

        for axis, length in enumerate(SHAPE):
            indices = rng.integers(-length, length, (2, 2))
            updates, where = draw((*SHAPE[:axis], 2, 2, *SHAPE[axis + 1 :])), (*[slice(None)] * axis, indices)
            sums, sizes = widen(x), np.abs(widen(x))
            np.add.at(sums, where, widen(updates))
            np.add.at(sizes, where, np.abs(widen(updates)))
            yield result("scatterAdd", [x, indices, updates], {"axis": axis}, sums, 5 * unit * sizes, dtype)
