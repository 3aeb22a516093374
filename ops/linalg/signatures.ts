// The types of linalg's ops and of their results.
import type { DType } from "../../dispatch/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import type { FloatOf } from "../types/result_types.ts";
type RealOf<D> = D;
type ComplexOf<D> = D;
export interface Results<D extends DType> {
  same: Tensor<D>;
  float: Tensor<FloatOf<D>>;
  real: Tensor<RealOf<FloatOf<D>>>;
  complex: Tensor<ComplexOf<FloatOf<D>>>;
  count: Tensor<"int32">;
  slogdet: { sign: Tensor; logabsdet: Tensor };
  qr: { q: Tensor; r: Tensor };
  svd: { u: Tensor; s: Tensor; vh: Tensor };
  eigh: { eigenvalues: Tensor; eigenvectors: Tensor };
  eig: { eigenvalues: Tensor; eigenvectors: Tensor };
}
export type MatrixOp<Kind extends keyof Results<DType>, Args extends unknown[] = []> = <D extends DType>(
  a: Tensor<D>,
  ...args: Args
) => Results<D>[Kind];
export type Solver<Args extends unknown[] = []> = (a: Tensor, b: Tensor, ...args: Args) => Tensor;
export type Trace<O> = (a: Tensor, options?: O & { dtype?: DType }) => Tensor;
