"""pow and the other functions that are not exact. True values come from mpmath, special cases from NumPy."""

import math

import mpmath as mp
import numpy as np

from dtypes import FLOATS, FORMATS, cast, compute
from pinned import case
from samples import edges, generator, joined, randoms

mp.mp.prec = 200


def true_logaddexp(a, b):
    return max(a, b) + (mp.log1p(mp.exp(-abs(a - b))) if abs(a - b) < 1e4 else 0)


def true_gelu(x):
    return x * mp.ncdf(min(max(x, -99), 99))


# For each op: the true function, the float64 one that knows its special cases, and where it does its work.
UNARY = {
    "exp": (mp.exp, np.exp, (-4, 4)),
    "expm1": (mp.expm1, np.expm1, (-2, 2)),
    "log": (mp.log, np.log, (0, 3)),
    "log1p": (mp.log1p, np.log1p, (-1, 2)),
    "log2": (lambda x: mp.log(x, 2), np.log2, (0, 3)),
    "log10": (mp.log10, np.log10, (0, 3)),
    "sin": (mp.sin, np.sin, (-7, 7)),
    "cos": (mp.cos, np.cos, (-7, 7)),
    "tan": (mp.tan, np.tan, (-7, 7)),
    "asin": (mp.asin, np.arcsin, (-1, 1)),
    "acos": (mp.acos, np.arccos, (-1, 1)),
    "atan": (mp.atan, np.arctan, (-4, 4)),
    "sinh": (mp.sinh, np.sinh, (-4, 4)),
    "cosh": (mp.cosh, np.cosh, (-4, 4)),
    "tanh": (mp.tanh, np.tanh, (-2, 2)),
    "asinh": (mp.asinh, np.arcsinh, (-4, 4)),
    "acosh": (mp.acosh, np.arccosh, (1, 3)),
    "atanh": (mp.atanh, np.arctanh, (-1, 1)),
    "rsqrt": (lambda x: 1 / mp.sqrt(x), lambda x: 1 / np.sqrt(x), (0, 4)),
    "sigmoid": (lambda x: 1 / (1 + mp.exp(-x)), lambda x: 1 / (1 + np.exp(-x)), (-50, 50)),
    "erf": (mp.erf, math.erf, (-6, 6)),
    "softplus": (lambda x: true_logaddexp(x, 0), lambda x: np.logaddexp(x, 0), (-50, 50)),
    "gelu": (true_gelu, lambda x: -0.0 if x < 0 else x, (-40, 10)),
}
BINARY = {
    "pow": (mp.power, np.float_power, (-3, 12)),
    "atan2": (mp.atan2, np.arctan2, (-4, 4)),
    "hypot": (mp.hypot, np.hypot, (-4, 4)),
    "logaddexp": (true_logaddexp, np.logaddexp, (-4, 4)),
}


def value_of(true, special, *args):
    known = float(special(*args))
    if not math.isfinite(known) or not all(math.isfinite(x) and x != 0 for x in args):
        return known
    # Past this a power is 0 whatever the base, and mpmath would labour over it.
    if true is mp.power and known == 0:
        return known
    value = true(*map(mp.mpf, args))
    return float(value) or (math.copysign(0, known) if value == 0 else -0.0 if value < 0 else 0.0)


def pinned(op, dtype, *operands):
    true, special, _ = {**UNARY, **BINARY}[op]
    each = np.vectorize(lambda *args: value_of(true, special, *args), otypes=[float])
    values = each(*(np.asarray(operand, np.float64) for operand in operands))
    return case(op, operands, compute(lambda x: x, dtype, cast(values, "float64" if dtype == "float64" else "float32")), ulp=1)


def landmarks(dtype):
    """Around 1, the multiples of π/2, and where exp overflows, goes subnormal and underflows."""
    precision, top = FORMATS[dtype]
    near_one = [1 + sign * 2.0**-k for k in range(1, precision, 4) for sign in (-1, 1)]
    limits = [(k + step) * math.log(2) for k in (top, top + precision - 2) for step in (-9, -1, 0.4, 1, 1.9, 2.1)]
    sizes = [*near_one, *limits, *(k * math.pi / 2 for k in (1, 2, 3, 29, 1e6)), 1e-30, 1e-6, 1e22, 1e30]
    return cast([*sizes, *(-size for size in sizes)], dtype)


def within(dtype, domain, count, seed):
    return cast(generator(dtype, seed).uniform(*domain, count), dtype)


def whole_powers(dtype):
    """Every one of these fits its dtype, and so must be exact."""
    precision, top = FORMATS[dtype]
    pairs = [(b, n) for b in (3, -3, 5, 6, -7, 10, 11, 15) for n in range(34) if abs(b) ** n < 2**precision]
    pairs += [(b, n) for b in (2, -2) for n in range(2 - top - precision, top + 1, top // 30 + 1)]
    bases, exponents = zip(*pairs)
    powers = [float(mp.mpf(b) ** n) for b, n in pairs]
    return case("pow", [cast(bases, dtype), cast(exponents, dtype)], cast(powers, dtype))


def cases():
    for dtype in FLOATS:
        count = {"float64": 256, "float32": 96}.get(dtype, 32)
        anywhere = joined(edges(dtype), landmarks(dtype), randoms(dtype, count, "a"))
        for op, (_, _, domain) in UNARY.items():
            yield pinned(op, dtype, anywhere)
            yield pinned(op, dtype, within(dtype, domain, count, "a"))
        for op, (_, _, domain) in BINARY.items():
            yield pinned(op, dtype, edges(dtype)[:, None], edges(dtype))
            yield pinned(op, dtype, *(randoms(dtype, count, seed) for seed in "ab"))
            yield pinned(op, dtype, *(within(dtype, domain, count, seed) for seed in "ab"))
        yield whole_powers(dtype)
        # Large powers of bases near 1 magnify any error of the logarithm.
        bases = within(dtype, (0.9, 1.1), count, "a")
        reach = generator(dtype, "reach").uniform(-0.7, 0.7, count) * FORMATS[dtype][1]
        yield pinned("pow", dtype, bases, cast(reach / np.log(np.asarray(bases, np.float64)), dtype))
        # Logarithms of two shares that nearly make a whole, which cancel.
        shares = generator(dtype, "shares").uniform(0, 1, count)
        rest = (1 - shares) * (1 + 2.0 ** -(np.arange(count) % (FORMATS[dtype][0] * 2 // 3)))
        yield pinned("logaddexp", dtype, cast(np.log(shares), dtype), cast(np.log(rest), dtype))
    for dtype, a, b in [("float32", -0.1948022097349167, -1.731590986251831), ("float64", -2.7864315859619948e-269, -618.3706282396328)]:
        yield pinned("logaddexp", dtype, cast(np.array([a]), dtype), cast(np.array([b]), dtype))
    tens = np.arange(23.0)
    yield case("log10", [np.array([float(10**n) for n in range(23)])], tens)
    twos = np.arange(-1074.0, 1024, 3)
    yield case("log2", [np.ldexp(1.0, twos.astype(int))], twos)
    for dtype, result in [("bool", "float32"), ("int16", "float32"), ("uint64", "float64")]:
        yield {**pinned("log1p", result, cast(edges(dtype), result)), "args": [edges(dtype)]}
