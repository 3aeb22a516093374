// The errors of a caller's mistakes. Each names the op that is running.
import { messageFor } from "./context.ts";

/** A caller passed a wrong dtype or kind of argument, mixed devices or used a disposed tensor. */
export function typeError(cause: string): TypeError {
  return new TypeError(messageFor(cause));
}

/** A caller passed a wrong shape, axis, index or value. */
export function rangeError(cause: string): RangeError {
  return new RangeError(messageFor(cause));
}

/** An index lies outside its axis. A GPU cannot tell which. */
export function indexError(length: number, index?: number | bigint): RangeError {
  const which = index === undefined ? "an index" : `index ${index}`;
  return rangeError(`${which} is out of range for an axis of length ${length}`);
}

export function singularError(): RangeError {
  return rangeError("the matrix is singular");
}

export function indefiniteError(): RangeError {
  return rangeError("the matrix is not positive definite");
}

/** An iteration has reached its bound. */
export function convergenceError(): RangeError {
  return rangeError("the iteration did not converge");
}

/** Checks an invariant of the library. No input from a user should be able to break it. */
export function assert(condition: unknown, claim: string): asserts condition {
  if (!condition) throw new Error(`Internal error in Tenon: expected ${claim}`);
}

const classNames = new WeakMap<object, string>();

/** Tells `show` what to call the instances of a class. */
export function showAs(prototype: object, name: string): void {
  classNames.set(prototype, name);
}

/** A short form of any value for an error message. It never calls the value's own `toString`. */
export function show(value: unknown, depth = 0): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (typeof value === "bigint") return BigInt.asIntN(256, value) === value ? `${value}n` : "a huge bigint";
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Promise) return "a promise (is an await missing?)";
  if (ArrayBuffer.isView(value)) return "a typed array";
  const { re, im } = value as Record<string, unknown>;
  if (typeof re === "number" && typeof im === "number") return `{ re: ${re}, im: ${im} }`;
  if (!Array.isArray(value)) return classNames.get(Object.getPrototypeOf(value)) ?? "an object";
  if (depth > 0) return "[…]";
  const items = Array.from({ length: Math.min(value.length, 12) }, (_, i) => show(value[i], 1));
  return `[${items.join(", ")}${value.length > 12 ? ", …" : ""}]`;
}
