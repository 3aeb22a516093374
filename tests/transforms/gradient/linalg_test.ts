// The gradients of linalg against differences, and its ops under the other transforms.
import assert from "node:assert/strict";
import {
  compile,
  complex,
  eye,
  fuse,
  grad,
  hessian,
  jvp,
  linalg,
  stack,
  tensor,
  tree,
  vmap,
  zeros,
} from "../../../mod.ts";
import { adjoint, Matrices } from "../../ops/linalg/matrices.ts";
import { scopedTest } from "./support.ts";

const f64 = (values) => tensor(values, { dtype: "float64" });
const squared = (t) => t.mul(t.conj()).real();
const projector = (q) => q.matmul(adjoint(q));
const hermitian = (a) => a.add(adjoint(a)), shifted = (a) => a.add(eye(a.shape.at(-1)).mul(4));
const rest = (a, from) => a.slice("...", { start: from }), first = (a, stop) => a.slice("...", { stop });

function ofSvd(a, fullMatrices) {
  const { u, s, vh } = linalg.svd(a, { fullMatrices }), k = s.shape.at(-1), v = adjoint(vh);
  const products = first(u, k).mul(s.exp().expandDims(-2)).matmul(adjoint(first(v, k)));
  return [products, squared(first(u, k)), squared(first(v, k)), projector(rest(u, k)), projector(rest(v, k))];
}

function ofCompleteQr(a) {
  const { q, r } = linalg.qr(a, { mode: "complete" });
  return [first(q, 2), projector(rest(q, 2)), r];
}

/** Each gives only what is unique: by name, the shape of its argument, and the function. */
const CASES = {
  solve: [[2, 3, 5], (x) => linalg.solve(shifted(first(x, 3)), rest(x, 3))],
  "solve with one matrix": [[2, 3, 5], (x) => linalg.solve(shifted(first(x, 3).slice(0)), rest(x, 3))],
  solveTriangular: [
    [3, 4],
    (x) =>
      [false, true].map((upper) => linalg.solveTriangular(shifted(first(x, 3)), x.slice(":", 3), { upper })),
  ],
  matrixPower: [[3, 3], (a) => [linalg.matrixPower(shifted(a), -2), linalg.matrixPower(a, 3)]],
  det: [[2, 3, 3], (a) => [linalg.det(a), linalg.det(a.slice(":", ":2", ":2"))]],
  "det of a larger matrix": [[4, 4], linalg.det],
  slogdet: [[2, 3, 3], (a) => linalg.slogdet(shifted(a))],
  cholesky: [
    [2, 3, 3],
    (a) => [false, true].map((upper) => linalg.cholesky(hermitian(shifted(a)), { upper })),
  ],
  "qr of a tall matrix": [[2, 4, 3], linalg.qr],
  "qr of a wide matrix": [[2, 4], linalg.qr],
  "the complete qr": [[4, 2], ofCompleteQr],
  eigh: [[2, 3, 3], (a) => {
    const { eigenvalues, eigenvectors: v } = linalg.eigh(hermitian(a));
    return [eigenvalues, squared(v), projector(first(v, 1))];
  }],
  eigvalsh: [[3, 3], (a) => linalg.eigvalsh(hermitian(a))],
  "svd of a square matrix": [[2, 3, 3], (a) => ofSvd(a, true)],
  "the thin svd": [[4, 2], (a) => [ofSvd(a, false), ofSvd(a.matrixTranspose(), false)]],
  "the full svd": [[4, 2], (a) => [ofSvd(a, true), ofSvd(a.matrixTranspose(), true)]],
  svdvals: [[2, 3], (a) => [linalg.svdvals(a), linalg.matrixNorm(a, { ord: 2 })]],
  lstsq: [
    [4, 4],
    (x) => [linalg.lstsq(first(x, 2), rest(x, 2)), linalg.lstsq(x.slice(":2"), x.slice("2:", 0))],
  ],
  "pinv of a low rank": [
    [4, 2],
    (x) => linalg.pinv(x.matmul(x.slice(":3").matrixTranspose()), { rtol: 1e-9 }),
  ],
  entries: [
    [2, 3, 3],
    (a) => [linalg.cross(a, a.slice(0, 1)), linalg.trace(a, { offset: 1 }), linalg.vectorNorm(a, { ord: 3 })],
  ],
};

