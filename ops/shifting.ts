// Ops that move elements along their axes: around, inward from a new border, or onto their neighbours.
import type { DType } from "../dispatch/dtype.ts";
import { blame, rangeError, show, typeError } from "../dispatch/errors.ts";
import { checkLimits, rowMajor, sizeOf } from "../dispatch/layout.ts";
import { isScalar, type Scalar } from "../dispatch/scalar.ts";
import { checkAxis, checkAxisOptions, checkCount, checkIntegers, checkOptions } from "./core/arguments.ts";
import { type AxesOption, flatten } from "./shape/axes.ts";
import { astype } from "./elementwise/cast.ts";
import { composite } from "./core/composite.ts";
import { clip, minimum, ne, remainder, sub } from "./elementwise/primitives.ts";
import { take } from "./index/take.ts";
import { along, assemble, concat } from "./shape/joining.ts";
import { scope } from "./core/lifetimes.ts";
import { promoteInputs } from "./core/operands.ts";
import { iota } from "./create/ranges.ts";
import type { TensorLike } from "./types/result_types.ts";
import { sliceLayout } from "./shape/slice_specs.ts";
import { isTensor, relaid, share, type Tensor, viewOf } from "./core/tensor.ts";
import { reshape, slice } from "./shape/views.ts";

/**
 * `t` moved `shift` places along an axis; what leaves at one end comes back at the other. Lists give a shift for
 * each of several axes. Without an axis it rolls the elements in row-major order.
 *
 * ```ts
 * await roll(tensor([1, 2, 3]), 1).toArray(); // [3, 1, 2]
 * ```
 */
export function roll<D extends DType>(
  t: Tensor<D>,
  shift: number | readonly number[],
  options?: AxesOption,
): Tensor<D> {
  const op = "roll", view = viewOf(op, t), { shape } = view, { axis } = checkAxisOptions(op, options);
  if (axis === undefined) return composite(op, () => reshape(roll(flatten(t), shift, 0), shape));
  const shifts = checkIntegers(op, "the shifts", Array.isArray(shift) ? shift : [shift]);
  const axes = checkIntegers(op, "the axes", Array.isArray(axis) ? axis : [axis]);
  if (shifts.length !== axes.length && shifts.length !== 1 && axes.length !== 1) {
    throw rangeError(op, `shifts ${show(shifts)} do not pair up with axes ${show(axes)}`);
  }
  return composite(op, () => {
    let rolled: Tensor = share(view);
    for (let i = 0; i < (axes.length === 1 ? shifts : axes).length; i++) {
      const own = checkAxis(op, axes[i % axes.length], shape.length);
      const cut = -shifts[i % shifts.length] % shape[own];
      if (!cut) continue;
      const parts = [{ start: cut }, { stop: cut }].map((range) => slice(rolled, ...along(own, range)));
      rolled = concat(parts, own);
    }
    return rolled as Tensor<D>;
  });
}

/** How much to add: on every side, `[before, after]` for every axis, or such a pair for each axis. */
export type PadWidths = number | readonly number[] | readonly (readonly number[])[];

/** Options of `pad`. */
export interface PadOptions {
  /**
   * What fills the border: `value`, which is the default; the nearest element; the elements mirrored, without
   * ("reflect") or with ("symmetric") the outermost one; or those from the other end.
   */
  readonly mode?: "constant" | "edge" | "reflect" | "symmetric" | "wrap";
  /** The constant, 0 by default. It must fit the tensor's dtype. */
  readonly value?: Scalar;
}

/** Folds places into a zigzag of the given period, which turns at `turn / 2`. */
function mirror(places: Tensor, period: number, turn: number): Tensor {
  const phase = remainder(period < 2 ** 31 ? places : astype(places, "int64"), period);
  return minimum(phase, sub(turn, phase));
}

/** For each mode, the index that a place before, in or after an axis of some length takes its element from. */
const SOURCES = new Map<unknown, (places: Tensor, length: number) => Tensor>([
  ["edge", (places, length) => clip(places, 0, length - 1)],
  ["reflect", (places, length) => mirror(places, 2 * length - 2, 2 * length - 2)],
  ["symmetric", (places, length) => mirror(places, 2 * length, 2 * length - 1)],
  ["wrap", (places, length) => remainder(places, length)],
]);

function checkWidths(widths: unknown, rank: number): number[][] {
  const pairs: unknown[] = Array.isArray(widths) && Array.isArray(widths[0]) ? widths : [widths];
  if (pairs.length !== 1 && pairs.length !== rank) {
    throw rangeError("pad", `${pairs.length} pairs of widths do not suit ${rank} axes`);
  }
  const checked = Array.from(pairs, (pair) => {
    const sides: unknown[] = Array.isArray(pair) ? pair : [pair];
    if (sides.length < 1 || sides.length > 2) throw rangeError("pad", `${show(pair)} is not [before, after]`);
    return [sides[0], sides.at(-1)].map((width) => checkCount("pad", "a width", width));
  });
  return Array.from({ length: rank }, (_, axis) => checked[axis % checked.length]);
}

/**
 * `t` with a border, as NumPy's `pad`.
 *
 * ```ts
 * await pad(tensor([1, 2]), [1, 2]).toArray(); // [0, 1, 2, 0, 0]
 * ```
 */
