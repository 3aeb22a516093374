// Checks of the arguments that many ops share. Each returns a value that is safe to keep.
import { type DType, DTYPE_NAMES, isDType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits, MAX_RANK, type Shape, sizeOf } from "../../dispatch/layout.ts";

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** The options object, which may be absent and may hold only `known` keys. */
export function checkOptions<Key extends string>(
  op: string,
  options: unknown,
  known: readonly Key[],
): Partial<Record<Key, unknown>> {
  if (options === undefined) return {};
  if (!isPlainObject(options)) {
    throw typeError(op, `the options must be a plain object, not ${show(options)}`);
  }
  for (const key in options) {
    if (known.includes(key as Key)) continue;
    const choices = known.length ? `the options are ${known.join(", ")}` : "it takes none";
    throw typeError(op, `unknown option ${show(key)}; ${choices}`);
  }
  return options as Partial<Record<Key, unknown>>;
}

/** Refuses a further argument to an op that takes none. With `next`, the index and list of `map` and `reduce` pass. */
export function checkNoOptions(op: string, extra: unknown, next?: unknown): void {
  if (extra === undefined || (typeof extra === "number" && Array.isArray(next))) return;
  if (!isPlainObject(extra)) throw typeError(op, `it takes no further argument, but got ${show(extra)}`);
  checkOptions(op, extra, []);
}

export function checkDType(op: string, dtype: unknown): DType {
  if (isDType(dtype)) return dtype;
  throw typeError(op, `${show(dtype)} is not a dtype; the dtypes are ${DTYPE_NAMES.join(", ")}`);
}

export function checkFlag(op: string, name: string, value: unknown, fallback = false): boolean {
  if (value === undefined) return fallback;
  if (typeof value !== "boolean") throw typeError(op, `${name} must be true or false, not ${show(value)}`);
  return value;
}

export function checkInteger(op: string, name: string, value: unknown): number {
  if (typeof value !== "number") throw typeError(op, `${name} must be a number, not ${show(value)}`);
  if (!Number.isInteger(value)) throw rangeError(op, `${name} must be a whole number, not ${value}`);
  return value + 0;
}

/** A list with at most one whole number for each possible axis. */
export function checkIntegers(op: string, name: string, list: unknown): number[] {
  if (!Array.isArray(list)) throw typeError(op, `${name} must be an array of numbers, not ${show(list)}`);
  if (list.length > MAX_RANK) {
    throw rangeError(op, `${list.length} axes are more than the limit of ${MAX_RANK}`);
  }
  return Array.from(list, (item) => checkInteger(op, `each entry of ${name}`, item));
}

export function checkShape(op: string, value: unknown): Shape {
  const shape = checkIntegers(op, "the shape", value);
  if (shape.some((length) => length < 0)) throw rangeError(op, `shape ${show(shape)} has a negative length`);
  checkLimits(op, shape);
  return shape;
}

/** A shape for exactly `size` elements, in which one length may be -1 and is then worked out. */
export function checkShapeOfSize(op: string, value: unknown, size: number): Shape {
  const asked = checkIntegers(op, "the shape", value);
  const open = asked.indexOf(-1);
  if (open !== asked.lastIndexOf(-1)) throw rangeError(op, `shape ${show(asked)} has more than one -1`);
  const known = checkShape(op, open < 0 ? asked : asked.with(open, 1));
  const shape = open < 0 ? known : known.with(open, size / sizeOf(known));
  if (!shape.every(Number.isInteger) || sizeOf(shape) !== size) {
    throw rangeError(op, `${size} elements do not fill shape ${show(asked)}`);
  }
  return shape;
}

/** An axis counted from the front. A negative one counts from the back. */
export function checkAxis(op: string, value: unknown, rank: number): number {
  const axis = checkInteger(op, "the axis", value);
  if (axis < -rank || axis >= rank) throw rangeError(op, `axis ${axis} is out of range for ${rank} axes`);
  return axis < 0 ? axis + rank : axis;
}

/** One axis or a list of different ones, in the order given. */
export function checkAxes(op: string, value: unknown, rank: number): number[] {
  const given = Array.isArray(value) ? checkIntegers(op, "the axes", value) : [value];
  const axes = given.map((axis) => checkAxis(op, axis, rank));
  if (new Set(axes).size !== axes.length) throw rangeError(op, `axes ${show(value)} name an axis twice`);
  return axes;
}

/** A whole number that is not negative. */
export function checkCount(op: string, name: string, value: unknown): number {
  const count = checkInteger(op, name, value);
  if (count < 0) throw rangeError(op, `${name} cannot be negative, and is ${count}`);
  return count;
}

/** Options that have an `axis`, for which a bare number or list may stand. */
export function checkAxisOptions<Key extends string = never>(
  op: string,
  options: unknown,
  others: readonly Key[] = [],
): Partial<Record<Key | "axis", unknown>> {
  const isBare = typeof options === "number" || Array.isArray(options);
  return checkOptions(op, isBare ? { axis: options } : options, ["axis", ...others]);
}
