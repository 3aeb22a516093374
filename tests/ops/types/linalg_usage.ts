// Never run: the result types of linalg.
import { type FloatDType, linalg, type Tensor } from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

export function known(
  half: Tensor<"float16">,
  whole: Tensor<"int64">,
  double: Tensor<"float64">,
  z: Tensor<"complex64">,
  unsigned: Tensor<"uint64">,
): void {
  typeOf(linalg.inv(whole)).is<Tensor<"float64">>();
  typeOf(linalg.cholesky(half, { upper: true })).is<Tensor<"float16">>();
  typeOf(linalg.det(z)).is<Tensor<"complex64">>();
  typeOf(linalg.solve(whole, half)).is<Tensor<"float16">>();
  typeOf(linalg.solveTriangular(whole, whole)).is<Tensor<"float64">>();
  typeOf(linalg.lstsq(z, double, { rcond: 0 })).is<Tensor<"complex128">>();
  typeOf(linalg.svd(z)).is<linalg.SvdResult<"complex64">>();
  typeOf(linalg.svd(z).s).is<Tensor<"float32">>();
  typeOf(linalg.eigh(z).eigenvalues).is<Tensor<"float32">>();
  typeOf(linalg.slogdet(z).sign).is<Tensor<"complex64">>();
  typeOf(linalg.qr(whole, { mode: "complete" }).q).is<Tensor<"float64">>();
  typeOf(linalg.eig(half).eigenvectors).is<Tensor<"complex64">>();
  typeOf(linalg.eigvals(whole)).is<Tensor<"complex128">>();
  typeOf(linalg.matrixNorm(z, { ord: "nuc" })).is<Tensor<"float32">>();
  typeOf(linalg.matrixRank(z)).is<Tensor<"int32">>();
  typeOf(linalg.matrixPower(whole, 2)).is<Tensor<"int64">>();
  typeOf(linalg.trace(whole.astype("int8"), { offset: 1 })).is<Tensor<"int64">>();
  typeOf(linalg.trace(half, { dtype: "float32" })).is<Tensor<"float32">>();
  typeOf(linalg.cross(half, z)).is<Tensor<"complex64">>();
  // @ts-expect-error: no integer dtype holds both
  linalg.solve(whole, unsigned);
  // @ts-expect-error: it has no such mode
  linalg.qr(half, { mode: "r" });
}

export function generic<D extends FloatDType>(t: Tensor<D>): Tensor<D>[] {
  const { u, s } = linalg.svd(t);
  return [
    u,
    s,
    linalg.solve(t, t),
    linalg.inv(t),
    linalg.eigvalsh(t),
    linalg.slogdet(t).logabsdet,
    linalg.trace(t),
  ];
}

export function bare(t: Tensor): Tensor[] {
  return [linalg.lstsq(t, t), linalg.pinv(t, { rtol: t }), linalg.eigh(t).eigenvectors, linalg.vectorNorm(t)];
}
