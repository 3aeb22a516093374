// Repeats a tensor, or each of its elements.
import { captureContext } from "../../dispatch/context.ts";
import { type AnyDType, type DType, isInteger } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { refuseWhileRecording } from "../../dispatch/graph/recording.ts";
import { checkLimits, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { checkAxis, checkAxisOptions, checkCount, checkIntegers } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineAsyncOp, defineOp } from "../core/define_op.ts";
import { encodeValues } from "../core/host_values.ts";
import { COPY } from "../core/kernel_primitives.ts";
import { commonBackend } from "../core/operands.ts";
import { alias, withTemporaries } from "../core/ownership.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";
import { BROADCAST, RESHAPE } from "../core/view_primitives.ts";
import { iota } from "../create/ranges.ts";
import { astype } from "../elementwise/cast.ts";
import { searchsorted } from "../order/searching.ts";
import { cumsum } from "../reduce/cumulative.ts";
import { max, min, sum } from "../reduce/reductions.ts";
import { type AxisOption, flatten } from "../shape/axes.ts";
import { emptied } from "../shape/emptied.ts";
import type { Asked, Called, Given, METHOD, Op } from "../types/signatures.ts";
import { take } from "./take.ts";

/** One axis of `t`, or one along which all that follows it is repeated. */
interface Axis {
  readonly length: number;
  readonly repeats: boolean;
}

function own(length: number): Axis {
  return { length, repeats: false };
}

function times(count: number): Axis {
  return { length: count, repeats: true };
}

/** The elements that `axes` visit, as a new tensor of `shape`. They include those of `t`, in order. */
function spread(t: Tensor, axes: readonly Axis[], shape: Shape): Tensor {
  checkLimits(shape);
  if (sizeOf(shape) === 0) return emptied(t, shape);
  // Without the axes of length 1, they stay within the limit of rank.
  const long = axes.filter(({ length }) => length > 1);
  return withTemporaries(() => {
    const spaced = apply(RESHAPE, [t], { shape: long.map(({ length, repeats }) => repeats ? 1 : length) });
    const repeated = apply(BROADCAST, spaced, { shape: long.map(({ length }) => length) });
    return apply(RESHAPE, apply(COPY, repeated, undefined), { shape })[0];
  });
}

/**
 * `t` laid end to end, so many times along each axis. The shorter of the shape and `counts` gets leading
 * ones.
 *
 * ```ts
 * await tile(tensor([1, 2]), 2).toArray(); // [1, 2, 1, 2]
 * ```
 */
export const tile: Op<[counts: number | readonly number[]], "same"> = defineOp("tile", (t, counts) => {
  const view = viewOf(t);
  const given = checkIntegers("the counts", typeof counts === "number" ? [counts] : counts);
  const rank = Math.max(view.shape.length, given.length);
  const axes: Axis[] = [], shape: number[] = [];
  for (let fromEnd = -rank; fromEnd < 0; fromEnd++) {
    const count = checkCount("a count", given.at(fromEnd) ?? 1), length = view.shape.at(fromEnd) ?? 1;
    axes.push(times(count), own(length));
    shape.push(count * length);
  }
  return spread(t, axes, shape);
}, { surplus: "refused" });

/** The shape that is repeated, which is flat if no axis is named, and the axis. */
function lineOf(t: Tensor, options: unknown): { shape: Shape; axis: number; flat: boolean } {
  const { shape } = viewOf(t), { axis } = checkAxisOptions(options);
  if (axis === undefined) return { shape: [sizeOf(shape)], axis: 0, flat: true };
  return { shape, axis: checkAxis(axis, shape.length), flat: false };
}

function checkCountsFit(given: Shape, length: number): void {
  if (given.length > 1 || sizeOf(given) !== 1 && given[0] !== length) {
    throw rangeError(`counts of shape ${show(given)} do not suit an axis of length ${length}`);
  }
}

/** The counts become indices on their device. */
function repeatEach(t: Tensor, counts: Tensor, total: number, axis: number): Tensor {
  const places = iota(viewOf(t).storage.backend, total);
  return take(t, searchsorted(astype(cumsum(counts), "int32"), places, { side: "right" }), axis);
}

