// Roots in float64. The operands are first scaled to near 1, where nothing overflows or underflows.
import { exponentOf, scale } from "./scaling.ts";
import { exactProduct, ONE, over, plus, root, wide } from "./wide.ts";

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
