// Makes the type checker refuse dtypes that an op is certain to refuse.
//
// A conditional type of a type parameter is never resolved, so a check of `D` itself would refuse all generic
// code. An op checks the operand's bound instead: `D` where that is known, else the constraint of `D`.
import type { AnyDType, ComplexDType, DType, FloatDType, IntegerDType } from "../../dispatch/dtype.ts";
import type { Complex, Scalar } from "../../dispatch/scalar.ts";
import type { Tensor } from "../core/tensor.ts";
import type { AllPromoted, Common, FloatOf, Promoted, WithScalar } from "./result_types.ts";

/** @internal */
declare const BOUND: unique symbol;

type BoxOfEach = { [D in AnyDType]: { readonly dtype: D } };

/** An interface, since the checker would turn a mapped type indexed by `D` back into `{ dtype: D }`. */
interface Boxes extends BoxOfEach {}

/**
 * Never set. Inference looks through the indexed access to the constraint of `D`. It lies one level down because,
 * where `D` is a generic union, the checker cannot match it with itself inside an intersection.
 * @internal
 */
export interface Bounded<D extends AnyDType> {
  readonly [BOUND]: { readonly box: Boxes[D] };
}

/**
 * An operand whose bound is inferred as `X`. A scalar, or a bound too deep to find, leaves `X` at its default.
 * @internal
 */
export interface Within<X extends AnyDType> {
  readonly [BOUND]?: { readonly box: { readonly dtype: X } } | object;
}

/**
 * No value has this type. The reason shows in the checker's message.
 * @internal
 */
export interface Refused<Reason extends string> {
  readonly refused: Reason;
}

/**
 * For each rule, the dtypes that operands may meet in.
 * @internal
 */
export interface Accepted {
  /** The result keeps the dtype, as it does under the next three. */
  same: AnyDType;
  numeric: IntegerDType | FloatDType | ComplexDType;
  bitwise: IntegerDType | "bool";
  integer: IntegerDType;
  /** Computed in the float dtype. */
  float: AnyDType;
  /** Answered with bool. */
  test: AnyDType;
}

/**
 * How an op gets from its operands' common dtype to its result's.
 * @internal
 */
export type Rule = keyof Accepted;

/**
 * Refuses a bound of which the rule accepts no dtype within the op's `Domain`.
 * @internal
 */
export type Check<R extends Rule, X extends AnyDType, Domain = AnyDType> = [X] extends [never]
  ? R extends "test" ? unknown : Refused<"no integer dtype holds both; cast one with astype">
  : [X & Domain] extends [never] ? Refused<`not defined for ${X}`>
  : [X & Accepted[R]] extends [never] ? Refused<`not defined for ${X}; cast with astype`>
  : unknown;

/**
 * A tensor with the bound `X`, of a dtype that the rule may accept.
 * @internal
 */
export type Checked<R extends Rule, X extends AnyDType, Domain = AnyDType> = Within<X> & Check<R, X, Domain>;

/**
 * A tensor that may be of an integer dtype.
 * @internal
 */
export type IntegerTensor<X extends AnyDType> = Tensor & Checked<"integer", X>;

/**
 * A tensor of `D`, whose bound `X` may be a float.
 * @internal
 */
export type FloatTensor<D extends AnyDType, X extends AnyDType> =
  & Tensor<D>
  & Within<X>
  & ([X & FloatDType] extends [never] ? Refused<"this takes a float tensor"> : unknown);

/**
 * The bound of the dtype that operands `A` and `B`, with the bounds `X` and `Y`, meet in.
 * @internal
 */
export type Meeting<A, B, X extends AnyDType, Y extends AnyDType> = [X] extends [never]
  ? [Y] extends [never] ? DType : WithScalar<Y, A>
  : [Y] extends [never] ? WithScalar<X, B>
  : Promoted<X, Y>;

/**
 * The second of two operands, which must suit the first and the rule.
 * @internal
 */
