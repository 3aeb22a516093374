// Joins tensors along an axis, and cuts them apart again.
import { dispatch } from "../../dispatch/call.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits, type Layout, rowMajorStrides, sameShape, type Shape } from "../../dispatch/layout.ts";
import { isScalar, scalarOperand, toElement } from "../../dispatch/scalar.ts";
import { stubs } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { checkAxis, checkAxisOptions, checkCount, checkInteger } from "../core/arguments.ts";
import { type AxisOption, flatten } from "./axes.ts";
import { composite } from "../core/composite.ts";
import type { AllWithin, CheckAll } from "../types/dtype_checks.ts";
import { joinDevice } from "../core/join_device.ts";
import { gatherOperands, promoteInputs } from "../core/operands.ts";
import type { AllPromoted, TensorLike } from "../types/result_types.ts";
import { sliceLayout, type SliceSpec } from "./slice_specs.ts";
import { relaid, type Tensor, viewOf, wrap } from "../core/tensor.ts";

/** A new tensor into which each part is cast and broadcast, in order, at its place. The places must cover it. */
export function assemble<D extends DType>(
  op: string,
  parts: readonly TensorLike[],
  places: readonly Layout[],
  shape: Shape,
  asked?: DType,
): Tensor<D> {
  checkLimits(op, shape);
  const { backend, inputs: given } = gatherOperands(op, parts), dtype = asked ?? promoteInputs(op, given);
  const inputs = given.map((input) =>
    isScalar(input) ? scalarOperand(dtype, toElement(op, input, dtype)) : input
  );
  const outputs = [{ dtype, shape }];
  return wrap(dispatch({ op, stub: stubs.assemble, backend, inputs, outputs, attributes: { places } })[0]);
}

/** The specs that take `spec` along one axis, and all of the others. */
export function along(axis: number, spec: SliceSpec): SliceSpec[] {
  return [...Array<string>(axis).fill(":"), spec];
}

function shapesOf(op: string, list: unknown): Shape[] {
  if (!Array.isArray(list)) throw typeError(op, `expected an array of tensors, not ${show(list)}`);
  if (list.length === 0) throw rangeError(op, "it needs at least one tensor");
  return Array.from(list, (t) => viewOf(op, t).shape);
}

/**
 * The dtype that a list of tensors meets in.
 * @internal
 */
export type Joined<List extends readonly Tensor[]> = AllPromoted<{ [I in keyof List]: List[I]["dtype"] }>;

/**
 * Joins tensors along an axis that they have, the first by default. With `axis: null` it flattens them first.
 *
 * ```ts
 * await concat([tensor([1, 2]), tensor([3, 4])]).toArray(); // [1, 2, 3, 4]
 * ```
 */
export function concat<const List extends readonly Tensor[], Bounds extends readonly DType[] = DType[]>(
  this: CheckAll<Bounds>,
  list: List | AllWithin<Bounds>,
  options?: AxisOption | { readonly axis: null },
): Tensor<Joined<List>>;
export function concat(list: readonly Tensor[], options?: unknown): Tensor {
  const op = "concat", shapes = shapesOf(op, list), { axis: asked = 0 } = checkAxisOptions(op, options);
  if (asked === null) {
    const { backend } = gatherOperands(op, list);
    return composite(op, () => concat(list.map((t) => flatten(joinDevice(op, backend, t)))));
  }
  const [first] = shapes, axis = checkAxis(op, asked, first.length);
  const odd = shapes.find((own) =>
    own.length !== first.length || !sameShape(own.with(axis, first[axis]), first)
  );
  if (odd) throw rangeError(op, `shapes ${show(first)} and ${show(odd)} may differ only along axis ${axis}`);
  const shape = first.with(axis, shapes.reduce((sum, own) => sum + own[axis], 0));
  const strides = rowMajorStrides(shape);
  let end = 0;
  const places = shapes.map((own) => {
    const offset = end * strides[axis];
    end += own[axis];
    return { shape: own, strides, offset };
  });
  return assemble(op, list, places, shape);
}

/**
 * Joins tensors of one shape along a new axis, the first by default.
 *
 * ```ts
 * await stack([tensor([1, 2]), tensor([3, 4])]).toArray(); // [[1, 2], [3, 4]]
 * ```
 */
