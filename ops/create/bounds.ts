// The bounds of `arange` and `linspace`, and arithmetic on them that rounds no bigint on the way.
import { rangeError, show, typeError } from "../../dispatch/errors.ts";

/** @internal */
export type Numeric = number | bigint;

export function checkFinite(name: string, value: unknown): Numeric {
  if (typeof value !== "number" && typeof value !== "bigint") {
    throw typeError(`${name} must be a number or a bigint, not ${show(value)}`);
  }
  if (!Number.isFinite(Number(value))) throw rangeError(`${name} must be finite, not ${show(value)}`);
  return value;
}

/** The whole part and the fraction, which has the same sign. Both are exact. */
export function partsOf(value: Numeric): [whole: bigint, fraction: number] {
  return typeof value === "bigint" ? [value, 0] : [BigInt(Math.trunc(value)), value % 1];
}

export function hasBigint(...values: Numeric[]): boolean {
  return values.some((value) => typeof value === "bigint");
}

/** `stop - start`, for which no bigint is rounded first. */
export function spanOf(start: Numeric, stop: Numeric): number {
  if (!hasBigint(start, stop)) return Number(stop) - Number(start);
  const [from, early] = partsOf(start), [to, late] = partsOf(stop);
  return Number(to - from) + (late - early);
}
