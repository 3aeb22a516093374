"""Creation, joining, indexing and the other ops that arrange elements."""

import numpy as np

from dtypes import DTYPES, FLOATS, INTEGERS, cast, compute
from pinned import BigInt, case
from samples import generator, randoms


def moves(dtype):
    x, rng = randoms(dtype, 24, "arrange").reshape(2, 3, 4), generator("arrange", dtype)

    def same(value):
        return [same(item) for item in value] if isinstance(value, (list, tuple)) else cast(value, dtype)

    def check(op, args, value, **options):
        return case(op, args, same(value), options=options or None)

    def numpy(op, name, *args, **options):
        return check(op, args, getattr(np, name)(*args, **options), **options)

    for axis in (0, 1, -1):
        yield numpy("concat", "concatenate", [x, x.take([1], axis), x.take([], axis)], axis=axis)
        yield numpy("stack", "stack", [x, x[::-1]], axis=axis)
        yield numpy("unstack", "unstack", x, axis=axis)
        yield numpy("split", "split", x, [1, -1, 9], axis=axis)
        yield numpy("flip", "flip", x, axis=axis)
        yield numpy("roll", "roll", x, -5, axis=axis)
        yield numpy("repeat", "repeat", x, 2, axis=axis)
        counts = rng.integers(0, 3, x.shape[axis])
        yield numpy("repeat", "repeat", x, counts.tolist(), axis=axis)
        yield numpy("repeat", "repeat", x, counts, axis=axis)
        yield numpy("take", "take", x, [[1, -2], [0, 1]], axis=axis)
        yield numpy("takeAlongAxis", "take_along_axis", x, rng.integers(-2, 2, (1, 3, 4)), axis=axis)
        subtract = np.not_equal if dtype == "bool" else np.subtract
        later, earlier = np.delete(x, 0, axis), np.delete(x, -1, axis)
        yield check("diff", [x], compute(subtract, dtype, later, earlier), axis=axis)
    yield numpy("take", "take", x, np.array([23, 0, 7], rng.choice(INTEGERS)))
    yield numpy("tile", "tile", x, [2, 1])
    yield numpy("tril", "tril", x, k=-1)
    yield numpy("triu", "triu", x, k=2)
    for mode in ("constant", "edge", "reflect", "symmetric", "wrap"):
        yield numpy("pad", "pad", x[0], [[1, 0], [2, 9]], mode=mode)
    replaced = x.copy()
    replaced[1, ::-2, 1:] = x[0, 0, :3]
    yield check("with", [x, [1, "::-2", "1:"], x[0, 0, :3]], replaced)
    yield check("eye", [3, 4], np.eye(3, 4, 1), dtype=dtype, k=1)
    yield check("ones", [[2, 3]], np.ones((2, 3)), dtype=dtype)
    yield check("zerosLike", [x], np.zeros(x.shape))
    yield check("fullLike", [x, 7], np.full(x.shape, 7))
    if dtype != "bool":
        yield check("arange", [120, 3, -7], np.arange(120, 3, -7), dtype=dtype)
        spaced = np.linspace(0.1, 99.7, 13)
        yield check("linspace", [0.1, 99.7, 13], spaced if dtype in FLOATS else np.floor(spaced), dtype=dtype)


def shapes():
    x = np.arange(24, dtype=np.int32).reshape(2, 1, 3, 4) ** 2
    one, none = np.array(5, np.int32), np.zeros((0, 3), np.int32)
    calls = [
        ("squeeze", [x], {}), ("squeeze", [x], {"axis": -3}), ("expandDims", [x], {"axis": (0, -1)}),
        ("flip", [x], {}), ("flip", [x], {"axis": (0, 3)}), ("flip", [none], {}),
        ("moveaxis", [x, 0, -1], {}), ("moveaxis", [x, [0, 3], [2, 0]], {}),
        ("permuteDims", [x, [3, 0, 2, 1]], {}), ("matrixTranspose", [x], {}), ("positive", [x], {}),
        ("concat", [[x, one]], {"axis": None}), ("stack", [[one, one]], {}), ("split", [x, 2], {"axis": 3}),
        ("roll", [x, 7], {}), ("roll", [x, [1, -2, 1]], {"axis": (2, 3, 3)}), ("roll", [x, 1], {"axis": (0, 2)}),
        ("roll", [none, 1], {"axis": 0}), ("roll", [one, 1], {}),
        ("tile", [x, [2, 1, 3, 1, 2]], {}), ("tile", [one, 3], {}), ("tile", [x, 0], {}), ("tile", [one, []], {}),
        ("repeat", [x, 3], {}), ("repeat", [one, 2], {}), ("repeat", [x, [0, 0]], {"axis": 0}),
        ("repeat", [x[0, 0], list(range(12))], {}), ("repeat", [x, np.array([2])], {"axis": 2}),
        ("take", [x, -1], {"axis": 2}), ("take", [one, 0], {}), ("take", [x, []], {"axis": 3}),
        ("pad", [x, 1], {}), ("pad", [none, [1, 2]], {}),
        *(("pad", [x[1], [4, 1]], {"mode": mode}) for mode in ("edge", "reflect", "symmetric", "wrap")),
        ("diff", [x], {"n": 0}), ("diff", [x], {"n": 2}), ("diff", [x], {"n": 9}),
        ("diff", [x], {"axis": 2, "prepend": 3, "append": x}),
        ("meshgrid", [x[0, 0, 0], x[1, 0, :, 0], x[:, 0, 0, 0]], {}),
        ("meshgrid", [x[0, 0, 0], x[1, 0, :, 0]], {"indexing": "ij"}),
        ("broadcastArrays", [x[..., :1], x[0, 0, 0], one], {}),
    ]  # fmt: skip
    for op, args, options in calls:
        name = "".join(f"_{c.lower()}" if c.isupper() else c for c in op)
        value = getattr(np, name)(*args, **options)
        value = list(value) if isinstance(value, (list, tuple)) else np.asarray(value, np.int32)
        yield case(op, args, value, options=options or None)
    yield case("pad", [x, [0, 2]], np.pad(x, [0, 2], constant_values=-4), options={"value": -4})


def ranges():
    for bounds in ([5], [0], [-3], [-4, 9], [9, -4, -3], [3, 1], [-(2**31), 2**31, 2**30 + 1]):
        yield case("arange", bounds, np.arange(*bounds).astype(np.int32))
    big = [2**62 + 1, -(2**62), -(2**60) - 1]
    yield case("arange", [BigInt(bound) for bound in big], np.array(range(*big), np.int64))
    top = [2**64 - 3, 2**64]
    yield case("arange", [BigInt(b) for b in top], np.array(range(*top), np.uint64), options={"dtype": "uint64"})
    for bounds in ([0, 1, 0.1], [2.5], [1, -1, -0.25]):
        yield case("arange", bounds, np.arange(*bounds).astype(np.float32))
    for bounds in ([0, 1, 7], [3, -1e300, 11], [2, 2, 3], [1, 5, 1], [1, 5, 0], [0, 1e-323, 9]):
        for endpoint in (True, False):
            options = {"endpoint": endpoint, "dtype": "float64"}
            yield case("linspace", bounds, np.linspace(*bounds, **options), options=options)
    yield case("linspace", [-5, 4, 7], np.linspace(-5, 4, 7, dtype="int8"), options={"dtype": "int8"})


def cases():
    for dtype in DTYPES:
        yield from moves(dtype)
    yield from shapes()
    yield from ranges()
