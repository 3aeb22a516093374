import { elementwise } from "./elementwise.ts";
import { WORDS } from "./words.ts";

const { choose } = WORDS;

/** True for -0, and false for any NaN. */
export function isNegative(x: number): boolean {
  return x < 0 || 1 / x < 0;
}

export const signs = {
  neg: elementwise({ int: (a) => -a, bigint: (a) => BigInt.asIntN(64, -a), float: (a) => -a }),
  abs: elementwise<[bigint]>({
    int: (a) => Math.abs(a),
    bigint: (a, high) => choose(high < 0, BigInt.asIntN(64, -a), a),
    float: (a) => Math.abs(a),
  }),
  sign: elementwise<[bigint]>({
    int: (a) => Math.sign(a),
    bigint: (_a, high, low) => BigInt(+((high | low) !== 0) - 2 * +(high < 0)),
    float: (a) => a === 0 ? 0 : Math.sign(a),
  }),
  copysign: elementwise({ float: (a, b) => isNegative(b) ? -Math.abs(a) : Math.abs(a) }),
  signbit: elementwise<[bigint]>({ int: (a) => a < 0, bigint: (_a, high) => high < 0, float: isNegative }),
};
