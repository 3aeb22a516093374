"""Derives the polynomials and constants of the compiler's math functions.

Run `python3 tools/coefficients/generate.py`, which needs mpmath, then `deno fmt`.
"""
from pathlib import Path

import mpmath as mp

mp.mp.prec = 400
OUTPUT = Path(__file__).resolve().parents[2] / "compiler/numerics/math/coefficients.ts"


def to_bits(x, bits):
    """The nearest number of so many significant bits."""
    with mp.workprec(bits):
        return +x


def to_unit(x, exponent):
    """The nearest multiple of 2^exponent."""
    return mp.ldexp(mp.nint(mp.ldexp(x, -exponent)), exponent)


def of_square(f):
    """Restates f(x, x^2) as a function of the square alone."""
    return lambda z: f(mp.sqrt(z), z)


def tail_ratio(a):
    """a * Phi(-a) / exp(-a^2 / 2), which rises slowly to 1 / sqrt(2 pi)."""
    return a * mp.ncdf(-a) * mp.exp(a * a / 2)


def tail_slope(v):
    t = v + mp.mpf(3) / 8
    return (tail_ratio((1 + 3 * t) / (1 - t)) - tail_ratio(mp.mpf(1))) / t


def polynomials(precision):
    """For each: what it stands for, the function, its interval, and its error budget in 2^-precision."""
    last = 16 if precision == 24 else 40
    return {
        "exp": ("(exp(r) - 1 - r) / r^2", lambda r: (mp.expm1(r) - r) / r**2, (-0.351, 0.35), 0.3),
        "log": ("(atanh(s) / s - 1 - z / 3) / z^2, for z = s^2",
                of_square(lambda s, z: (mp.atanh(s) / s - 1 - z / 3) / z**2), (0, 0.0297), 0.5),
        "sin": ("(sin(x) / x - 1) / z, for z = x^2", of_square(lambda x, z: (mp.sin(x) / x - 1) / z), (0, 0.62), 0.1),
        "cos": ("(cos(x) - 1 + z / 2) / z^2", of_square(lambda x, z: (mp.cos(x) - 1 + z / 2) / z**2), (0, 0.62), 0.2),
        "asin": ("(asin(x) / x - 1) / z", of_square(lambda x, z: (mp.asin(x) / x - 1) / z), (0, 0.25), 0.3),
        "atan": ("(atan(x) / x - 1) / z", of_square(lambda x, z: (mp.atan(x) / x - 1) / z), (0, 0.25), 0.3),
        "sinh": ("(sinh(x) / x - 1) / z", of_square(lambda x, z: (mp.sinh(x) / x - 1) / z), (0, 1), 0.1),
        "cosh": ("(cosh(x) - 1) / z", of_square(lambda x, z: (mp.cosh(x) - 1) / z), (0, 1), 0.1),
        "tanh": ("(tanh(x) / x - 1) / z", of_square(lambda x, z: (mp.tanh(x) / x - 1) / z), (0, 1), 0.2),
        "erf": ("erf(x) / x - 1", of_square(lambda x, z: mp.erf(x) / x - 1), (0, 1), 0.1),
        "gelu": ("(Phi(x) - 1 / 2) / x", of_square(lambda x, z: (mp.ncdf(x) - 0.5) / x), (0, 0.25), 0.05),
        "normalTail": ("(H(a) - H(1)) / t, in t - 3 / 8, for t = (a - 1) / (a + 3) and H(a) = a Phi(-a) exp(a^2 / 2)",
                       tail_slope, (-1 / 7 - 3 / 8, (last - 1) / (last + 3) - 3 / 8), 0.1),
    }


def fit(function, interval, budget):
    """The shortest Chebyshev interpolant within the budget, highest power first."""
    for terms in range(2, 40):
        coefficients, error = mp.chebyfit(function, interval, terms, error=True)
        if error < budget:
            return coefficients
    raise ValueError("no polynomial is close enough")


def pieces(x, *roundings):
    """Numbers that add up to x: each is a rounding of what those before it leave."""
    parts = []
    for rounding in roundings:
        parts.append(rounding(x - sum(parts)))
    return parts


def splits(precision):
    bits = lambda count: lambda x: to_bits(x, count)
    full, half = bits(precision), bits(precision // 2)
    exponent_bits, turn_bits = (9, 12) if precision == 24 else (12, 20)
    short = bits(precision - turn_bits)
    return {
        "ln2": ("The first part times any exponent is exact.", pieces(mp.ln2, bits(precision - exponent_bits), full)),
        "log2e": (None, pieces(1 / mp.ln2, half, full)),
        "log10e": (None, pieces(1 / mp.ln10, half, full)),
        "third": (None, pieces(mp.mpf(1) / 3, full, full)),
        "quarterPi": ("The first part times 3 is exact.", pieces(mp.pi / 4, bits(precision - 2), full)),
        "halfPi": ("The first three parts times a count below 2^12 (float64: 2^20) are exact.",
                   pieces(mp.pi / 2, short, lambda x: to_unit(x, -precision), short, full)),
        "normalTailAtOne": ("H(1).", pieces(tail_ratio(mp.mpf(1)), full, full)),
    }


def record(name, description, entries):
    """A TypeScript constant. `entries(precision)` maps each name to a comment and some numbers."""
    single, double = entries(24), entries(53)
    lines = [f"/** {description} */", f"export const {name} = {{"]
    for key, (comment, _) in single.items():
        lists = [", ".join(repr(float(x)) for x in table[key][1]) for table in (single, double)]
        lines += [f"/** {comment} */"] if comment else []
        lines.append(f"{key}: {{\nfloat32: [{lists[0]}],\nfloat64: [{lists[1]}],\n}},")
    return "\n".join(lines + ["} as const;\n"])


def fitted(precision):
    return {
        name: (comment, [to_bits(c, precision) for c in fit(function, interval, mp.ldexp(budget, -precision))])
        for name, (comment, function, interval, budget) in polynomials(precision).items()
    }


def reduction_constants():
    with mp.workprec(1400):
        bits, quarter_pi = int(mp.ldexp(2 / mp.pi, 32 * 38)), int(mp.ldexp(mp.pi / 4, 64))
        ln2 = int(mp.ldexp(mp.ln2, 127))
    words = ", ".join(f"0x{bits >> 32 * i & 0xFFFFFFFF:08x}" for i in reversed(range(40)))
    return (
        "/** The bits of 2 / pi, highest first, from 64 places before the point. */\n"
        f"// deno-fmt-ignore\nexport const TWO_OVER_PI: readonly number[] = [\n"
        + "".join(f"  {words[i:i + 96].rstrip(', ')},\n" for i in range(0, len(words), 96))
        + f"];\n\n/** pi / 4, times 2^64. */\nexport const QUARTER_PI_BITS = {quarter_pi:#x}n;\n"
        + f"\n/** log(2), times 2^127. */\nexport const LN2_BITS = {ln2:#x}n;\n"
    )


OUTPUT.write_text("\n".join([
    "// Written by tools/coefficients/generate.py. Change that script, not this file.\n",
    record("POLYNOMIALS", "Coefficients, highest power first.", fitted),
    record("SPLITS", "Constants as sums of floats, largest first.", splits),
    reduction_constants(),
]))