export function stack<const List extends readonly Tensor[], Bounds extends readonly DType[] = DType[]>(
  this: CheckAll<Bounds>,
  list: List | AllWithin<Bounds>,
  options?: AxisOption,
): Tensor<Joined<List>>;
export function stack(list: readonly Tensor[], options?: AxisOption): Tensor {
  const op = "stack", shapes = shapesOf(op, list), { axis: asked = 0 } = checkAxisOptions(op, options);
  const [first] = shapes, axis = checkAxis(op, asked, first.length + 1);
  const odd = shapes.find((own) => !sameShape(own, first));
  if (odd) throw rangeError(op, `shapes ${show(first)} and ${show(odd)} differ`);
  const shape = first.toSpliced(axis, 0, list.length), strides = rowMajorStrides(shape);
  const [step] = strides.splice(axis, 1);
  return assemble(op, list, shapes.map((_, i) => ({ shape: first, strides, offset: i * step })), shape);
}

/** A broadcast or empty tensor can be long at no cost, but each piece is an object on the host. */
const MAX_PIECES = 2 ** 20;

function checkPieces(op: string, count: number): void {
  if (count > MAX_PIECES) throw rangeError(op, `${count} pieces are more than the limit of ${MAX_PIECES}`);
}

/** `count` equal pieces of an axis. They share the shape and strides of the first. */
function evenPieces<D extends DType>(
  op: string,
  view: View,
  axis: number,
  count: number,
  first: SliceSpec,
): Tensor<D>[] {
  checkPieces(op, count);
  if (count === 0) return [];
  const { shape, strides, offset } = sliceLayout(op, view, along(axis, first));
  const step = view.shape[axis] / count * view.strides[axis];
  return Array.from({ length: count }, (_, i) => relaid(view, { shape, strides, offset: offset + i * step }));
}

/**
 * Views of `t` cut along an axis, the first by default: into equal `sections`, or at a list of indices.
 *
 * ```ts
 * const [, second] = split(tensor([1, 2, 3, 4]), 2);
 * await second.toArray(); // [3, 4]
 * ```
 */
export function split<D extends DType>(
  t: Tensor<D>,
  sections: number | readonly number[],
  options?: AxisOption,
): Tensor<D>[] {
  const op = "split",
    view = viewOf(op, t),
    { shape } = view,
    { axis: asked = 0 } = checkAxisOptions(op, options);
  const axis = checkAxis(op, asked, shape.length);
  if (Array.isArray(sections)) {
    checkPieces(op, sections.length + 1);
    const cuts = Array.from(sections, (cut) => checkInteger(op, "each index", cut));
    return [...cuts, undefined].map((stop, i) =>
      relaid(view, sliceLayout(op, view, along(axis, { start: cuts[i - 1], stop })))
    );
  }
  const count = checkCount(op, "the number of sections", sections), length = shape[axis] / count;
  if (!Number.isInteger(length)) {
    throw rangeError(
      op,
      `axis ${axis} of length ${shape[axis]} does not divide into ${count} equal sections`,
    );
  }
  return evenPieces(op, view, axis, count, { stop: length });
}

/**
 * A view for each index of an axis, the first by default, without that axis.
 *
 * ```ts
 * const [left] = unstack(tensor([[1, 2], [3, 4]]), 1);
 * await left.toArray(); // [1, 3]
 * ```
 */
export function unstack<D extends DType>(t: Tensor<D>, options?: AxisOption): Tensor<D>[] {
  const op = "unstack", view = viewOf(op, t), { axis: asked = 0 } = checkAxisOptions(op, options);
  const axis = checkAxis(op, asked, view.shape.length);
  return evenPieces(op, view, axis, view.shape[axis], 0);
}

/** The ops that cut a tensor apart, as methods. */
export interface SplitMethods {
  /** Views cut along an axis, the first by default: into equal `sections`, or at a list of indices. */
  split<D extends DType>(
    this: Tensor<D>,
    sections: number | readonly number[],
    options?: AxisOption,
  ): Tensor<D>[];
  /** A view for each index of an axis, the first by default, without that axis. */
  unstack<D extends DType>(this: Tensor<D>, options?: AxisOption): Tensor<D>[];
}

export const splitMethods = { split, unstack };
