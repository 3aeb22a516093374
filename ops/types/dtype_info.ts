// Questions about dtypes. Most take a tensor in a dtype's place.
import {
  type AnyDType,
  type DType,
  DTYPES,
  FLOAT_FORMATS,
  type FloatDType,
  type IntegerDType,
  isAnyDType,
  isBigInteger,
  isComplex,
  isFloat,
  isInteger,
  isSigned,
  isUnsigned,
  partDType,
  RANGES,
} from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { commonDType } from "../../dispatch/promotion.ts";
import { isAnyScalar } from "../../dispatch/scalar.ts";
import { checkAnyDType } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { promoteOperands } from "../core/operands.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import type { AnyTensorLike, TensorLike } from "./result_types.ts";
import type { Asked, CalledOr } from "./signatures.ts";

function dtypeOf(value: unknown): DType {
  return isTensor(value) ? value.dtype : checkAnyDType(value);
}

/** The limits of a float dtype. */
export interface FloatInfo {
  /** The dtype described. */
  readonly dtype: FloatDType;
  /** Its width. */
  readonly bits: number;
  /** The distance from 1 to the next value above. */
  readonly eps: number;
  /** The greatest finite value. */
  readonly max: number;
  /** The least finite value. */
  readonly min: number;
  /** The least positive value that has full precision. */
  readonly smallestNormal: number;
  /** The least positive value. */
  readonly smallestSubnormal: number;
}

/**
 * The limits of a float dtype, or of a complex dtype's parts.
 *
 * ```ts
 * finfo("float16").max; // 65504
 * ```
 */
export const finfo: (of: AnyDType | Tensor<AnyDType>) => FloatInfo = defineOp("finfo", (of) => {
  const dtype = partDType(dtypeOf(of));
  if (!isFloat(dtype)) throw typeError(`${dtype} is not a float dtype`);
  const { fractionBits, bias } = FLOAT_FORMATS[dtype], bits = DTYPES[dtype].bytes * 8;
  const eps = 2 ** -fractionBits, max = (2 - eps) * 2 ** bias, smallestNormal = 2 ** (1 - bias);
  return { dtype, bits, eps, max, min: -max, smallestNormal, smallestSubnormal: smallestNormal * eps };
});

/** The limits of an integer dtype. Those of the 64-bit ones are bigints, as their elements are. */
export interface IntegerInfo<D extends DType = IntegerDType> {
  /** The dtype described. */
  readonly dtype: D;
  /** Its width. */
  readonly bits: number;
  /** The least value. */
  readonly min: D extends "int64" | "uint64" ? bigint : number;
  /** The greatest value. */
  readonly max: D extends "int64" | "uint64" ? bigint : number;
}

/**
 * The limits of an integer dtype.
 *
 * ```ts
 * iinfo("int8").min; // -128
 * ```
 */
export const iinfo: <D extends DType>(of: D | Tensor<D>) => IntegerInfo<D> = defineOp<typeof iinfo>(
  "iinfo",
  (of) => {
    const dtype = dtypeOf(of);
    if (!isInteger(dtype)) throw typeError(`${dtype} is not an integer dtype`);
    const [min, max] = RANGES[dtype].map((limit) => isBigInteger(dtype) ? limit : Number(limit));
    return { dtype, bits: DTYPES[dtype].bytes * 8, min, max };
  },
);

/**
 * The dtype that dtypes, tensors and scalars meet in, as in `add`.
 *
 * ```ts
 * resultType("int8", "uint8"); // "int16"
 * ```
 */
export const resultType: <
  List extends (AnyDType | AnyTensorLike)[] = (DType | TensorLike)[],
  _ extends Asked = undefined,
>(...operands: List) => CalledOr<List[number] extends DType | TensorLike ? DType : AnyDType, _> = defineOp<
  typeof resultType
>(
  "resultType",
  (...operands) => {
    if (operands.every(isAnyScalar)) throw typeError("it needs at least one dtype or tensor");
    return promoteOperands(operands.map((item) => isAnyScalar(item) ? item : { dtype: dtypeOf(item) }));
  },
  { surplus: "variadic" },
);

/**
 * Whether promotion takes `from` to `to`. It takes any integer to any float, which may round.
 *
 * ```ts
 * canCast("int32", "int16"); // false
 * ```
 */
export const canCast: (from: AnyDType | Tensor<AnyDType>, to: AnyDType) => boolean = defineOp(
  "canCast",
  (from, to) => commonDType(dtypeOf(from), checkAnyDType(to)) === to,
);

/** A dtype, or one of the array API standard's groups of them. */
export type DTypeKind =
  | AnyDType
  | "signed integer"
  | "unsigned integer"
  | "integral"
  | "real floating"
  | "complex floating"
  | "numeric";

const KINDS = new Map<unknown, (dtype: DType) => boolean>([
  ["signed integer", isSigned],
  ["unsigned integer", isUnsigned],
  ["integral", isInteger],
  ["real floating", isFloat],
  ["complex floating", isComplex],
  ["numeric", (dtype) => dtype !== "bool"],
]);

/**
 * Whether a dtype is of a kind, or of any in a list.
 *
 * ```ts
 * isDtype("uint8", "integral"); // true
 * ```
 */
export const isDtype: (of: AnyDType | Tensor<AnyDType>, kind: DTypeKind | readonly DTypeKind[]) => boolean =
  defineOp(
    "isDtype",
    (of, kind) => {
      const dtype = dtypeOf(of);
      return Array.from(Array.isArray(kind) ? kind : [kind], (name) => {
        const test = KINDS.get(name);
        if (test || isAnyDType(name)) return test ? test(dtype) : name === dtype;
        throw typeError(`${show(name)} is neither a dtype nor one of ${[...KINDS.keys()].join(", ")}`);
      }).includes(true);
    },
  );