export function pad<D extends DType>(t: Tensor<D>, widths: PadWidths, options?: PadOptions): Tensor<D> {
  const op = "pad", view = viewOf(op, t), pairs = checkWidths(widths, view.shape.length);
  const { mode = "constant", value } = checkOptions(op, options, ["mode", "value"]);
  const shape = pairs.map(([before, after], axis) => before + view.shape[axis] + after);
  checkLimits(op, shape);
  if (mode === "constant") {
    const constant = value === undefined ? 0 : value, whole = rowMajor(shape);
    if (!isScalar(constant)) {
      throw typeError(op, `the value must be a number, bigint or boolean, not ${show(value)}`);
    }
    const inner = pairs.map(([start], axis) => ({ start, stop: start + view.shape[axis] }));
    const borders = inner.flatMap((
      { start, stop },
      axis,
    ) => [along(axis, { stop: start }), along(axis, { start: stop })]);
    const places = [inner, ...borders].map((specs) => sliceLayout(op, whole, specs));
    return assemble(op, [t, ...borders.map(() => constant)], places, shape, view.dtype);
  }
  const sourceOf = SOURCES.get(mode);
  if (!sourceOf) {
    throw rangeError(
      op,
      `${show(mode)} is not a mode; the modes are constant, ${[...SOURCES.keys()].join(", ")}`,
    );
  }
  if (value !== undefined) throw typeError(op, `mode ${show(mode)} takes no value`);
  return composite(op, () =>
    view.shape.reduce((padded, length, axis) => {
      if (shape[axis] === length) return padded;
      if (length === 0) throw rangeError(op, `axis ${axis} is empty, so only a constant can pad it`);
      const places = sub(iota(op, view.storage.backend, shape[axis]), pairs[axis][0]);
      return take(padded, sourceOf(places, length), axis);
    }, share<D>(view)));
}

/** Options of `diff`. */
export interface DiffOptions<D extends DType = DType> {
  /** The last by default. */
  readonly axis?: number;
  /** How often to take differences, 1 by default. With 0 the result is the tensor alone. */
  readonly n?: number;
  /** Put before the tensor along the axis first. A scalar fills one slice, and must fit the tensor's dtype. */
  readonly prepend?: Tensor<D> | Scalar;
  /** Put after the tensor in the same way. */
  readonly append?: Tensor<D> | Scalar;
}

/**
 * Each element less the one before it along an axis. Integers wrap, and bools give whether the two differ.
 *
 * ```ts
 * await diff(tensor([1, 4, 9])).toArray(); // [3, 5]
 * ```
 */
export function diff<D extends DType>(t: Tensor<D>, options?: DiffOptions<NoInfer<D>>): Tensor<D>;
/**
 * The same with ends of other dtypes, which promote with the tensor as in `concat`.
 *
 * ```ts
 * await diff(tensor([1n, 4n]), { prepend: tensor([0.5]) }).toArray(); // [0.5, 3]
 * ```
 */
export function diff(t: Tensor, options: DiffOptions): Tensor;
export function diff(t: Tensor, options?: DiffOptions): Tensor {
  const op = "diff", view = viewOf(op, t), { shape } = view;
  const { axis: asked = -1, n = 1, prepend, append } = checkOptions(op, options, [
    "axis",
    "n",
    "prepend",
    "append",
  ]);
  const axis = checkAxis(op, asked, shape.length), rounds = checkCount(op, "n", n);
  const dtype = promoteInputs(op, [t, prepend, append].filter(isTensor).map((part) => viewOf(op, part)));
  const extension = (end: unknown): Tensor[] => {
    if (end === undefined) return [];
    if (isTensor(end) && end.ndim === shape.length) return [astype(end, dtype)];
    if (isTensor(end) && end.ndim > 0) {
      throw rangeError(op, `shapes ${show(end.shape)} and ${show(shape)} may differ only along axis ${axis}`);
    }
    const one = shape.with(axis, 1), nothing = slice(t, ":0");
    // The empty part only names the device.
    return [assemble(op, [end as TensorLike, nothing], [rowMajor(one), rowMajor(nothing.shape)], one, dtype)];
  };
  try {
    return scope(() => {
      const parts = [...extension(prepend), t, ...extension(append)];
      if (rounds === 0) return share(view);
      let values: Tensor = parts.length > 1 ? concat(parts, axis) : share(view);
      const result = values.shape.with(axis, Math.max(0, values.shape[axis] - rounds));
      if (sizeOf(result) === 0) return astype(relaid(view, rowMajor(result)), dtype);
      for (let round = 0; round < rounds; round++) {
        const later = slice(values, ...along(axis, "1:")), earlier = slice(values, ...along(axis, ":-1"));
        const spent = [values, later, earlier];
        values = dtype === "bool" ? ne(later, earlier) : sub(later, earlier);
        for (const old of spent) old.dispose();
      }
      return values;
    });
  } catch (error) {
    throw blame(op, error);
  }
}

/** These ops as methods. */
export interface ShiftMethods {
  /** This tensor moved along an axis; what leaves at one end comes back at the other. */
  roll<D extends DType>(this: Tensor<D>, shift: number | readonly number[], options?: AxesOption): Tensor<D>;
  /** This tensor with a border. */
  pad<D extends DType>(this: Tensor<D>, widths: PadWidths, options?: PadOptions): Tensor<D>;
  /** Each element less the one before it along an axis, the last by default. */
  diff<D extends DType>(this: Tensor<D>, options?: DiffOptions<NoInfer<D>>): Tensor<D>;
  /** The same with ends of other dtypes, which promote with this tensor. */
  diff(options: DiffOptions): Tensor;
}
