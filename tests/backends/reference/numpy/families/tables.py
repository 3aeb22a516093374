"""Missing values, windows, histograms, signals, einsum and their helpers."""

import warnings

import numpy as np

from dtypes import DTYPES, FLOATS, cast, float_dtype
from pinned import case
from samples import edges, generator

EINSUMS = [
    ("ij,jk", (3, 4), (4, 2)),
    ("Ba", (2, 3)),
    ("iji->j", (3, 2, 3)),
    ("iii->i", (3, 3, 3)),
    ("...ii", (2, 3, 3)),
    ("i...j, j... -> ...i", (3, 2, 1, 4), (4, 5)),
    ("ij,ij->i", (3, 1), (3, 4)),
    ("bik,bjk->jbi", (2, 3, 4), (1, 2, 4)),
    (",i,j", (), (2,), (3,)),
    ("ij,jk->ik", (2, 0), (0, 3)),
    ("ab,ac,ad->bcd", (2, 2), (2, 3), (2, 1)),
    ("ab,bc,cd,de,ef,fg,ga", *[(2, 2)] * 7),
]


def near(op, args, values, dtype, options=None):
    """NumPy works in float64. Sums may cancel, so the bound follows the largest result."""
    largest = np.max(np.abs(values), initial=0, where=np.isfinite(values))
    bound = largest * (1e-14 if dtype == "float64" else 2e-6)
    return case(op, args, cast(values, dtype), options=options, ulp=1, absolute=bound)


def first_best(wide, best, axis=None, keepdims=False):
    """NumPy's own may point at a NaN that ties with an infinity, and raises where there is nothing else."""
    hits = wide == best(wide, axis=axis, keepdims=True)
    return np.where(hits.any(axis, keepdims=keepdims), hits.argmax(axis, keepdims=keepdims), -1).astype(np.int32)


def missing(rng, dtype):
    values = np.where(rng.random((3, 4, 5)) < 0.3, np.nan, rng.uniform(0.5, 2, (3, 4, 5)))
    values[1, 2] = np.nan
    x = cast(values, dtype)
    wide = np.asarray(x).astype(np.float64)
    for where in ({}, {"axis": 2}, {"axis": (1, 0), "keepdims": True}):
        options = {**where, "skipNaN": True}
        for op in ("sum", "prod", "mean", "median", "min", "max"):
            yield near(op, [x], getattr(np, "nan" + op)(wide, **where), dtype, options)
        for op, f in (("variance", np.nanvar), ("std", np.nanstd)):
            for lost in (0, 3):
                yield near(op, [x], f(wide, ddof=lost, **where), dtype, {**options, "correction": lost})
        for method in ("linear", "lower", "higher", "nearest", "midpoint"):
            for q in (0.3, [0, 0.5, 1]):
                expected = np.nanquantile(wide, q, method=method, **where)
                yield near("quantile", [x, q], expected, dtype, {**options, "method": method})
    wide = rng.choice([np.nan, np.nan, np.inf, -np.inf, 1], (40, 3))
    for where in ({}, {"axis": 0}, {"axis": 1, "keepdims": True}):
        for op, best in (("min", np.nanmin), ("max", np.nanmax)):
            args, options = [cast(wide, dtype)], {**where, "skipNaN": True}
            yield case(op, args, cast(best(wide, **where), dtype), options=options)
            yield case("arg" + op, args, first_best(wide, best, **where), options=options)
    expected = cast(np.nan_to_num(wide, nan=2, posinf=3, neginf=-4), dtype)
    yield case("nanToNum", args, expected, options={"nan": 2, "posinf": 3, "neginf": -4})


def arrangements(rng, dtype):
    x = cast(rng.choice(np.asarray(edges(dtype)), (2, 3, 6)), dtype)
    plain = np.asarray(x)
    for size, axis in ((3, -1), (2, 0), (1, 1), (0, 1)):
        expected = np.lib.stride_tricks.sliding_window_view(plain, size, axis)
        yield case("slidingWindow", [x, size], cast(expected, dtype), options={"axis": axis})
    yield case("swapaxes", [x, -1, 0], cast(plain.swapaxes(-1, 0), dtype))
    for k in (0, 2, -1, -4):
        for part in (plain[0], plain[0, 0], plain[0, 0, :0]):
            yield case("diag", [cast(part, dtype)], cast(np.diag(part, k), dtype), options={"k": k})
    if dtype != "bfloat16":
        yield case("nanToNum", [x], np.nan_to_num(plain))
    ties = rng.integers(0, 2, plain.shape).astype(np.int8)
    for axis in (0, -1):
        order = np.lexsort((plain, ties, ties[::-1]), axis).astype(np.int32)
        yield case("lexsort", [[x, ties, ties[::-1]]], order, options={"axis": axis})
    yield case("lexsort", [x], np.lexsort(plain).astype(np.int32))


