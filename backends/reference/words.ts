// 64-bit integers without allocation. V8 keeps a bigint in a register in two cases: for `+ - * & | ^` inside
// `BigInt.asIntN(64, …)`, and where a comparison or division has never seen a value of 2^63 or more in size.
// After one such value that place allocates for every element, for good. So comparisons go by one bit of a
// difference, and the loops can hand over an integer's two words, by which a division keeps such values away.
import { type DType, isBigInteger } from "../../dispatch/dtype.ts";

/** The typed array through which to read a 64-bit dtype's high words. The low ones are always signed, which is faster. */
function highArrayOf(dtype: DType): string {
  return dtype === "int64" ? "Int32Array" : "Uint32Array";
}

/** Source that declares views of the words of the typed array `name`, if it holds 64-bit integers. */
export function declareWords(name: string, dtype: DType): string {
  if (!isBigInteger(dtype)) return "";
  const buffer = `${name}.buffer`;
  return `const ${name}High = new ${highArrayOf(dtype)}(${buffer}), ${name}Low = new Int32Array(${buffer});`;
}

/** Source for the high and the low word of one element of that array. */
export function readWords(name: string, dtype: DType, at: string): string[] {
  return isBigInteger(dtype) ? [`${name}High[2 * (${at}) + 1]`, `${name}Low[2 * (${at})]`] : [];
}

/** The high and the low word of each bigint among `values`. */
export function wordsOf(values: readonly unknown[]): number[] {
  return values.flatMap((x) => typeof x === "bigint" ? [Number(x >> 32n), Number(BigInt.asIntN(32, x))] : []);
}

/** Whether the top bit of 64 is set. An odd number is never -2^63, so the comparison stays fast. */
const topBit = (x: bigint): boolean => BigInt.asIntN(64, x | 1n) < 0n;

// Where the top bits of `a` and `b` agree, that of `a - b` says which is less. Where they differ, the less is
// the int64 that has it, or the uint64 that lacks it.
const int64Below = (a: bigint, b: bigint): boolean =>
  topBit(BigInt.asIntN(64, (a - b) ^ (a ^ b) & ((a - b) ^ a)));
const uint64Below = (a: bigint, b: bigint): boolean =>
  topBit(BigInt.asIntN(64, (a - b) ^ (a ^ b) & ((a - b) ^ b)));

/** A scalar function for each 64-bit dtype, made from its `a < b`. */
export function ordered<F>(make: (below: (a: bigint, b: bigint) => boolean) => F): { int64: F; uint64: F } {
  return { int64: make(int64Below), uint64: make(uint64Below) };
}

/** Only for equal integers do both differences lack the top bit. */
const differ = (a: bigint, b: bigint): boolean => topBit(BigInt.asIntN(64, (a - b) | (b - a)));

/** `a` if `condition` holds, else `b`. Where two branches meet, V8 puts a bigint on the heap. */
function choose(condition: boolean | number, a: bigint, b: bigint): bigint {
  return BigInt.asIntN(64, b ^ (a ^ b) & BigInt(-condition | 0));
}

/** The nearest float64: the product is exact, so only the sum rounds. */
function toNumber(high: number, low: number): number {
  return high * 2 ** 32 + (low >>> 0);
}

/** Take these into constants of your own module: V8 folds those, but looks an import up again for each element. */
export const WORDS = { choose, differ, toNumber };
