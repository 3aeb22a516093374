// Checks of the arguments that many ops share. Each returns a value that is safe to keep.
import { asDType, type DType, DTYPES, isAnyDType, isComplex } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits, MAX_RANK, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { isComplexScalar } from "../../dispatch/scalar.ts";

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** The options object, which may be absent and may hold only `known` keys. */
export function checkOptions<Key extends string>(
  options: unknown,
  known: readonly Key[],
): Partial<Record<Key, unknown>> {
  if (options === undefined) return {};
  if (!isPlainObject(options)) {
    throw typeError(`the options must be a plain object, not ${show(options)}`);
  }
  for (const key in options) {
    if (known.includes(key as Key)) continue;
    const choices = known.length ? `the options are ${known.join(", ")}` : "it takes none";
    throw typeError(`unknown option ${show(key)}; ${choices}`);
  }
  return options as Partial<Record<Key, unknown>>;
}

/** Refuses an argument beyond an op's last. Empty options pass. */
export function checkNoSurplus(extra: unknown): void {
  if (extra === undefined) return;
  if (!isPlainObject(extra)) throw typeError(`it takes no further argument, but got ${show(extra)}`);
  checkOptions(extra, []);
}

export function complexError(dtype: string): TypeError {
  return typeError(`it is not defined for ${dtype}; take a real tensor with real, imag, abs or angle`);
}

/** For the ops that have no meaning for complex numbers. */
export function refuseComplex(...operands: readonly unknown[]): void {
  for (const operand of operands) {
    const { dtype } = Object(operand) as { dtype?: string };
    if (dtype && isComplex(dtype)) throw complexError(dtype);
    if (isComplexScalar(operand)) throw complexError("complex numbers");
  }
}

export function checkAnyDType(dtype: unknown): DType {
  if (isAnyDType(dtype)) return asDType(dtype);
  throw typeError(`${show(dtype)} is not a dtype; the dtypes are ${Object.keys(DTYPES).join(", ")}`);
}

/** A real dtype. */
export function checkDType(given: unknown): DType {
  const dtype = checkAnyDType(given);
  if (isComplex(dtype)) throw typeError(`it is not defined for ${dtype}; name a real dtype`);
  return dtype;
}

export function checkFlag(name: string, value: unknown, { fallback = false } = {}): boolean {
  if (value === undefined) return fallback;
  if (typeof value !== "boolean") throw typeError(`${name} must be true or false, not ${show(value)}`);
  return value;
}

/** One of `choices`, of which the first is the default. */
export function checkChoice<const Choice extends string>(
  name: string,
  value: unknown,
  choices: readonly Choice[],
): Choice {
  if (value === undefined) return choices[0];
  if (choices.includes(value as Choice)) return value as Choice;
  throw typeError(
    `${name} must be one of ${choices.map((choice) => show(choice)).join(", ")}, not ${show(value)}`,
  );
}

/** The `copy` option: true always copies, false never does, and without it an op copies only if it must. */
export function checkCopy(value: unknown): boolean | undefined {
  return value === undefined ? undefined : checkFlag("copy", value);
}

export function checkNumber(name: string, value: unknown): number {
  if (typeof value !== "number") throw typeError(`${name} must be a number, not ${show(value)}`);
  return value;
}

/** What a statistic takes off its count. */
export function checkCorrection(value: unknown): number {
  const correction = checkNumber("correction", value);
  if (!Number.isFinite(correction)) throw rangeError(`correction must be finite, not ${correction}`);
  return correction;
}

export function checkInteger(name: string, value: unknown): number {
  const number = checkNumber(name, value);
  if (!Number.isInteger(number)) throw rangeError(`${name} must be a whole number, not ${number}`);
  return number + 0;
}

/** A list with at most one whole number for each possible axis. */
export function checkIntegers(name: string, list: unknown): number[] {
  if (!Array.isArray(list)) throw typeError(`${name} must be an array of numbers, not ${show(list)}`);
  if (list.length > MAX_RANK) {
    throw rangeError(`${list.length} axes are more than the limit of ${MAX_RANK}`);
  }
  const integers: number[] = [], each = `each entry of ${name}`;
  for (let i = 0; i < list.length; i++) integers.push(checkInteger(each, list[i]));
  return integers;
}

export function checkShape(value: unknown): Shape {
  const shape = checkIntegers("the shape", value);
  if (shape.some((length) => length < 0)) throw rangeError(`shape ${show(shape)} has a negative length`);
  checkLimits(shape);
  return shape;
}

/** A shape for exactly `size` elements, in which one length may be -1 and is then worked out. */
export function checkShapeOfSize(value: unknown, size: number): Shape {
  const asked = checkIntegers("the shape", value);
  const open = asked.indexOf(-1);
  if (open !== asked.lastIndexOf(-1)) throw rangeError(`shape ${show(asked)} has more than one -1`);
  const known = checkShape(open < 0 ? asked : asked.with(open, 1));
  const shape = open < 0 ? known : known.with(open, size / sizeOf(known));
  if (!shape.every(Number.isInteger) || sizeOf(shape) !== size) {
    throw rangeError(`${size} elements do not fill shape ${show(asked)}`);
  }
  return shape;
}

/** An axis counted from the front. A negative one counts from the back. */
export function checkAxis(value: unknown, rank: number): number {
  const axis = checkInteger("the axis", value);
  if (axis < -rank || axis >= rank) throw rangeError(`axis ${axis} is out of range for ${rank} axes`);
  return axis < 0 ? axis + rank : axis;
}

/** One axis or a list of different ones, in the order given. */
export function checkAxes(value: unknown, rank: number): number[] {
  const given = Array.isArray(value) ? checkIntegers("the axes", value) : [value];
  const axes = given.map((axis) => checkAxis(axis, rank));
  if (new Set(axes).size !== axes.length) throw rangeError(`axes ${show(value)} name an axis twice`);
  return axes;
}

/** A whole number that is not negative. */
export function checkCount(name: string, value: unknown): number {
  const count = checkInteger(name, value);
  if (count < 0) throw rangeError(`${name} cannot be negative, and is ${count}`);
  return count;
}

/** Options that have an `axis`, for which a bare number or list may stand. */
export function checkAxisOptions<Key extends string = never>(
  options: unknown,
  others: readonly Key[] = [],
): Partial<Record<Key | "axis", unknown>> {
  if (typeof options !== "number" && !Array.isArray(options)) {
    return checkOptions(options, ["axis", ...others]);
  }
  return { axis: options } as Partial<Record<Key | "axis", unknown>>;
}

/** The numbers of rows and columns of a matrix, or of a stack of them. */
export function checkMatrices(shape: Shape): number[] {
  if (shape.length < 2) throw rangeError(`shape ${show(shape)} has fewer than two axes`);
  return shape.slice(-2);
}