export type Second<R extends Rule, A, B, X extends AnyDType, Y extends AnyDType, Domain = AnyDType> =
  & B
  & Within<Y>
  & Check<R, Meeting<A, B, X, Y>, Domain>;

/**
 * Infers the bounds of a list. It stands beside the list's own type in a union, and admits no further value:
 * an intersection would not take a choice between tuples.
 * @internal
 */
export type AllWithin<Bounds extends readonly AnyDType[]> =
  & { readonly [I in keyof Bounds]: Within<Bounds[I]> }
  & Refused<"expected a list of tensors">;

/**
 * Refuses bounds that meet in no dtype.
 * @internal
 */
export type CheckAll<Bounds extends readonly AnyDType[]> = Bounds extends readonly [] ? unknown
  : Check<"same", AllPromoted<Bounds>>;

/**
 * The result dtype of computing in `D`, whose bound is `X`. It is `D` itself where it can be.
 * @internal
 */
export type Result<R extends Rule, D extends AnyDType, X extends AnyDType> = R extends "test" ? "bool"
  : R extends "float" ? [X] extends [FloatDType | ComplexDType] ? D : FloatOf<D>
  : [X] extends [Accepted[R]] ? D
  : Extract<D, Accepted[R]>;

/**
 * The dtype of whichever of the operands is a tensor.
 * @internal
 */
export type DTypeOf<T, Domain extends AnyDType = AnyDType> = T extends { readonly dtype: infer D }
  ? D & Domain
  : never;

type TensorsIn<T> = Exclude<T, Scalar | Complex | null | undefined>;

/**
 * Whether the tensor `A` is sure to keep its dtype beside `B`: a float beside anything but another float, and
 * any dtype beside itself. The bounds go first, since they give an answer in generic code too.
 * @internal
 */
export type Keeps<A, B, X extends AnyDType, Y extends AnyDType> = [X] extends [never] ? false
  : [A] extends [TensorsIn<A>]
    ? [X] extends [FloatDType]
      ? [Y & (FloatDType | ComplexDType)] extends [never] ? IsReal<B, Y> : AreAlike<A, TensorsIn<B>, X, Y>
    : [X] extends [ComplexDType]
      ? [Y & ("float64" | ComplexDType)] extends [never] ? true : AreAlike<A, TensorsIn<B>, X, Y>
    : AreAlike<A, B, X, Y>
  : false;

/** Of an operand whose bound, if it has one, is real. */
type IsReal<B, Y> = [Y] extends [never]
  ? [B & object] extends [never] ? true : unknown extends B ? true : B extends Complex ? false : true
  : true;

type AreAlike<A, B, X extends AnyDType, Y extends AnyDType> = [A, B, X, Promoted<X, Y>] extends [B, A, Y, X]
  ? true
  : false;

/**
 * `Common`, but resolved in generic code too, where one operand keeps its dtype.
 * @internal
 */
export type Shared<A, B, X extends AnyDType, Y extends AnyDType> = Keeps<A, B, X, Y> extends true ? DTypeOf<A>
  : Keeps<B, A, Y, X> extends true ? DTypeOf<B>
  : [(X | Y) & ComplexDType] extends [never]
    ? IsReal<A, X> | IsReal<B, Y> extends true ? Common<A, B> : OfComplex<A, B, X, Y>
  : Meeting<A, B, X, Y>;

/** With a complex scalar among the operands. */
type OfComplex<A, B, X extends AnyDType, Y extends AnyDType> = [X | Y] extends [never] ? Common<A, B>
  : Meeting<A, B, X, Y>;

/**
 * Tells the checker that a result which generic code leaves open is real, if its bound is.
 * @internal
 */
export type Limit<X> = unknown extends X ? DType : [X & ComplexDType] extends [never] ? DType : AnyDType;

/**
 * The result dtype of an op of two operands.
 * @internal
 */
export type BinaryResult<R extends Rule, A, B, X extends AnyDType, Y extends AnyDType> = Result<
  R,
  Shared<A, B, X, Y>,
  Meeting<A, B, X, Y>
>;
