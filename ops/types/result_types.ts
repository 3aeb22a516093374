// The rules of dispatch/promotion.ts once more, for the type checker.
import type { AnyDType, ComplexDType, DType, FloatDType, SignedDType } from "../../dispatch/dtype.ts";
import type { Complex, Scalar } from "../../dispatch/scalar.ts";
import type { Tensor } from "../core/tensor.ts";

/** What an elementwise op takes: a tensor or a JavaScript scalar. */
export type TensorLike = Tensor | Scalar;

/** The same, complex ones included. */
export type AnyTensorLike = Tensor<AnyDType> | Scalar | Complex;

/**
 * The dtype of a complex dtype's parts. A real dtype stays as it is.
 * @internal
 */
export type RealOf<D extends AnyDType> =
  | D & DType
  | { complex64: "float32"; complex128: "float64" }[D & ComplexDType];

/**
 * The complex dtype whose parts hold a dtype's float dtype.
 * @internal
 */
export type ComplexOf<D extends AnyDType> =
  | D & ComplexDType
  | Others<D, never, "complex128", "complex64", "float64" | "int64" | "uint64">;

/**
 * The dtype in which an op with fractional results computes.
 * @internal
 */
export type FloatOf<D extends AnyDType> =
  | D & (FloatDType | ComplexDType)
  | Others<D, FloatDType, "float64", "float32">;

/**
 * What `D` becomes if it is not `Kept`. A conditional type of a generic `D` would stay open, but the checker
 * reduces an intersection by the constraint of `D`. So for a generic float this is `never`, and leaves just `D`.
 */
type Others<D extends AnyDType, Kept extends DType, OfWide, OfNarrower, Wide = "int64" | "uint64"> = {
  [Each in DType as Each]: Each extends Wide ? OfWide : OfNarrower;
}[D & Exclude<DType, Kept>];

/**
 * `FloatOf`, of the parts where `D` is complex.
 * @internal
 */
export type MagnitudeOf<D extends AnyDType> =
  | D & FloatDType
  | {
    [Each in AnyDType as Each]: Each extends "int64" | "uint64" | "complex128" ? "float64" : "float32";
  }[D & Exclude<AnyDType, FloatDType>];

/**
 * The dtype of a histogram's edges.
 * @internal
 */
export type EdgesOf<D extends AnyDType> =
  | D & FloatDType
  | Others<D, FloatDType, "float64", "float32", `${"u" | ""}int${32 | 64}`>;

/**
 * `D`, but never inferred from the type that the caller expects. `NoInfer` would stay around a generic float, and
 * `Others` could not reduce that. `Open` must be unknown in the signature, so one that takes only floats gives `D`.
 * @internal
 */
export type Chosen<D extends AnyDType, Open = D & Exclude<DType, FloatDType>> = [D][ZeroOnceKnown<Open>];

/** Inference does not look into an access whose index is still open. */
type ZeroOnceKnown<T> = [T] extends [never] ? 0 : 0;

/** The integer dtypes that hold every value of each integer dtype. */
interface Holders {
  int8: SignedDType;
  int16: "int16" | "int32" | "int64";
  int32: "int32" | "int64";
  int64: "int64";
  uint8: "uint8" | "int16" | Holders["uint16"];
  uint16: "uint16" | "int32" | Holders["uint32"];
  uint32: "uint32" | "int64" | "uint64";
  uint64: "uint64";
}

type FirstIn<Order, Set> = Order extends [infer Head extends DType, ...infer Rest]
  ? Head extends Set ? Head : FirstIn<Rest, Set>
  : never;

type NarrowestHolder<A, B> = FirstIn<
  ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"],
  Holders[A & keyof Holders] & Holders[B & keyof Holders]
>;

/**
 * The dtype that two tensors meet in.
 * @internal
 */
export type Promoted<A extends AnyDType, B extends AnyDType> = A extends DType
  ? B extends DType ? RealPromoted<A, B> : A extends "float64" ? "complex128" : B
  : B extends "float64" | "complex128" ? "complex128"
  : A;

type RealPromoted<A extends DType, B extends DType> = A extends "bool" ? B
  : B extends "bool" | A ? A
  : A extends FloatDType ? B extends FloatDType ? "float64" extends A | B ? "float64" : "float32" : A
  : B extends FloatDType ? B
  : NarrowestHolder<A, B>;

/**
 * The dtype that several tensors meet in. Integers that do not meet each other still yield to a float.
 * @internal
 */
export type AllPromoted<DTypes extends readonly AnyDType[]> = DTypes extends
  readonly [infer Head extends AnyDType, ...infer Rest extends readonly AnyDType[]]
  ? Rest extends readonly [] ? Head : Beside<Head, AllPromoted<Rest>>
  : Promoted<DTypes[number], DTypes[number]>;

type Beside<A extends AnyDType, B extends AnyDType> = [B] extends [never]
  ? Extract<A, FloatDType | ComplexDType>
  : Promoted<A, B>;

/** The test of `S & object` has an answer for a generic number too. */
export type WithScalar<D extends AnyDType, S> = D extends DType
  ? [S & object] extends [never] ? WithRealScalar<D, S>
  : S extends Complex ? Unless<S, ComplexOf<D>>
  : WithRealScalar<D, S>
  : D;

/** A `number` that is not a literal may be whole or not, so both dtypes are possible. */
type WithRealScalar<D extends DType, S> = D extends FloatDType ? D
  : S extends boolean ? D
  : S extends bigint ? D extends "bool" ? "int64" : D
  : number extends S ? FloatOf<D> | (D extends "bool" ? "int32" : D)
  : `${S & number}` extends `${bigint}` ? D extends "bool" ? "int32" : D
  : FloatOf<D>;

/**
 * The dtype that a JavaScript scalar has on its own.
 * @internal
 */
export type DefaultDType<S> = S extends bigint ? "int64"
  : S extends boolean ? "bool"
  : S extends Complex ? Unless<S, "complex64">
  : "float32";

/**
 * The dtype that two real operands, or two scalars, meet in.
 * @internal
 */
export type Common<A, B> = A extends { dtype: infer DA extends DType }
  ? B extends { dtype: infer DB extends DType } ? RealPromoted<DA, DB> : WithRealScalar<DA, B>
  : B extends { dtype: infer DB extends DType } ? WithRealScalar<DB, A>
  : Promoted<DefaultDType<A>, DefaultDType<B>>;

/** An operand of the type `any` takes every branch, but counts as real. */
type Unless<Operand, D> = unknown extends Operand ? never : D;

/**
 * The dtype in which values are added up: bools and integers get 64 bits.
 * @internal
 */
export type SumOf<D extends AnyDType> =
  | D & (FloatDType | ComplexDType | "uint64")
  | Others<D, FloatDType | "uint64", "int64", "int64">;
