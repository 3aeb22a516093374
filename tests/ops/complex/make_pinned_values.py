"""Writes pinned_values.json: what NumPy and PyTorch give for complex numbers. Format the result with deno fmt."""

import json
from math import inf, nan
from pathlib import Path

import numpy as np
import torch

np.seterr(all="ignore")
random = np.random.default_rng(0)


def draw(*shape):
    """float32 holds them, and none is near an axis, where the cuts are."""
    re, im = ((random.integers(8, 128, shape) + 0.5) * random.choice([-1, 1], shape) / 64 for _ in "ab")
    return re + 1j * im


INPUTS = dict(
    z=draw(2, 3), w=draw(2, 3), v=draw(3), u=draw(7), m=draw(3, 3), one=draw(), x=draw(2, 3).real, r=draw(3).real,
    none=draw(0, 3), knots=np.array([-1.0, 0.25, 1.0]), ids=np.array([2, 0, 2]), picks=np.array([[2, 0], [1, 2]]),
    mask=np.array([[True, False, True], [False, False, True]]),
    twice=np.array([1 + 2j, 1 - 1j, 0, 1 + 2j, 2j, -3, 1 - 1j]),
    wild=np.array([complex(nan, 1), 2 + 1j, complex(1, nan), 2 + 1j, -1j]),
)
globals().update(INPUTS)
c = 0.75 - 1.5j


def spell(values):
    words = (f"{value:.15g}" for value in np.ascontiguousarray(values).ravel().view("float64"))
    return " ".join(words).replace("inf", "Infinity").replace("nan", "NaN")


def stored(values):
    values = np.asarray(values)
    kind = {"c": "complex", "f": "float", "b": "bool"}.get(values.dtype.kind, "int32")
    return [kind, list(values.shape), spell(values if kind == "complex" else values.astype(float))]


def argument(value):
    if isinstance(value, (np.ndarray, np.generic)):
        return next(f"${name}" for name, own in INPUTS.items() if own is value)
    if isinstance(value, complex):
        return {"re": value.real, "im": value.imag}
    if isinstance(value, dict):
        return {key: argument(own) for key, own in value.items()}
    return [argument(own) for own in value] if isinstance(value, list) else value


calls = []


def call(name, args, *results):
    calls.append([name, argument(args), *map(stored, results)])


def changed(values, change):
    values = values.astype(complex)
    change(values)
    return values


FUNCTIONS = "sqrt exp expm1 log log1p log2 log10 sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh abs angle".split()
OTHERS = dict(neg="negative", isNaN="isnan", isInf="isinf", isFinite="isfinite", logicalNot="logical_not", variance="var",
              countNonzero="count_nonzero", zerosLike="zeros_like", emptyLike="zeros_like", onesLike="ones_like", flatten="ravel",
              matrixTranspose="matrix_transpose", stopGradient="positive")
for name in [*FUNCTIONS, *OTHERS, *"""real imag conj positive square reciprocal sign round sum prod mean std any all cumsum cumprod
        diff transpose flip tril triu diag asarray""".split()]:
    call(name, [z], getattr(np, OTHERS.get(name, name))(z))
call("rsqrt", [z], z**-0.5)
for name in "real imag conj angle".split():
    call(name, [x], getattr(np, name)(x))
for name, own in dict(add=np.add, sub=np.subtract, mul=np.multiply, div=np.divide, pow=np.pow, eq=np.equal, ne=np.not_equal).items():
    for args in [[z, w], [z, r], [x, v], [z, c], [c, x], [z, -3], [one, z]]:
        call(name, args, own(*args))
for name in ["And", "Or", "Xor"]:
    call(f"logical{name}", [twice, u], getattr(np, f"logical_{name.lower()}")(twice, u))
for name in "exp sum prod mean cumsum cumprod".split():
    for t in [none, one] if name[0] != "c" else [none]:
        call(name, [t], getattr(np, name)(t))
for name in "sum prod mean std cumsum cumprod".split():
    call(name, [m, {"axis": 0}], getattr(np, name)(m, axis=0))
