// Python's basic indexing, and slices of a given length.
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import type { Cut, Shape } from "../../dispatch/layout.ts";
import { startError } from "../../dispatch/positions.ts";
import type { Span } from "../../dispatch/stubs.ts";
import { checkCount, checkInteger, checkOptions, isPlainObject } from "../core/arguments.ts";
import { checkIntegerTensor } from "../core/integer_tensor.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import type { Selection } from "./positions.ts";

/** A range along one axis, as Python's `slice`. Negative ends count from the back. */
export interface SliceRange {
  /** The first index. */
  readonly start?: number | null;
  /** The index to stop before. */
  readonly stop?: number | null;
  /** The distance between indices: not zero, and 1 by default. */
  readonly step?: number | null;
}

/** An index, `"start:stop:step"`, a range, `null` for a new axis, or `"..."` for all the axes not named. */
export type SliceSpec = number | string | SliceRange | null;

/**
 * A spec for so many neighbours along one axis. They must all exist: nothing is clamped, or counts from the back.
 *
 * ```ts
 * const start = tensor(1, { dtype: "int32" });
 * await tensor([1, 2, 3, 4]).slice({ start, length: 2 }).toArray(); // [2, 3]
 * ```
 */
export interface SliceWindow {
  /** The first index: a number, or a 0-d integer tensor. */
  readonly start: number | Tensor;
  /** How many elements. */
  readonly length: number;
}

const RANGE_KEYS = ["start", "stop", "step"] as const;
const RANGE_TEXT = /^\s*(?:([+-]?\d+)\s*)?:\s*(?:([+-]?\d+)\s*)?(?::\s*(?:([+-]?\d+)\s*)?)?$/;

function parseRange(spec: unknown): (number | undefined)[] {
  if (typeof spec === "string") {
    const parts = RANGE_TEXT.exec(spec);
    if (!parts) throw rangeError(`${show(spec)} is not of the form "start:stop:step"`);
    return [parts[1], parts[2], parts[3]].map((part) => part === undefined ? undefined : Number(part) + 0);
  }
  if (!isPlainObject(spec)) {
    throw typeError(`a spec is an integer, a string, a range, an integer tensor or null, not ${show(spec)}`);
  }
  const range = checkOptions(spec, RANGE_KEYS);
  return RANGE_KEYS.map((key) => {
    const value = range[key];
    if (isTensor(value)) {
      throw typeError(`a range's ${key} must be a number; only { start, length } takes a tensor`);
    }
    return value === undefined || value === null ? undefined : checkInteger(key, value);
  });
}

function resolveRange(spec: unknown, length: number): { start: number; count: number; step: number } {
  if (spec === ":") return { start: 0, count: length, step: 1 };
  const [from, to, asked = 1] = parseRange(spec);
  if (asked === 0) throw rangeError("a step cannot be zero");
  // Any longer step takes the same one element.
  const step = Math.sign(asked) * Math.min(Math.abs(asked), length + 1);
  const [low, high] = step > 0 ? [0, length] : [-1, length - 1];
  const clamp = (index: number): number => Math.min(Math.max(index < 0 ? index + length : index, low), high);
  const start = from === undefined ? step > 0 ? low : high : clamp(from);
  const stop = to === undefined ? step > 0 ? high : low : clamp(to);
  const count = Math.max(0, Math.ceil((stop - start) / step));
  return { start: count > 0 ? start : 0, count, step: count > 1 ? step : 1 };
}

/** A start that is a tensor is left for the kernel to check. */
function resolveWindow(spec: object, axis: number, axisLength: number): SliceWindow {
  const given = checkOptions(spec, ["start", "length"]), length = checkCount("length", given.length);
  const start = isTensor(given.start)
    ? checkIntegerTensor("start", given.start)
    : checkInteger("start", given.start);
  const last = axisLength - length;
  if (last < 0) {
    throw rangeError(`a slice of length ${length} does not fit axis ${axis} of length ${axisLength}`);
  }
  if (typeof start === "number" && (start < 0 || start > last)) throw startError([last], start);
  return { start, length };
}

/** What `specs` select of each axis of `shape`. The cuts keep all of an axis whose start is a tensor. */
export function resolveSlice(shape: Shape, specs: readonly unknown[]): Selection {
  const rank = shape.length;
  let named = 0;
  for (const spec of specs) if (spec !== null && spec !== "...") named++;
  if (named > rank) throw rangeError(`${named} indices are too many for shape ${show(shape)}`);
  if (specs.indexOf("...") !== specs.lastIndexOf("...")) throw rangeError(`only one "..." is allowed`);
  const cuts: Cut[] = [], spans: Span[] = [], starts: Tensor[] = [];
  let axis = 0;
  for (const spec of specs.includes("...") ? specs : [...specs, "..."]) {
    const length = shape[axis];
    if (spec === null) cuts.push(null);
    else if (spec === "...") {
      for (let left = rank - named; left > 0; left--) cuts.push({ start: 0, count: shape[axis++], step: 1 });
    } else if (typeof spec === "number") {
      const index = checkInteger("an index", spec);
      if (index < -length || index >= length) {
        throw rangeError(`index ${index} is out of range for axis ${axis} of length ${length}`);
      }
      cuts.push(index < 0 ? index + length : index);
      axis++;
    } else if (isPlainObject(spec) && "length" in spec) {
      const { start, length: count } = resolveWindow(spec, axis++, length);
      if (typeof start === "number") cuts.push({ start: count > 0 ? start : 0, count, step: 1 });
      else {
        spans.push({ axis: cuts.filter((cut) => typeof cut !== "number").length, length: count });
        starts.push(start);
        cuts.push({ start: 0, count: length, step: 1 });
      }
    } else {
      cuts.push(resolveRange(spec, length));
      axis++;
    }
  }
  return { cuts, spans, starts };
}

/** The specs that take `spec` along one axis, and all of the others. */
export function along(axis: number, spec: SliceSpec): SliceSpec[] {
  return [...Array<string>(axis).fill(":"), spec];
}
