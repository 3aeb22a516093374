// The options and types of the transforms, and their checks.
import { type AnyDType, type DType, isComplex } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits, MAX_ELEMENTS, type Shape } from "../../dispatch/layout.ts";
import { complexDType } from "../../dispatch/promotion.ts";
import {
  checkAxes,
  checkAxis,
  checkChoice,
  checkInteger,
  checkIntegers,
  checkOptions,
} from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { withTemporaries } from "../core/ownership.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { ComplexOf, RealOf } from "../types/result_types.ts";
import { alongAxis, type Kind, type Step } from "./along_axis.ts";

/** Options of the transforms along one axis. */
export interface FftOptions {
  /** The length of the signal. The input is cut, or filled with zeros, to suit it. */
  readonly n?: number;
  /** The last by default. */
  readonly axis?: number;
  /** Which direction divides by the length: "backward" by default, "forward", or with "ortho" each by its root. */
  readonly norm?: "backward" | "ortho" | "forward";
}

/** Options of the transforms along several axes. */
export interface FftnOptions extends Pick<FftOptions, "norm"> {
  /** The length of the signal along each of `axes`, where -1 keeps the input's. */
  readonly s?: readonly number[];
  /** By default all, or the last ones if `s` or the op's name tells how many. */
  readonly axes?: readonly number[];
}

/**
 * A transform with complex results.
 * @internal
 */
export type ToComplex<Options, Domain extends AnyDType = AnyDType> = <D extends Domain>(
  t: Tensor<D>,
  options?: Options,
) => Tensor<ComplexOf<D>>;

/**
 * A transform of half a spectrum.
 * @internal
 */
export type ToReal<Options> = <D extends AnyDType>(
  t: Tensor<D>,
  options?: Options,
) => Tensor<RealOf<ComplexOf<D>>>;

/** The axes, and the length that is asked for along each, if any. */
interface Request {
  readonly axes: readonly number[];
  readonly lengths: readonly (number | undefined)[];
  readonly norm: unknown;
}

function alongOne(shape: Shape, options: unknown): Request {
  const { n, axis = -1, norm } = checkOptions(options, ["n", "axis", "norm"]);
  return {
    axes: [checkAxis(axis, shape.length)],
    lengths: [n === undefined ? n : checkInteger("n", n)],
    norm,
  };
}

function alongSeveral(shape: Shape, options: unknown, usual = shape.length): Request {
  const { s, axes: given, norm } = checkOptions(options, ["s", "axes", "norm"]);
  const lengths = s === undefined ? undefined : checkIntegers("s", s), count = lengths?.length ?? usual;
  const last = Array.from({ length: count }, (_, i) => i - count);
  const axes = checkAxes(given === undefined ? last : checkIntegers("axes", given), shape.length);
  if (lengths && lengths.length !== axes.length) {
    throw rangeError(`s ${show(lengths)} does not pair up with axes ${show(given)}`);
  }
  return { axes, lengths: lengths?.map((n, i) => n === -1 ? shape[axes[i]] : n) ?? [], norm };
}

/** The last axis is the real one, so it comes first or last. */
function stepsOf(shape: Shape, { axes, lengths, norm }: Request, kind: Kind, inverse: boolean): Step[] {
  const rule = checkChoice("norm", norm, ["backward", "ortho", "forward"]), result = [...shape];
  if (axes.length === 0 && kind !== "whole") throw rangeError("it needs at least one axis");
  const steps = axes.map((axis, i): Step => {
    const own = i === axes.length - 1 ? kind : "whole";
    const length = lengths[i] ?? (own === "fromHalf" ? 2 * (shape[axis] - 1) : shape[axis]);
    if (length < 1 || length > MAX_ELEMENTS) {
      throw rangeError(
        `a transform needs from 1 to ${MAX_ELEMENTS} points, and axis ${axis} would have ${length}`,
      );
    }
    result[axis] = own === "toHalf" ? Math.floor(length / 2) + 1 : length;
    const scale = rule === "ortho"
      ? 1 / Math.sqrt(length)
      : inverse === (rule === "backward")
      ? 1 / length
      : 1;
    return { kind: own, axis, length, inverse, scale };
  });
  checkLimits(result);
  return kind === "fromHalf" ? steps : steps.reverse();
}

/** An op along one axis, two by default, or any number. */
export function defineTransform<F>(
  name: string,
  rank: 1 | 2 | "any",
  kind: Kind,
  direction: "forward" | "inverse",
): F {
  return defineOp<(t: Tensor, options: unknown) => Tensor>(`fft.${name}`, (t, options) => {
    const { shape, dtype } = viewOf(t);
    if (kind === "toHalf" && isComplex(dtype)) throw typeError(`it takes real values, not ${dtype}`);
    const request = rank === 1
      ? alongOne(shape, options)
      : alongSeveral(shape, options, rank === 2 ? 2 : undefined);
    const steps = stepsOf(shape, request, kind, direction === "inverse");
    if (steps.length === 0) return t.astype<DType>(complexDType(dtype));
    return withTemporaries(() => steps.reduce(alongAxis, t));
  }) as F;
}
