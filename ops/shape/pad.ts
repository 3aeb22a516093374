import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits, type Shape, wholeCuts } from "../../dispatch/layout.ts";
import { type Complex, isAnyScalar, type Scalar } from "../../dispatch/scalar.ts";
import { checkCount, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { alias } from "../core/ownership.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { iota } from "../create/ranges.ts";
import { remainder, sub } from "../elementwise/arithmetic.ts";
import { astype } from "../elementwise/cast.ts";
import { clip, minimum } from "../elementwise/select.ts";
import { take } from "../index/take.ts";
import type { Op } from "../types/signatures.ts";
import { assemble } from "./assemble.ts";
import { along, resolveSlice } from "./slice_specs.ts";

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
  readonly value?: Scalar | Complex;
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

/** What lies before and after `t` along an axis, as views of it. Both are narrower than it is. */
function bordersOf(t: Tensor, axis: number, mode: unknown, [before, after]: readonly number[]): Tensor[] {
  const length = t.shape[axis], skipped = Number(mode === "reflect");
  const part = (start: number, count: number): Tensor =>
    t.slice(...along(axis, { start, stop: start + count }));
  if (mode === "edge") return [part(0, 1), part(length - 1, 1)];
  if (mode === "wrap") return [part(length - before, before), part(0, after)];
  return [part(skipped, before).flip(axis), part(length - skipped - after, after).flip(axis)];
}

/** Each padded axis triples the parts. */
const MAX_VIEWED_AXES = 2;

/** Pads with views, which a fused kernel reads in place. */
function padWithViews(t: Tensor, mode: unknown, pairs: readonly number[][], shape: Shape): Tensor {
  let parts = [{ part: t, cuts: wholeCuts(shape) }];
  pairs.forEach((widths, axis) => {
    const [before, after] = widths, length = t.shape[axis];
    const spans = [[before, length], [0, before], [before + length, after]];
    parts = parts.flatMap(({ part, cuts }) =>
      [part, ...before + after > 0 ? bordersOf(part, axis, mode, widths) : []].flatMap((part, i) => {
        const [start, count] = spans[i];
        return i > 0 && count === 0 ? [] : { part, cuts: cuts.with(axis, { start, count, step: 1 }) };
      })
    );
  });
  return assemble(parts.map(({ part }) => part), { shape, places: parts.map(({ cuts }) => cuts) });
}

function checkWidths(widths: unknown, rank: number): number[][] {
  const pairs: unknown[] = Array.isArray(widths) && Array.isArray(widths[0]) ? widths : [widths];
  if (pairs.length !== 1 && pairs.length !== rank) {
    throw rangeError(`${pairs.length} pairs of widths do not suit ${rank} axes`);
  }
  const checked = Array.from(pairs, (pair) => {
    const sides: unknown[] = Array.isArray(pair) ? pair : [pair];
    if (sides.length < 1 || sides.length > 2) throw rangeError(`${show(pair)} is not [before, after]`);
    return [sides[0], sides.at(-1)].map((width) => checkCount("a width", width));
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
export const pad: Op<[widths: PadWidths, options?: PadOptions], "same"> = defineOp(
  "pad",
  (t, widths, options) => {
    const view = viewOf(t), pairs = checkWidths(widths, view.shape.length);
    const { mode = "constant", value } = checkOptions(options, ["mode", "value"]);
    const shape = pairs.map(([before, after], axis) => before + view.shape[axis] + after);
    checkLimits(shape);
    if (mode === "constant") {
      const constant = value === undefined ? 0 : value;
      if (!isAnyScalar(constant)) {
        throw typeError(`the value must be a number, bigint or boolean, not ${show(value)}`);
      }
      const inner = pairs.map(([start], axis) => ({ start, stop: start + view.shape[axis] }));
      const borders = inner.flatMap((
        { start, stop },
        axis,
      ) => [along(axis, { stop: start }), along(axis, { start: stop })]);
      const places = [inner, ...borders].map((specs) => resolveSlice(shape, specs).cuts);
      return assemble([t, ...borders.map(() => constant as Scalar)], { dtype: view.dtype, shape, places });
    }
    const sourceOf = SOURCES.get(mode);
    if (!sourceOf) {
      throw rangeError(
        `${show(mode)} is not a mode; the modes are constant, ${[...SOURCES.keys()].join(", ")}`,
      );
    }
    if (value !== undefined) throw typeError(`mode ${show(mode)} takes no value`);
    const padded = [...shape.keys()].filter((axis) => shape[axis] > view.shape[axis]);
    const areNarrow = padded.every((axis) => Math.max(...pairs[axis]) < view.shape[axis]);
    if (areNarrow && padded.length > 0 && padded.length <= MAX_VIEWED_AXES) {
      return composite(() => padWithViews(t, mode, pairs, shape));
    }
    return composite(() =>
      view.shape.reduce((grown, length, axis) => {
        if (shape[axis] === length) return grown;
        if (length === 0) throw rangeError(`axis ${axis} is empty, so only a constant can pad it`);
        const places = sub(iota(view.storage.backend, shape[axis]), pairs[axis][0]);
        return take(grown, sourceOf(places, length), axis);
      }, alias(t))
    );
  },
);
