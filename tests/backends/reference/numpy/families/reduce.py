"""The reductions. Floats are computed in long double, and have Tenon's bounds around that."""

import warnings

import numpy as np

from dtypes import DTYPES, FLOATS, FORMATS, cast, float_dtype
from pinned import case
from samples import edges, generator, randoms

# The last axis is long enough for the reference to gather neighbouring results together.
SHAPE = (2, 3, 9)
OPTIONS = [{}, {"axis": 0}, {"axis": -2, "keepdims": True}, {"axis": 2}, {"axis": (2, 0)}, {"axis": ()}]


def exact(x, dtype, options):
    plain = np.asarray(x)
    for op in ("any", "all"):
        yield case(op, [x], np.asarray(getattr(np, op)(plain, **options)), options=options)
    yield case("countNonzero", [x], np.asarray(np.sum(plain != 0, **options), np.int32), options=options)
    for op, zero in (("min", -0.0), ("max", 0.0)):
        best = np.asarray(getattr(np, op)(plain, **options))
        if dtype in FLOATS:
            # NumPy gives either zero, and Tenon puts -0 below +0.
            present = np.any((plain == 0) & (np.signbit(plain) == np.signbit(zero)), **options)
            best = np.where(best == 0, np.where(present, zero, -zero), best)
        yield case(op, [x], cast(best, dtype), options=options)
        if not isinstance(options.get("axis"), tuple):
            index = getattr(np, f"arg{op}")(plain, **options)
            yield case(f"arg{op}", [x], np.asarray(index, np.int32), options=options)
    if dtype not in FLOATS:
        total = np.uint64 if dtype == "uint64" else np.int64
        for op in ("sum", "prod"):
            yield case(op, [x], np.asarray(getattr(np, op)(plain, dtype=total, **options)), options=options)


def inexact(x, dtype, options):
    wide, result = np.asarray(x).astype(np.longdouble), float_dtype(dtype)
    of_sum, unit = (1e-14, 2.0**-53) if result == "float64" else (2e-6, 2.0**-24)

    def near(op, value, bound, options=options):
        expected = cast(np.asarray(value, np.float64), result)
        if result in ("float16", "bfloat16"):
            # One bound for all keeps the file small, and the last rounding outweighs it.
            return case(op, [x], expected, options=options, ulp=1, absolute=of_sum)
        rounding = np.abs(value) * 2.0 ** (1 - FORMATS[result][0])
        # A bound of few digits compresses well.
        fraction, exponent = np.frexp(bound + rounding)
        return case(op, [x], expected, options=options, absolute=np.ldexp(np.floor(fraction * 64) / 64, exponent))

    yield near("mean", wide.mean(**options), of_sum * np.abs(wide).mean(**options))
    for op, function, factor in (("variance", np.var, 4), ("std", np.std, 2)):
        for correction in (0, 1.5):
            value = function(wide, ddof=correction, **options)
            yield near(op, value, factor * of_sum * value, {**options, "correction": correction})
    if dtype in FLOATS:
        yield near("sum", wide.sum(**options), of_sum * np.abs(wide).sum(**options))
        value = wide.prod(**options)
        yield near("prod", value, wide.size / value.size * unit * np.abs(value))
    value = np.log(np.exp(wide).sum(**options))
    yield near("logsumexp", value, 2 * of_sum * (1 + np.abs(value)))
    if "keepdims" not in options:
        value = wide - np.log(np.exp(wide).sum(options.get("axis", -1), keepdims=True))
        yield near("logSoftmax", value, 2 * of_sum * (1 + np.abs(value)))
        yield near("softmax", np.exp(value), 2 * of_sum * np.exp(value))


def cases():
    # NumPy warns where the correction leaves no degree of freedom.
    warnings.simplefilter("ignore", RuntimeWarning)
    for dtype in DTYPES:
        rng, size = generator("reduce", dtype), int(np.prod(SHAPE))
        hard = cast(rng.choice(np.asarray(edges(dtype)), SHAPE), dtype)
        tame = cast(rng.normal(size=SHAPE) * 3 if dtype in FLOATS else rng.integers(0, 9, SHAPE), dtype)
        for options in OPTIONS:
            yield from exact(hard, dtype, options)
            yield from exact(randoms(dtype, size, "reduce").reshape(SHAPE), dtype, options)
            yield from inexact(tame, dtype, options)
        yield from exact(cast(1, dtype), dtype, {})
    # Longer than the reference's runs of 64 terms, along the rows and across them.
    long = generator("reduce", "long").normal(size=(131, 9))
    for x in (long, long.T):
        for axis in (0, 1):
            yield from (c for c in inexact(x, "float64", {"axis": axis}) if "oftmax" not in c["op"])
