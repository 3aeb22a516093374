// Repeats a tensor, or each of its elements.
import { type DType, isInteger } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { refuseWhileRecording } from "../../dispatch/graph/recording.ts";
import { checkLimits, rowMajor, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import { checkAxis, checkAxisOptions, checkCount, checkIntegers, checkNoOptions } from "../core/arguments.ts";
import { type AxisOption, flatten } from "../shape/axes.ts";
import { astype } from "../elementwise/cast.ts";
import { composite } from "../core/composite.ts";
import { cumsum } from "../reduce/cumulative.ts";
import { encodeValues } from "../core/host_values.ts";
import { take } from "./take.ts";
import { copyView, gatherOperands } from "../core/operands.ts";
import { iota } from "../create/ranges.ts";
import { max, min, sum } from "../reduce/reductions.ts";
import { searchsorted } from "../order/searching.ts";
import { adopt, isTensor, relaid, share, type Tensor, viewOf, wrap } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";

type Axis = readonly [length: number, stride: number];

/** The elements that `axes` visit in a view's storage, as a tensor of `shape`. */
function spread<D extends DType>(op: string, view: View, axes: readonly Axis[], shape: Shape): Tensor<D> {
  checkLimits(op, shape);
  if (sizeOf(shape) === 0) return relaid(view, rowMajor(shape));
  const long = axes.filter(([length]) => length > 1), { storage, dtype, offset } = view;
  const layout = { shape: long.map(([length]) => length), strides: long.map(([, stride]) => stride), offset };
  return wrap(viewOver(copyView(op, viewOver(storage, dtype, layout)).storage, dtype, rowMajor(shape)));
}

/**
 * `t` laid end to end, so many times along each axis. The shorter of the shape and `counts` gets leading
 * ones.
 *
 * ```ts
 * await tile(tensor([1, 2]), 2).toArray(); // [1, 2, 1, 2]
 * ```
 */
export function tile<D extends DType>(t: Tensor<D>, counts: number | readonly number[]): Tensor<D> {
  const op = "tile", view = viewOf(op, t);
  const given = checkIntegers(op, "the counts", typeof counts === "number" ? [counts] : counts);
  checkNoOptions(op, arguments[2]);
  const rank = Math.max(view.shape.length, given.length);
  const pairs = Array.from({ length: rank }, (_, axis): [Axis, Axis] => [
    [checkCount(op, "a count", given.at(axis - rank) ?? 1), 0],
    [view.shape.at(axis - rank) ?? 1, view.strides.at(axis - rank) ?? 0],
  ]);
  return spread(op, view, pairs.flat(), pairs.map(([[count], [length]]) => count * length));
}

/** The shape that is repeated, which is flat if no axis is named, and the axis. */
function lineOf(t: Tensor, options: unknown): { shape: Shape; axis: number; flat: boolean } {
  const { shape } = viewOf("repeat", t), { axis } = checkAxisOptions("repeat", options);
  if (axis === undefined) return { shape: [sizeOf(shape)], axis: 0, flat: true };
  return { shape, axis: checkAxis("repeat", axis, shape.length), flat: false };
}

function checkCountsFit(given: Shape, length: number): void {
  if (given.length > 1 || sizeOf(given) !== 1 && given[0] !== length) {
    throw rangeError("repeat", `counts of shape ${show(given)} do not suit an axis of length ${length}`);
  }
}

/** The counts become indices on their device. */
function repeatEach(t: Tensor, counts: Tensor, total: number, axis: number): Tensor {
  const places = iota("repeat", viewOf("repeat", t).storage.backend, total);
  return take(t, searchsorted(astype(cumsum(counts), "int32"), places, { side: "right" }), axis);
}

/** Reads only what the shape needs. */
async function repeatByTensor(t: Tensor, counts: Tensor, axis: number): Promise<Tensor> {
  const op = "repeat";
  if (counts.size <= 1) {
    return repeat(t, Array.from<number | bigint, number>(await counts.data(), Number), axis);
  }
  gatherOperands(op, [t, counts]);
  const summary = composite(op, () => [min(counts), max(counts), sum(counts)]),
    reads = summary.map((x) => x.item());
  for (const x of summary) x.dispose();
  const [least, most, total] = (await Promise.all(reads)).map(Number);
  checkCount(op, "a count", least);
  // The total may have wrapped if any count is past the limit.
  checkLimits(op, t.shape.with(axis, Math.max(most, total)));
  return composite(op, () => repeatEach(t, counts, total, axis));
}

/**
 * Each slice along an axis repeated in place: all `counts` times, or each by its own count. Without an axis it
 * repeats the elements of the flattened tensor.
 *
 * ```ts
 * await repeat(tensor([1, 2]), 2).toArray(); // [1, 1, 2, 2]
 * ```
 */
export function repeat<D extends DType>(
  t: Tensor<D>,
  counts: number | readonly number[],
  options?: AxisOption,
): Tensor<D>;
/**
 * With counts in a tensor it is asynchronous, because the shape depends on them.
 *
 * ```ts
 * await (await repeat(tensor([1, 2]), tensor([3n, 1n]))).toArray(); // [1, 1, 1, 2]
 * ```
 */
export function repeat<D extends DType>(
  t: Tensor<D>,
  counts: Tensor,
  options?: AxisOption,
): Promise<Tensor<D>>;
export function repeat(t: Tensor, counts: unknown, options?: AxisOption): Tensor | Promise<Tensor> {
  const op = "repeat", view = viewOf(op, t), { shape, axis, flat } = lineOf(t, options);
  if (isTensor(counts)) {
    refuseWhileRecording(op);
    if (!isInteger(viewOf(op, counts).dtype)) {
      throw typeError(op, `the counts must be integers, not ${counts.dtype}`);
    }
    checkCountsFit(counts.shape, shape[axis]);
    // Tensors of its own, since during the wait the caller may dispose these, or end its scope.
    const held = [flat ? composite(op, () => flatten(t)) : share(view), share(viewOf(op, counts))];
    for (const own of held) adopt(own, undefined);
    return repeatByTensor(held[0], held[1], axis).finally(() => held.forEach((own) => own.dispose()));
  }
  const list: unknown[] = Array.isArray(counts) ? counts : [counts];
  checkCountsFit([list.length], shape[axis]);
  const each = Array.from(list, (count) => checkCount(op, "a count", count));
  if (each.length === 1) {
    const axes = view.shape.map((length, i): Axis => [length, view.strides[i]]);
    axes.splice(flat ? axes.length : axis + 1, 0, [each[0], 0]);
    return spread(op, view, axes, shape.with(axis, shape[axis] * each[0]));
  }
  const result = shape.with(axis, each.reduce((sum, count) => sum + count, 0));
  checkLimits(op, result);
  if (sizeOf(result) === 0) return relaid(view, rowMajor(result));
  return composite(op, () => {
    const uploaded = wrap(upload(op, view.storage.backend, encodeValues(each, "int32")));
    return repeatEach(flat ? flatten(t) : t, uploaded, result[axis], axis);
  });
}

/** Repetition as methods. */
export interface RepeatMethods {
  /** This tensor laid end to end, so many times along each axis. */
  tile<D extends DType>(this: Tensor<D>, counts: number | readonly number[]): Tensor<D>;
  /** Each slice along an axis, or each element, repeated in place. */
  repeat<D extends DType>(
    this: Tensor<D>,
    counts: number | readonly number[],
    options?: AxisOption,
  ): Tensor<D>;
  /** With counts in a tensor it is asynchronous, because the shape depends on them. */
  repeat<D extends DType>(this: Tensor<D>, counts: Tensor, options?: AxisOption): Promise<Tensor<D>>;
}
