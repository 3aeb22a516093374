"""astype, between all dtypes."""

import numpy as np

from dtypes import DTYPES, FLOATS, INTEGERS, cast
from pinned import case
from samples import edges, joined, randoms


def near_ties(dtype):
    """Values at and beside the midpoints of narrower floats, where rounding twice goes wrong."""
    if dtype in INTEGERS:
        info = np.iinfo(dtype)
        ties = [2**top + odd * 2 ** (top - bits) for top in (14, 30, 62) for bits in (8, 11, 24, 53)
                if bits <= top for odd in (1, 3)]
        values = [sign * (tie + nudge) for tie in ties for nudge in (-1, 0, 1) for sign in (1, -1)]
        return np.array([value for value in values if info.min <= value <= info.max], dtype)
    ties = [1 + odd * 2.0**-bits for bits in (8, 11, 24) for odd in (1, 3)]
    ties += [2.0**-25, 2.0**-134, 2.0**-150, 65520, 2.0**128 - 2.0**119, 2.0**128 - 2.0**103]
    limits = [2.0**bits + nudge for bits in (7, 8, 15, 16, 31, 32, 63, 64) for nudge in (-0.5, 0)]
    nudges = (-(2.0**-52), 0, 2.0**-52)
    values = [sign * x * (1 + nudge) for x in ties + limits for nudge in nudges for sign in (1, -1)]
    return cast(values, dtype)


def cases():
    for source in DTYPES:
        values = joined(edges(source), randoms(source, 64, "cast"))
        if source in INTEGERS + FLOATS:
            values = joined(values, near_ties(source))
        for target in DTYPES:
            yield case("astype", [values, target], cast(values, target))
