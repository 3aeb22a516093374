// Powers and roots. A root's operands are first scaled to near 1, where nothing overflows or underflows.
import { exponentOf, scale } from "./scaling.ts";
import { exactProduct, ONE, over, plus, root, wide } from "./wide.ts";

/** By repeated squaring. It wraps at 32 bits, and the store wraps it further. */
export function integerPower(base: number, exponent: number): number {
  if (exponent < 0) return Math.abs(base) !== 1 ? 0 : exponent & 1 ? base : 1;
  let result = 1;
  for (let rest = exponent, square = base; rest !== 0; rest >>>= 1, square = Math.imul(square, square)) {
    if (rest & 1) result = Math.imul(result, square);
  }
  return result;
}

export function bigintPower(base: bigint, exponent: bigint): bigint {
  if (exponent < 0n) return base !== 1n && base !== -1n ? 0n : exponent & 1n ? base : 1n;
  let result = 1n;
  for (let rest = exponent, square = base; rest !== 0n; rest >>= 1n) {
    if (rest & 1n) result = BigInt.asIntN(64, result * square);
    square = BigInt.asIntN(64, square * square);
  }
  return result;
}

/** JavaScript gives NaN for 1 to the power of NaN and for ±1 to an infinite one. C gives 1. */
export function floatPower(a: number, b: number): number {
  return a === 1 || a === -1 && Math.abs(b) === Infinity ? 1 : Math.pow(a, b);
}

/** Right for any operands whose squares a float64 holds. An infinity prevails over NaN. */
export function plainHypot(a: number, b: number): number {
  return Math.abs(a) === Infinity || Math.abs(b) === Infinity ? Infinity : Math.sqrt(a * a + b * b);
}

export function hypot(a: number, b: number): number {
  const larger = Math.max(Math.abs(a), Math.abs(b));
  if (!(larger > 0 && larger < Infinity)) return plainHypot(a, b);
  const exponent = exponentOf(larger), x = scale(a, -exponent), y = scale(b, -exponent);
  return scale(root(plus(exactProduct(x, x), exactProduct(y, y))).high, exponent);
}

export function rsqrt(x: number): number {
  if (!(x > 0 && x < Infinity)) return 1 / Math.sqrt(x);
  const half = exponentOf(x) >> 1;
  return scale(over(ONE, root(wide(scale(x, -2 * half)))).high, -half);
}
