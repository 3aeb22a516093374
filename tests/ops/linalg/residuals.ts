// The factorizations and solvers, judged as LAPACK's are: by residuals and orthogonality.
import assert from "node:assert/strict";
import { linalg } from "../../../mod.ts";
import { adjoint, assertSmall, fetched, identity, sizesOf } from "./matrices.ts";

/** Matrices of each kind on the device, their values, and checks that name the kind. */
async function drawn(matrices, m, n, form) {
  const { names, all } = matrices.kinds(m, n, form), [given, a] = await matrices.placed(all);
  const small = (what, errors, scales = sizesOf(a)) =>
    assertSmall(`at ${m} × ${n}, ${what}`, { dtype: matrices.dtype, names }, errors, scales, Math.max(m, n));
  const orthonormal = (what, q) =>
    small(what, sizesOf(adjoint(q).matmul(q).sub(identity(q.shape.at(-1)))), 1);
  return { given, a, small, orthonormal };
}

const all = (results) => Promise.all(Object.values(results).map(fetched));
const assertAll = async (condition, what) => assert(await condition.all().item(), what);

export async function solves(matrices, n) {
  const { given, a, small } = await drawn(matrices, n, n, "regular");
  const [right, b] = await matrices.placed(matrices.noise(a.shape[0], n, matrices.random.pick([1, 3, 35])));
  const leaves = async (what, a, result, b) => {
    const x = await fetched(result);
    await small(what, sizesOf(a.matmul(x).sub(b)), sizesOf(a).mul(sizesOf(x)));
  };
  await leaves("solve", a, linalg.solve(given, right), b);
  await leaves("inv", a, linalg.inv(given), identity(n));
  // The triangle of any matrix may be too near to singular for the dtype's range.
  const definite = await drawn(matrices, n, n, "definite");
  await leaves("the lower solve", definite.a.tril(), linalg.solveTriangular(definite.given, right), b);
  await leaves(
    "the upper solve",
    definite.a.triu(),
    linalg.solveTriangular(definite.given, right, { upper: true }),
    b,
  );
}

export async function cholesky(matrices, n) {
  const { given, a, small } = await drawn(matrices, n, n, "definite"),
    l = await fetched(linalg.cholesky(given));
  await small("the residual", sizesOf(l.matmul(adjoint(l)).sub(a)));
  await assertAll(l.triu(1).eq(0), "a triangle");
  await assertAll(linalg.diagonal(l).eq(linalg.diagonal(l).real().abs()), "a positive diagonal");
}

export async function slogdet(matrices, n) {
  const { given, a, small } = await drawn(matrices, n, n, "regular"),
    [sign, size] = await all(linalg.slogdet(given));
  const { u, s, vh } = linalg.svd(a), condition = s.slice(":", 0).div(s.slice(":", -1));
  await small("the logarithm", size.sub(s.log().sum(-1)).abs(), condition.add(size.abs()));
  await small("the sign", sign.sub(linalg.eigvals(u.matmul(vh)).prod(-1)).abs(), condition);
}

export async function qr(matrices, m, n, modes = m > n ? ["reduced", "complete"] : ["complete"]) {
  const { given, a, small, orthonormal } = await drawn(matrices, m, n, "any");
  for (const mode of modes) {
    const [q, r] = await all(linalg.qr(given, { mode })), inner = mode === "reduced" ? Math.min(m, n) : m;
    assert.deepEqual([q.shape.slice(1), r.shape.slice(1)], [[m, inner], [inner, n]]);
    await small("the residual", sizesOf(q.matmul(r).sub(a)));
    await orthonormal("q", q);
    await assertAll(r.tril(-1).eq(0), "a triangle");
    await assertAll(linalg.diagonal(r).imag().eq(0), "a real diagonal");
  }
}

export async function eigh(matrices, n) {
  const { given, a, small, orthonormal } = await drawn(matrices, n, n, "hermitian");
  const [values, v] = await all(linalg.eigh(given));
  await small("the residual", sizesOf(a.matmul(v).sub(v.mul(values.expandDims(1)))));
  await orthonormal("v", v);
  await assertAll(values.diff().ge(0), "rising values");
  await small("eigvalsh", values.sub(await fetched(linalg.eigvalsh(given))).norm({ axis: -1 }));
}

export async function svd(matrices, m, n) {
  const { given, a, small, orthonormal } = await drawn(matrices, m, n, "any"), k = Math.min(m, n);
  const values = await fetched(linalg.svdvals(given));
  for (const fullMatrices of m === n ? [true] : [true, false]) {
    const [u, s, vh] = await all(linalg.svd(given, { fullMatrices }));
    assert.deepEqual(
      [u.shape.slice(1), vh.shape.slice(1)],
      fullMatrices ? [[m, m], [n, n]] : [[m, k], [k, n]],
    );
    const product = u.slice("...", { stop: k }).mul(s.expandDims(1)).matmul(vh.slice(":", { stop: k }));
    await small("the residual", sizesOf(product.sub(a)));
    await orthonormal("u", u);
    await orthonormal("v", adjoint(vh));
    await assertAll(s.diff({ append: 0 }).le(0), "falling values that are not negative");
    await small("svdvals", s.sub(values).norm({ axis: -1 }));
  }
}

export async function lstsq(matrices, m, n) {
  const { given, a: raw, small } = await drawn(matrices, m, n, "any");
  const [right, b] = await matrices.placed(matrices.noise(m, 2));
  const size = sizesOf(raw).slice(":", null, null), scale = size.eq(0).where(1, size);
  const a = raw.div(scale), x = (await fetched(linalg.lstsq(given, right))).mul(scale);
  await small("the slope", sizesOf(adjoint(a).matmul(a.matmul(x).sub(b))), sizesOf(x).add(sizesOf(b)));
  const p = (await fetched(linalg.pinv(given))).mul(scale);
  await small("pinv's product", sizesOf(p.matmul(b).sub(x)), sizesOf(p).square().add(1).mul(sizesOf(b)));
  await small("a pinv a", sizesOf(a.matmul(p).matmul(a).sub(a)), sizesOf(p).add(1));
}

export async function eig(matrices, n) {
  if (matrices.device === "webgpu") return;
  const { given, a, small } = await drawn(matrices, n, n, "any"), [values, v] = await all(linalg.eig(given));
  await small("the residual", sizesOf(a.matmul(v).sub(v.mul(values.expandDims(1)))));
  await small("the lengths", v.norm({ axis: 1 }).sub(1).norm({ axis: -1 }), 1);
  await small("the total", values.sum(-1).sub(linalg.trace(a)).abs());
  const others = await fetched(linalg.eigvals(given));
  await small("eigvals", values.expandDims(1).sub(others.expandDims(2)).abs().min(-1).max(-1));
}