async function assertNear(actual, expected, tolerance, what) {
  const error = await actual.sub(expected).norm().div(expected.norm().add(1)).item();
  assert(error <= tolerance, `${what} is off by ${error}`);
}

/** One real number that depends on each part of each result. */
function lossOf(results) {
  const parts = tree.leaves(results).flatMap((t) => [t.real(), t.imag().mul(0.7)]);
  const weighted = (t) =>
    t.mul(f64(Array.from({ length: t.size }, (_, i) => Math.cos(i * i + 1))).reshape(t.shape));
  return parts.map((t) => weighted(t).add(0.3).sin().sum()).reduce((a, b) => a.add(b));
}

/** The slope of `fn` along a direction, by differences of the fourth order. */
function differenceOf(fn, x, direction, step = 1e-4) {
  const across = (h) => fn(x.add(direction.mul(h))).sub(fn(x.sub(direction.mul(h))));
  return across(step).mul(8).sub(across(2 * step)).div(12 * step);
}

for (const [name, [shape, fn]] of Object.entries(CASES)) {
  for (const isComplex of [false, true]) {
    scopedTest(
      `${name}${isComplex ? ", complex," : ""} has two derivatives, and maps, fuses and compiles`,
      async () => {
        const matrices = new Matrices("float64", "cpu", name.length);
        const [x, direction] = [0, 1].map(() => matrices.noise(...isComplex ? [2] : [], ...shape));
        const loss = (x) => lossOf(fn(isComplex ? complex(x.slice(0), x.slice(1)) : x)),
          gradient = grad(loss);
        const slope = differenceOf(loss, x, direction), g = gradient(x);
        await assertNear(g.mul(direction).sum(), slope, 1e-7, "the gradient");
        await assertNear(jvp(loss, [x], [direction])[1], slope, 1e-7, "the tangent");
        const curvature = grad((x) => gradient(x).mul(direction).sum())(x);
        await assertNear(curvature, differenceOf(gradient, x, direction), 1e-6, "the second derivative");
        await assertNear(
          vmap(gradient)(stack([x, direction])),
          stack([g, gradient(direction)]),
          1e-11,
          "the batch",
        );
        await assertNear(fuse(gradient)(x), g, 1e-12, "the fused gradient");
        const compiled = compile(gradient);
        compiled(direction);
        await assertNear(compiled(x), g, 1e-12, "the compiled gradient");
      },
    );
  }
}

scopedTest("vmap takes a batch of either operand of a solver", async () => {
  const matrices = new Matrices("float64", "cpu"),
    a = shifted(matrices.noise(2, 3, 3)),
    b = matrices.noise(2, 3);
  for (const solver of [linalg.solve, linalg.solveTriangular, linalg.lstsq]) {
    const [ofA, ofB] = [[0, null], [null, 0]].map((inAxes) => vmap((a, b) => solver(a, b), { inAxes }));
    await assertNear(ofA(a, b.slice(0)), solver(a, b.slice(0)), 1e-14, solver.name);
    await assertNear(ofB(a, b), stack(b.unstack().map((row) => solver(a, row))), 1e-14, solver.name);
  }
});

scopedTest("det has its gradient at singular matrices, and where it underflows", async () => {
  const a = f64([[[1, 2, 3], [4, 5, 6], [5, 7, 9]], [[0, 1, 0], [0, 0, 1], [0, 0, 0]], [
    [1, 2, 3],
    [2, 4, 6],
    [3, 6, 9],
  ]]);
  const rows = (a, shift) => a.roll(-shift, { axis: -2 }),
    cofactors = (a) => linalg.cross(rows(a, 1), rows(a, 2));
  const gradient = grad((a) => linalg.det(a).sum()), factor = { re: 1, im: 2 };
  // A fourth row and column leave the determinant as it is, but take its gradient another way.
  const bordered = (a, corner) => f64([0, 0, 0, corner]).diag().add(eye(4, 3).matmul(a).matmul(eye(3, 4)));
  for (const det of [(a) => linalg.det(a), (a, corner = 1) => linalg.det(bordered(a, corner)).div(corner)]) {
    await assertNear(grad((a) => det(a).sum())(a), cofactors(a), 1e-14, "a real gradient");
    await assertNear(
      grad((a) => det(a.mul(factor)).imag().sum())(a),
      cofactors(a).mul(-2),
      1e-13,
      "a complex one",
    );
    const tiny = grad((a) => det(a, 1e-90).sum())(shifted(a).mul(1e-90));
    await assertNear(tiny.mul(1e180), cofactors(shifted(a)), 1e-12, "a tiny one");
  }
  await assertNear(gradient(shifted(a).mul(1e-120)).mul(1e240), cofactors(shifted(a)), 1e-12, "a tinier one");
  const unbalanced = gradient(f64([1e10, 1, 1, 1e-310]).diag()).slice(3, 3);
  await assertNear(unbalanced.div(1e10), f64(1), 1e-12, "one whose inverse overflows");
  assert.deepEqual(await gradient(zeros([1, 1])).toArray(), [[1]]);
  await assertNear(
    hessian(linalg.det)(zeros([2, 2])).reshape([4, 4]),
    f64([1, -1, -1, 1]).diag().flip(0),
    1e-6,
    "the Hessian",
  );
});

