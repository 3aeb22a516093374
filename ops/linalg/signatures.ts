// The types of linalg's ops and of their results.
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import type { BinaryResult, Second, Within } from "../types/dtype_checks.ts";
import type { ComplexOf, FloatOf, MagnitudeOf } from "../types/result_types.ts";
import type { Asked, AskingFor, TotalOf } from "../types/signatures.ts";

/** What `linalg.slogdet` gives for matrices of `D`. */
export interface SlogdetResult<D extends AnyDType = DType> {
  /** The determinant over its magnitude, or 0. */
  sign: Tensor<FloatOf<D>>;
  /** The natural logarithm of its magnitude. */
  logabsdet: Tensor<MagnitudeOf<D>>;
}

/** What `linalg.qr` gives for matrices of `D`. */
export interface QrResult<D extends AnyDType = DType> {
  /** Its columns are orthonormal. */
  q: Tensor<FloatOf<D>>;
  /** It is upper triangular. */
  r: Tensor<FloatOf<D>>;
}

/** What `linalg.svd` gives for matrices of `D`. */
export interface SvdResult<D extends AnyDType = DType> {
  /** Its columns are the left singular vectors. */
  u: Tensor<FloatOf<D>>;
  /** The singular values, largest first. */
  s: Tensor<MagnitudeOf<D>>;
  /** Its rows are the conjugates of the right singular vectors. */
  vh: Tensor<FloatOf<D>>;
}

/** What `linalg.eigh` gives for matrices of `D`. */
export interface EighResult<D extends AnyDType = DType> {
  /** Least first. */
  eigenvalues: Tensor<MagnitudeOf<D>>;
  /** One in each column. */
  eigenvectors: Tensor<FloatOf<D>>;
}

/** What `linalg.eig` gives for matrices of `D`. */
export interface EigResult<D extends AnyDType = DType> {
  /** In no set order. */
  eigenvalues: Tensor<ComplexOf<D>>;
  /** One in each column. */
  eigenvectors: Tensor<ComplexOf<D>>;
}

/** @internal */
export interface MatrixResults<D extends AnyDType> {
  same: Tensor<D>;
  float: Tensor<FloatOf<D>>;
  real: Tensor<MagnitudeOf<D>>;
  complex: Tensor<ComplexOf<D>>;
  count: Tensor<"int32">;
  slogdet: SlogdetResult<D>;
  qr: QrResult<D>;
  svd: SvdResult<D>;
  eigh: EighResult<D>;
  eig: EigResult<D>;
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
