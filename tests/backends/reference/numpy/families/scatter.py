"""Scatters, indexing by arrays and running extremes. NumPy leaves the order of the two zeros open, so there is no -0."""

import numpy as np

from dtypes import DTYPES, FLOATS, cast
from pinned import case
from samples import edges, generator

SHAPE = (2, 5, 3)


def specs_of(index):
    """An index of NumPy's as Tenon's specs."""

    def spec(item):
        if isinstance(item, slice):
            return {"start": item.start, "stop": item.stop, "step": item.step}
        return "..." if item is Ellipsis else item

    return [spec(item) for item in index]


def indexing():
    x, every = np.arange(120, dtype=np.int32).reshape(2, 3, 4, 5), slice(None)
    a, b = np.array([1, -2, 1], np.int8), np.array([[0], [-1]], np.int64)
    one, none = np.array(1, np.uint8), np.zeros(0, np.int32)
    for index in [
        (a,), (every, b), (..., a), (one,), (every, none), (a, b), (every, a, b), (..., b, a), (a, every, b),
        (every, a, every, b), (a, b, a, one), (every, a, 2), (0, every, a), (every, a, every, -1), (1, a),
        (every, a, None, b), (None, a, b, None), (every, every, a, ..., b), (a, ..., b, None), (every, one, every, a),
        (slice(None, None, -1), a, slice(1, 3), b), (0, ..., a), (every, 1, a, slice(None, None, 2)),
    ]:  # fmt: skip
        picked = x[index]
        yield case("slice", [x, *specs_of(index)], picked)
        whole = -np.arange(picked.size, dtype=np.int32).reshape(picked.shape)
        for value in (whole, whole[None], -np.arange(picked.shape[-1], dtype=np.float32), 7):
            (replaced := x.copy())[index] = value
            yield case("with", [x, specs_of(index), value], replaced)


def cases():
    yield from indexing()
    for dtype in DTYPES:
        rng, values = generator("scatter", dtype), np.asarray(edges(dtype))
        values = values[~((values == 0) & np.signbit(values))]

        def draw(shape):
            return rng.choice(values, shape)

        def factors(shape):
            return rng.choice([-2, -1, 0.5, 1, 3], shape) if dtype in FLOATS else draw(shape)

        def typed(x):
            return cast(x, dtype)

        for axis, length in enumerate(SHAPE):
            x = draw(SHAPE)
            for op, ufunc in {"cummax": np.maximum, "cummin": np.minimum}.items():
                yield case(op, [typed(x), axis], typed(ufunc.accumulate(x, axis)))
                if axis == 0:
                    yield case(op, [typed(x)], typed(ufunc.accumulate(x.ravel())))

            indices = rng.integers(-length, length, (2, 2))
            where, picked = (*[slice(None)] * axis, indices), (*SHAPE[:axis], 2, 2, *SHAPE[axis + 1 :])
            ufuncs = {"set": None, "add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}
            for combine, ufunc in ufuncs.items():
                target, updates = map(factors if combine in ("add", "mul") else draw, (SHAPE, picked))
                result = target.copy()
                if ufunc:
                    ufunc.at(result, where, updates)
                else:
                    result[where] = updates
                options = {"axis": axis, "combine": combine}
                yield case("scatter", [typed(target), indices, typed(updates)], typed(result), options=options)

            for target, shape in [(x, SHAPE), (x, (1, 5, 1)), (x[:1], SHAPE)]:
                shape = (*shape[:axis], 4, *shape[axis + 1 :])
                places = rng.integers(-target.shape[axis], target.shape[axis], shape).astype(np.int16)
                updates, result = draw(shape), target.copy()
                np.put_along_axis(result, places, updates, axis)
                yield case("putAlongAxis", [typed(target), places, typed(updates), axis], typed(result))