scopedTest("gradients hold at repeated values", async () => {
  const a = eye(3, { dtype: "float64" }), weights = new Matrices("float64", "cpu").noise(3, 3);
  const of = (fn) => grad((a) => fn(a).sum())(a), polar = ({ u, vh }) => u.matmul(vh);
  await assertNear(of((a) => linalg.eigh(a).eigenvalues.square()), a.mul(2), 1e-14, "eigh");
  await assertNear(of((a) => linalg.svd(a).s.square()), a.mul(2), 1e-14, "svd");
  await assertNear(
    of((a) => polar(linalg.svd(a)).mul(weights)),
    weights.sub(weights.transpose()).div(2),
    1e-14,
    "u vh",
  );
  await assertNear(of((a) => linalg.pinv(a).mul(weights)), weights.neg(), 1e-14, "pinv");
  assert(await of((a) => linalg.eigh(a).eigenvectors.mul(weights)).isFinite().all().item());
  assert(await grad((a) => linalg.svd(a).u.sum())(zeros([3, 2])).isFinite().all().item());
});

scopedTest("gradients hold at values that repeat but for rounding", async () => {
  const matrices = new Matrices("float64", "cpu"), weights = matrices.noise(20, 4, 4);
  const { q } = linalg.qr(matrices.noise(20, 4, 4)), turned = (a) => q.matmul(a).matmul(adjoint(q));
  const ofPolar = grad((a) => {
    const { u, vh } = linalg.svd(a);
    return u.matmul(vh).mul(weights).sum();
  });
  await assertNear(ofPolar(q), weights.sub(q.matmul(adjoint(weights)).matmul(q)).div(2), 1e-13, "u vh");
  const ofSpan = grad((a, weights) => projector(first(linalg.eigh(a).eigenvectors, 3)).mul(weights).sum());
  const diagonal = f64([2, 2, 2, 3]).diag().broadcastTo(q.shape);
  await assertNear(
    ofSpan(turned(diagonal), turned(weights)),
    turned(ofSpan(diagonal, weights)),
    1e-13,
    "a span",
  );
});

scopedTest("the gradients of cholesky and eigh are symmetric", async () => {
  for (const fn of [linalg.cholesky, linalg.eigh]) {
    const g = grad((a) => lossOf(fn(a)))(f64([[4, 0], [1, 3]]));
    assert.deepEqual(await g.toArray(), await g.transpose().toArray());
  }
});

scopedTest("where can leave a singular matrix out of slogdet's gradient", async () => {
  const g = grad((a) => tensor([true, false]).where(linalg.slogdet(a).logabsdet, 0).sum())(
    tensor([[[2]], [[0]]]),
  );
  assert.deepEqual(await g.toArray(), [[[0.5]], [[0]]]);
});

scopedTest("a derivative that needs a regular matrix names its op", () => {
  for (let i = 0; i < 3; i++) {
    assert.throws(() => grad((a) => linalg.qr(a).r.sum())(zeros([2, 2])), {
      name: "RangeError",
      message: "Cannot run the gradient of linalg.qr: the matrix is singular",
    });
    assert.throws(() => hessian(linalg.det)(zeros([4, 4])), {
      name: "RangeError",
      message: "Cannot run the second derivative of linalg.det: the matrix is singular",
    });
  }
});

scopedTest("eig says that it has no gradient", () => {
  assert.throws(() => grad((a) => linalg.eigvals(a).real().sum())(eye(2)), {
    name: "TypeError",
    message: /no gradient/,
  });
});
