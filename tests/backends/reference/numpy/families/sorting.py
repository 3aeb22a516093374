"""Sorting, searching, distinct elements and quantiles."""

import numpy as np

from dtypes import DTYPES, FLOATS, cast, float_dtype
from pinned import case
from samples import edges, generator


def int32(values):
    return np.asarray(values, np.int32)


def descending_order(x, axis):
    """Reversing a stable sort of the reversed rows keeps ties in their first order."""
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def orders(x, dtype):
    plain = np.asarray(x)
    for axis in (0, -1):
        for descending in (False, True):
            order = descending_order(plain, axis) if descending else np.argsort(plain, axis, kind="stable")
            options = {"axis": axis, "descending": descending}
            yield case("argsort", [x], int32(order), options=options)
            yield case("sort", [x], cast(np.take_along_axis(plain, order, axis), dtype), options=options)
            best = np.take(order, range(2), axis)
            expected = {"values": cast(np.take_along_axis(plain, best, axis), dtype), "indices": int32(best)}
            yield case("topk", [x, 2], expected, options={"axis": axis, "largest": descending})


def searches(x, dtype):
    plain = np.asarray(x)
    row = plain[0, 0, :9]
    sorter = int32(np.argsort(row, kind="stable"))
    for side in ("left", "right"):
        places = int32(np.searchsorted(row[sorter], plain, side))
        yield case("searchsorted", [cast(row[sorter], dtype), x], places, options={"side": side})
        yield case("searchsorted", [cast(row, dtype), x], places, options={"side": side, "sorter": sorter})
    for invert in (False, True):
        yield case("isin", [x, cast(row, dtype)], np.isin(plain, row, invert=invert), options={"invert": invert})
    _, first, inverse, counts = np.unique(plain, True, True, True)
    values = cast(plain.ravel()[first], dtype)
    parts = {"values": values, "indices": int32(first), "inverseIndices": int32(inverse), "counts": int32(counts)}
    yield case("unique", [x], values)
    yield case("uniqueAll", [x], parts)
    yield case("uniqueCounts", [x], {name: parts[name] for name in ("values", "counts")})
    yield case("uniqueInverse", [x], {name: parts[name] for name in ("values", "inverseIndices")})


def quantiles(x, dtype):
    wide, result = np.asarray(x).astype(np.float64), float_dtype(dtype)
    for options in ({}, {"axis": 1}, {"axis": (2, 0), "keepdims": True}):
        yield case("median", [x], cast(np.median(wide, **options), result), options=options)
        for method in ("linear", "lower", "higher", "nearest", "midpoint"):
            for q in (0.3, [0, 0.25, 0.75, 0.9, 1]):
                chosen = {**options, "method": method}
                # A midpoint has NumPy's very bits when NumPy works in the same dtype.
                source = wide.astype(np.float32) if method == "midpoint" and result != "float64" else wide
                expected = cast(np.quantile(source, q, **chosen), result)
                yield case("quantile", [x, q], expected, options=chosen, ulp=1 if method == "linear" else None)


def cases():
    for dtype in DTYPES:
        rng = generator("sorting", dtype)
        hard = cast(rng.choice(np.asarray(edges(dtype)), (3, 1, 60)), dtype)
        yield from orders(hard, dtype)
        yield from searches(hard, dtype)
        tame = rng.uniform(1, 100, (2, 3, 4)) if dtype in FLOATS else rng.integers(0, 100, (2, 3, 4))
        yield from quantiles(cast(tame, dtype), dtype)
    yield from quantiles(cast(np.where(tame == tame.max(), np.nan, tame), "float32"), "float32")
