// The types of linalg's ops and of their results.
import type { AnyDType, ComplexDType, DType } from "../../dispatch/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import type { BinaryResult, Second, Within } from "../types/dtype_checks.ts";
import type { ComplexOf, FloatOf, RealOf } from "../types/result_types.ts";
import type { Asked, AskingFor, TotalOf } from "../types/signatures.ts";

/** What `linalg.slogdet` gives. */
export interface SlogdetResult<D extends AnyDType = DType> {
  /** The determinant over its magnitude, or 0. */
  sign: Tensor<D>;
  /** The natural logarithm of its magnitude. */
  logabsdet: Tensor<RealOf<D>>;
}

/** What `linalg.qr` gives. */
export interface QrResult<D extends AnyDType = DType> {
  /** Its columns are orthonormal. */
  q: Tensor<D>;
  /** It is upper triangular. */
  r: Tensor<D>;
}

/** What `linalg.svd` gives. */
export interface SvdResult<D extends AnyDType = DType> {
  /** Its columns are the left singular vectors. */
  u: Tensor<D>;
  /** The singular values, largest first. */
  s: Tensor<RealOf<D>>;
  /** Its rows are the conjugates of the right singular vectors. */
  vh: Tensor<D>;
}

/** What `linalg.eigh` gives. */
export interface EighResult<D extends AnyDType = DType> {
  /** Least first. */
  eigenvalues: Tensor<RealOf<D>>;
  /** One in each column. */
  eigenvectors: Tensor<D>;
}

/** What `linalg.eig` gives. */
export interface EigResult<D extends AnyDType = ComplexDType> {
  /** In no set order. */
  eigenvalues: Tensor<D>;
  /** One in each column. */
  eigenvectors: Tensor<D>;
}

/** @internal */
export interface MatrixResults<D extends AnyDType> {
  same: Tensor<D>;
  float: Tensor<FloatOf<D>>;
  real: Tensor<RealOf<FloatOf<D>>>;
  complex: Tensor<ComplexOf<D>>;
  count: Tensor<"int32">;
  slogdet: SlogdetResult<FloatOf<D>>;
  qr: QrResult<FloatOf<D>>;
  svd: SvdResult<FloatOf<D>>;
  eigh: EighResult<FloatOf<D>>;
  eig: EigResult<ComplexOf<D>>;
}

/**
 * An op of one tensor and `Args`.
 * @internal
 */
export interface MatrixOp<Kind extends keyof MatrixResults<DType>, Args extends unknown[] = []> {
  <D extends AnyDType>(a: Tensor<D>, ...args: Args): MatrixResults<D>[Kind];
}

/**
 * An op of matrices and their right-hand sides.
 * @internal
 */
export interface Solver<Args extends unknown[] = []> {
  <A extends AnyDType, B extends AnyDType, X extends AnyDType = DType, Y extends AnyDType = DType>(
    a: Tensor<A> & Within<X>,
    b: Second<"float", Tensor<AnyDType>, Tensor<B>, X, Y>,
    ...args: Args
  ): Tensor<BinaryResult<"float", Tensor<A>, Tensor<B>, X, Y>>;
}

/** @internal */
export interface Trace<Options> {
  <D extends AnyDType, A extends Asked = undefined>(
    a: Tensor<D>,
    options?: Options & AskingFor<A>,
  ): Tensor<TotalOf<D, A>>;
}
