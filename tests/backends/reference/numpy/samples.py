"""Operands: the edges of each dtype, and seeded random values."""

import math
import zlib

import numpy as np

from dtypes import FORMATS, INTEGERS, Bfloat16, cast


def edges(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        sizes = [0, 1, 2, 3, 7, 100, 2**16, 2**24 + 1, 2**32 - 1, 2**32, 2**53 + 1]
        sizes += [high // 2 + 1, high - 1, high]
        values = {low, *sizes, *(-size for size in sizes)}
        return np.array(sorted(value for value in values if low <= value <= high), dtype)
    precision, top = FORMATS[dtype]
    normal, epsilon = 2.0 ** (1 - top), 2.0 ** (1 - precision)
    sizes = [0, normal * epsilon, normal * (1 - epsilon), normal, 0.1, 0.5, 1, 1 + epsilon, 2.5, 3, 7]
    sizes += [2 / epsilon - 1, 2.0**top * (2 - epsilon), math.inf]
    return cast([math.nan, *sizes, *(-float(size) for size in sizes)], dtype)


def generator(*seed):
    """The same seed words give the same numbers, whatever other cases there are."""
    return np.random.default_rng(zlib.crc32(repr(seed).encode()))


def randoms(dtype, count, seed):
    """Integers of every magnitude. Of floats, half are any bits and half are of moderate size."""
    rng = generator(dtype, seed)
    if dtype == "bool":
        return rng.random(count) < 0.5
    if dtype in INTEGERS:
        info = np.iinfo(dtype)
        values = rng.integers(info.min, info.max, count, dtype, endpoint=True)
        return values >> rng.integers(0, info.bits - 1, count, dtype)
    stored = np.dtype(np.float32 if dtype == "bfloat16" else dtype)
    wild = np.frombuffer(rng.bytes(count // 2 * stored.itemsize), stored)
    tame = count - count // 2
    return cast(np.concatenate([wild, rng.normal(size=tame) * 2.0 ** rng.integers(-6, 12, tame)]), dtype)


def joined(*arrays):
    """`np.concatenate`, which keeps the bfloat16 mark."""
    return np.concatenate(arrays).view(Bfloat16 if isinstance(arrays[0], Bfloat16) else np.ndarray)