for name in "sum prod mean std".split():
    call(name, [wild, {"skipNaN": True}], getattr(np, f"nan{name}")(wild))
call("prod", [u], u.prod())
call("cumprod", [u, {"includeInitial": True}], np.cumulative_prod(u, include_initial=True))
call("variance", [z, {"axis": 1, "correction": 1}], z.var(1, ddof=1))
call("diff", [v, {"prepend": c}], np.diff(v, prepend=c))
for order in [2, 1, 3]:
    call("norm", [u, {"ord": order}], np.linalg.norm(u, order))

call("complex", [x, r], x + 1j * r)
call("complex", [2, x], 2 + 1j * x)
call("complex", [x, x], x + 1j * x)
call("astype", [twice, "bool"], twice != 0)
call("where", [mask, z, c], np.where(mask, z, c))
call("where", [twice, u, 1], np.where(twice, u, 1))
call("isClose", [twice, 1 + 2.000001j], np.isclose(twice, 1 + 2.000001j))
call("isClose", [r, c, {"atol": 2}], np.isclose(r, c, atol=2))
call("allClose", [wild, wild, {"equalNaN": True}], True)
call("nanToNum", [wild, {"nan": 7}], np.nan_to_num(wild, nan=7))
call("fullLike", [z, c], np.full_like(z, c))
for name, args, result in [
    ("tensor", [[c, 2]], [c, 2]), ("full", [[2], c], [c, c]), ("zeros", [2], [0, 0]), ("empty", [2], [0, 0]), ("ones", [2], [1, 1]),
    ("eye", [2, 2], np.eye(2)), ("linspace", [1, c, 4], np.linspace(1, c, 4)), ("linspace", [1, 2, 3], [1, 1.5, 2]),
]:
    call(name, [*args, {"dtype": "$complex"}], np.array(result, complex))

call("slice", [z, "::-1", "1:"], z[::-1, 1:])
call("slice", [z, ":", ids], z[:, ids])
call("reshape", [z, [3, 2]], z.reshape(3, 2))
call("permuteDims", [z, [1, 0]], z.T)
call("moveaxis", [z, 0, 1], z.T)
call("swapaxes", [z, 0, 1], z.T)
call("expandDims", [z, 1], z[:, None])
call("squeeze", [z], z)
call("broadcastTo", [v, [2, 3]], np.broadcast_to(v, (2, 3)))
call("broadcastArrays", [z, v], *np.broadcast_arrays(z, v))
call("meshgrid", [v, v], *np.meshgrid(v, v))
call("split", [u, [2]], *np.split(u, [2]))
call("unstack", [z], *z)
call("slidingWindow", [u, 5], np.lib.stride_tricks.sliding_window_view(u, 5))
call("diag", [v], np.diag(v))
call("concat", [[z, x]], np.concat([z, x]))
call("stack", [[z, w], {"axis": -1}], np.stack([z, w], -1))
call("tile", [v, [2]], np.tile(v, 2))
call("repeat", [v, 2], np.repeat(v, 2))
call("roll", [z, 1, {"axis": 1}], np.roll(z, 1, 1))
call("pad", [v, 1, {"value": c}], np.pad(v, 1, constant_values=c))
for mode, width in [("reflect", 1), ("wrap", 4)]:
    call("pad", [v, width, {"mode": mode}], np.pad(v, width, mode))
call("take", [z, ids, {"axis": 1}], z[:, ids])
call("takeAlongAxis", [z, picks, {"axis": 1}], np.take_along_axis(z, picks, 1))
call("with", [z, [1], v], np.stack([z[0], v]))
call("with", [v, ["1:"], c], [v[0], c, c])
call("putAlongAxis", [z, picks, c], changed(z, lambda t: np.put_along_axis(t, picks, c, 1)))
call("scatter", [u, ids, v], changed(u, lambda t: np.put(t, ids, v)))
call("scatterAdd", [r, ids, v], changed(r, lambda t: np.add.at(t, ids, v)))
call("bincount", [ids, {"length": 3, "weights": v}], changed(0 * v, lambda t: np.add.at(t, ids, v)))
call("histogram", [r, {"bins": 2, "weights": v}], *np.histogram(r, 2, weights=v))
call("maskedSelect", [z, mask], z[mask])
call("nonzero", [twice], *np.nonzero(twice))

