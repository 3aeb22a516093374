// Floor division and the two remainders. The quotient of two 32-bit integers never rounds across a whole number.
import { elementwise } from "./elementwise.ts";

/** `a % b`, which V8 works out a bit at a time. A short quotient allows an exact subtraction instead. */
function floatFmod(a: number, b: number): number {
  const size = Math.abs(a), divisor = Math.abs(b), quotient = Math.floor(size / divisor);
  // Each half of the divisor has at most 26 bits, so its product with the quotient is exact.
  const spread = divisor * (2 ** 27 + 1), upper = spread - (spread - divisor), lower = divisor - upper;
  const rest = size - quotient * upper - quotient * lower;
  // The rest is negative if the quotient was rounded up to a whole number, and NaN for special operands.
  if (!(quotient < 2 ** 26 && rest >= 0)) return a % b;
  return rest === 0 ? a * 0 : rest * (1 - 2 * +(a < 0));
}

/** 1 where a remainder must move to the divisor's side of zero. Signs are too random for a branch. */
function crosses(rest: number, b: number): number {
  return +(rest !== 0) & (+(rest < 0) ^ +(b < 0));
}

function floatRemainder(a: number, b: number): number {
  const rest = floatFmod(a, b);
  if (rest === 0) return b < 0 ? -0 : 0;
  return crosses(rest, b) ? rest + b : rest;
}

/** Python's float `//`, with each step rounded by `round`. */
function floatFloorDivide(a: number, b: number, round: (value: number) => number): number {
  if (b === 0) return a / b;
  const rest = floatFmod(a, b), quotient = round(round(round(a - rest) / b) - crosses(rest, b));
  if (quotient === 0) return a / b * 0;
  const floor = Math.floor(quotient);
  return quotient - floor > 0.5 ? floor + 1 : floor;
}

// These define the 64-bit ops. The kernels leave only rare operands to them: see words.ts.
const anyFmod = (a: bigint, b: bigint): bigint => b === 0n ? 0n : a % b;

function anyRemainder(a: bigint, b: bigint): bigint {
  const rest = anyFmod(a, b);
  return rest !== 0n && rest < 0n !== b < 0n ? rest + b : rest;
}

const anyFloorDivide = (a: bigint, b: bigint): bigint => b === 0n ? 0n : (a - anyRemainder(a, b)) / b;

type OverWords<T> = (a: bigint, b: bigint, aHigh: number, aLow: number, bHigh: number, bLow: number) => T;

/** The divisor is zero, or an operand is near the least int64. */
const isRareSigned: OverWords<boolean> = (_a, _b, aHigh, _aLow, bHigh, bLow) =>
  aHigh === -(2 ** 31) || bHigh === -(2 ** 31) || (bHigh | bLow) === 0;

/** The divisor is zero or at least 2^62. */
const isRareUnsigned: OverWords<boolean> = (_a, _b, _aHigh, _aLow, bHigh, bLow) =>
  bHigh >= 2 ** 30 || (bHigh | bLow) === 0;

function guarded(
  test: OverWords<boolean>,
  compute: OverWords<bigint>,
  usual: OverWords<bigint>,
): OverWords<bigint> {
  return Object.assign(usual, { rare: { test, compute } });
}

/** Half of a uint64 is below 2^63. Twice its quotient is the whole one's, or 1 less. */
function evenQuotient(aHigh: number, aLow: number, b: bigint): bigint {
  const half = BigInt.asIntN(64, BigInt(aHigh) * 0x80000000n + BigInt(aLow >>> 1));
  return BigInt.asIntN(64, half / b * 2n);
}

const unsignedRemainder = guarded(isRareUnsigned, anyFmod, (a, b, aHigh, aLow) => {
  const rest = BigInt.asIntN(64, a - evenQuotient(aHigh, aLow, b) * b);
  return BigInt.asIntN(64, rest - b * BigInt(+(rest >= b)));
});

export const divisions = {
  floorDivide: elementwise({
    int: (a, b) => b === 0 ? 0 : Math.floor(a / b),
    int64: guarded(isRareSigned, anyFloorDivide, (a, b, aHigh, _aLow, bHigh) => {
      const quotient = a / b, roundedUp = (aHigh ^ bHigh) >>> 31 & +(quotient * b !== a);
      return BigInt.asIntN(64, quotient - BigInt(roundedUp));
    }),
    uint64: guarded(isRareUnsigned, anyFloorDivide, (a, b, aHigh, aLow) => {
      const quotient = evenQuotient(aHigh, aLow, b), rest = BigInt.asIntN(64, a - quotient * b);
      return BigInt.asIntN(64, quotient + BigInt(+(rest >= b)));
    }),
    float: (a, b) => floatFloorDivide(a, b, Math.fround),
    float64: (a, b) => floatFloorDivide(a, b, Number),
  }),
  remainder: elementwise({
    int: (a, b) => b === 0 ? 0 : a - Math.floor(a / b) * b,
    int64: guarded(isRareSigned, anyRemainder, (a, b, aHigh, _aLow, bHigh) => {
      const rest = a % b, crossed = (aHigh ^ bHigh) >>> 31 & +(rest !== 0n);
      return BigInt.asIntN(64, rest + b * BigInt(crossed));
    }),
    uint64: unsignedRemainder,
    float: floatRemainder,
  }),
  fmod: elementwise({
    int: (a, b) => b === 0 ? 0 : a % b,
    int64: guarded(isRareSigned, anyFmod, (a, b) => a % b),
    uint64: unsignedRemainder,
    float: floatFmod,
  }),
};