def products(rng, dtype):
    """Floats are small and whole, so their sums are exact. Integers wrap."""

    def draw(shape):
        if dtype in FLOATS:
            return rng.integers(1, 4, shape).astype(np.float64)
        return np.asarray(rng.choice(np.asarray(edges(dtype)), shape))

    for op in ("convolve", "correlate"):
        for lengths in ((9, 4), (4, 9), (3, 8), (4, 4), (1, 5), (40, 21)):
            a, b = (draw(length) for length in lengths)
            for options in (None, {"mode": "full"}, {"mode": "same"}, {"mode": "valid"}):
                expected = getattr(np, op)(a, b, **options or {})
                yield case(op, [cast(a, dtype), cast(b, dtype)], cast(expected, dtype), options=options)
    for spec, *shapes in EINSUMS:
        operands = [draw(shape) for shape in shapes]
        yield case("einsum", [spec, *(cast(x, dtype) for x in operands)], cast(np.einsum(spec, *operands), dtype))


def histograms(rng, dtype):
    x, result = cast(rng.integers(0, 100, (4, 25)), dtype), float_dtype(dtype)
    if dtype in ("int32", "uint32"):
        result = "float64"
    wide, weights = np.asarray(x).astype(np.float64), rng.integers(-5, 9, x.shape).astype(np.int8)
    for options in ({}, {"bins": 7}, {"bins": 3, "range": (1, 50.5)}, {"range": (1, 1)}, {"bins": [0, 1, 1, 50, 99]}):
        bounds = cast(np.histogram_bin_edges(wide, **options), result)
        for extra, total in (({}, np.int32), ({"weights": weights}, np.int64)):
            terms = weights.astype(total) if extra else None
            counts = np.histogram(wide, np.asarray(bounds).astype(np.float64), weights=terms)[0].astype(total)
            yield case("histogram", [x], {"counts": counts, "edges": bounds}, options={**options, **extra})
    hard = np.asarray(edges(dtype))
    bounds = np.unique(hard[hard == hard])
    for bounds in (bounds, bounds[: len(bounds) // 2 + 1]):
        counts = [np.sum((low <= hard) & (hard < high)) for low, high in zip(bounds, bounds[1:])]
        counts[-1] += np.sum(hard == bounds[-1])
        expected = {"counts": np.int32(counts), "edges": cast(bounds, dtype)}
        yield case("histogram", [cast(hard, dtype)], expected, options={"bins": cast(bounds, dtype)})


def fits(rng, dtype):
    result = float_dtype(dtype)
    args = [cast(values, dtype) for values in (rng.uniform(0, 100, (2, 9)), [10, 21, 50, 77], [7, 90, 3, 40])]
    wide = [np.asarray(x).astype(np.float64) for x in args]
    for options in ({}, {"left": -1, "right": 2.5}, {"period": 32}):
        if dtype != "bool":
            yield near("interp", args, np.interp(*wide, **options), result, options)
    m = np.asarray(cast(rng.integers(0, 4, (3, 12)) * rng.uniform(1, 20, (3, 12)), dtype))
    for parts, options in (([m], {}), ([m.T], {"rowvar": False}), ([m[0]], {}), ([m[:2], m[2]], {})):
        args, wide = [cast(x, dtype) for x in parts], [x.astype(np.float64) for x in parts]
        yield near("cov", args, np.cov(*wide, **options), result, options)
        yield near("cov", args, np.cov(*wide, ddof=0, **options), result, {**options, "correction": 0})
        yield near("corrcoef", args, np.corrcoef(*wide, **options), result, options)


def special():
    inf, nan = np.inf, np.nan
    x = np.array([-inf, inf, nan, *np.arange(-1, 8, 0.5)])
    for xp, fp in (([0, 1, 2, 3, 4, 5, 6], [1, inf, inf, -inf, 2, nan, 3]), ([0, 0, 2, 2, 4, 4], [1, 2, 3, 4, 5, 6])):
        args = [x, np.float64(xp), np.float64(fp)]
        yield case("interp", args, np.interp(*args))
    yield case("interp", [x[3:], np.float64([2]), np.float64([5])], np.interp(x[3:], [2], [5], 1), options={"left": 1})
    stamps = [np.int64(seconds) + 1_700_000_000 for seconds in ([1, 3], [0, 4])]
    yield case("interp", [*stamps, np.float32([0, 8])], np.float32([2, 6]))
    for a, b in (([1, 2, 3, 4], [inf, 1, 2]), ([1, 2, 3, 4], [1, 2, nan]), ([nan, 2, 3, 4, inf], [1, 2])):
        args = [np.float32(a), np.float32(b)]
        yield case("convolve", args, np.convolve(*args))
    for values in ([], [3, 3], [nan], [nan, -inf, 1, 2, 4, inf]):
        values = np.float64(values)
        counts, bounds = np.histogram(values[np.isfinite(values)], 4)
        yield case("histogram", [values], {"counts": np.int32(counts), "edges": bounds}, options={"bins": 4})


def cases():
    warnings.simplefilter("ignore", RuntimeWarning)
    for dtype in DTYPES:
        rng = generator("tables", dtype)
        for family in (arrangements, products, histograms, fits, *[missing] * (dtype in FLOATS)):
            yield from family(rng, dtype)
    yield from special()
