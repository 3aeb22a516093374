// Python's basic indexing, as a change of layout.
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits, type Layout, MAX_RANK } from "../../dispatch/layout.ts";
import { checkInteger, checkOptions, isPlainObject } from "../core/arguments.ts";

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

const RANGE_KEYS = ["start", "stop", "step"] as const;

function parseRange(op: string, spec: unknown): (number | undefined)[] {
  if (typeof spec === "string") {
    const parts = spec.split(":", 4).map((part) => part.trim());
    if (parts.length < 2 || parts.length > 3 || !parts.every((part) => /^([+-]?\d+)?$/.test(part))) {
      throw rangeError(op, `${show(spec)} is not of the form "start:stop:step"`);
    }
    return parts.map((part) => part === "" ? undefined : Number(part) + 0);
  }
  if (!isPlainObject(spec)) {
    throw typeError(op, `a spec is an integer, a string, a range or null, not ${show(spec)}`);
  }
  const range = checkOptions(op, spec, RANGE_KEYS);
  return RANGE_KEYS.map((key) => {
    const value = range[key];
    return value === undefined || value === null ? undefined : checkInteger(op, key, value);
  });
}

function resolveRange(
  op: string,
  spec: unknown,
  length: number,
): { start: number; count: number; step: number } {
  const [from, to, asked = 1] = parseRange(op, spec);
  if (asked === 0) throw rangeError(op, "a step cannot be zero");
  // Any longer step takes the same one element.
  const step = Math.sign(asked) * Math.min(Math.abs(asked), length + 1);
  const [low, high] = step > 0 ? [0, length] : [-1, length - 1];
  const clamp = (index: number): number => Math.min(Math.max(index < 0 ? index + length : index, low), high);
  const start = from === undefined ? step > 0 ? low : high : clamp(from);
  const stop = to === undefined ? step > 0 ? high : low : clamp(to);
  const count = Math.max(0, Math.ceil((stop - start) / step));
  return { start: count > 0 ? start : 0, count, step: count > 1 ? step : 1 };
}

/** The part of a layout that `specs` select. */
export function sliceLayout(op: string, layout: Layout, specs: readonly unknown[]): Layout {
  const rank = layout.shape.length;
  // Each spec but "..." takes an axis or makes one.
  if (specs.length > 2 * MAX_RANK + 1) {
    throw rangeError(op, `${specs.length} specs are too many for the limit of ${MAX_RANK} axes`);
  }
  const named = Array.from(specs).filter((spec) => spec !== null && spec !== "...").length;
  if (named > rank) throw rangeError(op, `${named} indices are too many for shape ${show(layout.shape)}`);
  if (specs.indexOf("...") !== specs.lastIndexOf("...")) throw rangeError(op, `only one "..." is allowed`);
  const shape: number[] = [], strides: number[] = [];
  let offset = layout.offset, axis = 0;
  for (const spec of specs.includes("...") ? specs : [...specs, "..."]) {
    const length = layout.shape[axis], stride = layout.strides[axis];
    if (spec === null) {
      shape.push(1);
      strides.push(0);
    } else if (spec === "...") {
      shape.push(...layout.shape.slice(axis, axis + rank - named));
      strides.push(...layout.strides.slice(axis, axis += rank - named));
    } else if (typeof spec === "number") {
      const index = checkInteger(op, "an index", spec);
      if (index < -length || index >= length) {
        throw rangeError(op, `index ${index} is out of range for axis ${axis} of length ${length}`);
      }
      offset += (index < 0 ? index + length : index) * stride;
      axis++;
    } else {
      const { start, count, step } = resolveRange(op, spec, length);
      offset += start * stride;
      shape.push(count);
      strides.push(step * stride + 0);
      axis++;
    }
  }
  checkLimits(op, shape);
  return { shape, strides, offset };
}