for t in [twice, wild, none]:
    values, first, inverse, counts = np.unique(t, True, True, True)
    # The first NaN stands for them all. NumPy takes the least.
    first[np.isnan(values)] = np.flatnonzero(np.isnan(t))[:1]
    call("uniqueAll", [t], t.ravel()[first], first, inverse, counts)
call("unique", [twice], np.unique(twice))
call("uniqueCounts", [twice], *np.unique(twice, return_counts=True))
call("uniqueInverse", [twice], *np.unique(twice, return_inverse=True))
for args in [[wild, wild], [twice, [2j, -3]], [knots, [1 + 0j, -1 + 1j]], [2j, twice], [knots, twice], [none, v]]:
    call("isin", args, np.isin(*args))
call("isin", [twice, [0, 2j], {"invert": True}], np.isin(twice, [0, 2j], invert=True))

for args in [[z, m], [x, m], [z, r], [v, m], [v, v], [none, m]]:
    call("matmul", args, np.matmul(*args))
call("dot", [v, v], v @ v)
call("dot", [r, v], r @ v)
call("vecdot", [z, w], np.vecdot(z, w))
call("outer", [v, r], np.outer(v, r))
call("tensordot", [z, w], np.tensordot(z, w))
call("einsum", ["ij,jj,kj->ik", z, m, x], np.einsum("ij,jj,kj->ik", z, m, x))
for name in ["convolve", "correlate"]:
    for args, mode in [([u, v], "full"), ([v, u], "same"), ([r, u], "valid")]:
        call(name, [*args, {"mode": mode}], getattr(np, name)(*args, mode))
call("cov", [z], np.cov(z))
call("cov", [r, v], np.cov(r, v))
call("corrcoef", [z], np.corrcoef(z))
call("interp", [x, knots, v, {"left": 5}], np.interp(x, knots, v, left=5))

EDGES = [0.0, -0.0, 1.0, -2.0, inf, -inf, nan]
edges = np.array([complex(re, im) for re in EDGES for im in EDGES])
special = {name: getattr(np, name)(edges) for name in FUNCTIONS if name != "expm1"}
# Here the standard departs from NumPy: a vanishing part has the sign of the operand's, and acosh(NaN j) has an angle.
special["tanh"].imag = np.where(np.isinf(edges.real), np.copysign(0, edges.imag), special["tanh"].imag)
special["tan"].real = np.where(np.isinf(edges.imag), np.copysign(0, edges.real), special["tan"].real)
special["acosh"].imag[(edges.real == 0) & np.isnan(edges.imag)] = np.pi / 2
special = {name: spell(values) for name, values in special.items()}


IN_TORCH = dict(sign=torch.sgn, norm=torch.linalg.norm, std=lambda t: t.std(correction=0))


def gradient(name, *operands):
    """The pullback of w, or of its real part."""
    leaves = [torch.tensor(t, requires_grad=True) for t in operands]
    result = (IN_TORCH.get(name) or getattr(torch, name))(*leaves)
    seed = torch.tensor(np.resize(w, result.shape) if result.is_complex() else np.resize(w.real, result.shape))
    return [name, argument(list(operands)), *(spell(g.resolve_conj().numpy()) for g in torch.autograd.grad(result, leaves, seed))]


gradients = [gradient(name, z) for name in FUNCTIONS + "real imag conj sign square reciprocal rsqrt prod std norm".split()]
gradients += [gradient(name, z, v) for name in "mul div pow matmul".split()]
gradients += [gradient(name, twice) for name in "abs angle sign prod".split()]

pinned = dict(inputs={name: stored(t) for name, t in INPUTS.items()}, calls=calls, edges=spell(edges), special=special, gradients=gradients)
Path(__file__).with_name("pinned_values.json").write_text(json.dumps(pinned))