/** Reads only what the shape needs. */
async function repeatByTensor(t: Tensor, counts: Tensor, axis: number): Promise<Tensor> {
  const resume = captureContext();
  if (counts.size <= 1) {
    const each = Array.from<number | bigint, number>(await counts.data(), Number);
    return resume(() => repeat(t, each, axis));
  }
  commonBackend([t, counts]);
  const summary = composite(() => [min(counts), max(counts), sum(counts)]),
    reads = summary.map((x) => x.item());
  for (const x of summary) x.dispose();
  const [least, most, total] = (await Promise.all(reads)).map(Number);
  return resume(() => {
    checkCount("a count", least);
    // The total may have wrapped if any count is past the limit.
    checkLimits(t.shape.with(axis, Math.max(most, total)));
    return composite(() => repeatEach(t, counts, total, axis));
  });
}

/** The user may dispose the operands during the wait. */
const repeatLater = defineAsyncOp<
  (t: Tensor, counts: Tensor, line: { axis: number; flat: boolean }) => Promise<Tensor>
>(
  "repeat",
  (t, counts, { axis, flat }) => {
    const held = [flat ? flatten(t) : alias(t), alias(counts)];
    return repeatByTensor(held[0], held[1], axis).finally(() => held.forEach((part) => part.dispose()));
  },
);

type EitherRepeat = (t: Tensor, counts: unknown, options?: AxisOption) => Tensor | Promise<Tensor>;

/** @internal */
export interface Repeat {
  <D extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Given<_>,
    counts: number | readonly number[],
    options?: AxisOption,
  ): Tensor<Called<D, _>>;
  /**
   * With counts in a tensor it is asynchronous, because the shape depends on them.
   *
   * ```ts
   * await (await repeat(tensor([1, 2]), tensor([3n, 1n]))).toArray(); // [1, 1, 1, 2]
   * ```
   */
  <D extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Given<_>,
    counts: Tensor,
    options?: AxisOption,
  ): Promise<Tensor<Called<D, _>>>;
  readonly [METHOD]?: {
    <D extends AnyDType = DType, _ extends Asked = undefined>(
      this: Tensor<D>,
      counts: number | readonly number[],
      options?: AxisOption,
    ): Tensor<Called<D, _>>;
    /** With counts in a tensor it is asynchronous, because the shape depends on them. */
    <D extends AnyDType = DType, _ extends Asked = undefined>(
      this: Tensor<D>,
      counts: Tensor,
      options?: AxisOption,
    ): Promise<Tensor<Called<D, _>>>;
  };
}

/**
 * Each slice along an axis repeated in place: all `counts` times, or each by its own count. Without an axis it
 * repeats the elements of the flattened tensor.
 *
 * ```ts
 * await repeat(tensor([1, 2]), 2).toArray(); // [1, 1, 2, 2]
 * ```
 */
export const repeat: Repeat = defineOp<EitherRepeat>("repeat", (t, counts, options) => {
  const view = viewOf(t), { shape, axis, flat } = lineOf(t, options);
  if (isTensor(counts)) {
    refuseWhileRecording();
    if (!isInteger(viewOf(counts).dtype)) {
      throw typeError(`the counts must be integers, not ${counts.dtype}`);
    }
    checkCountsFit(counts.shape, shape[axis]);
    return repeatLater(t, counts, { axis, flat });
  }
  const list: unknown[] = Array.isArray(counts) ? counts : [counts];
  checkCountsFit([list.length], shape[axis]);
  const each = Array.from(list, (count) => checkCount("a count", count));
  if (each.length === 1) {
    const axes = view.shape.map(own);
    axes.splice(flat ? axes.length : axis + 1, 0, times(each[0]));
    return spread(t, axes, shape.with(axis, shape[axis] * each[0]));
  }
  const result = shape.with(axis, each.reduce((sum, count) => sum + count, 0));
  checkLimits(result);
  if (sizeOf(result) === 0) return emptied(t, result);
  return composite(() => {
    const uploaded = upload(view.storage.backend, encodeValues(each, "int32"));
    return repeatEach(flat ? flatten(t) : t, uploaded, result[axis], axis);
  });
}) as Repeat;
