// Powers by repeated squaring. They wrap at 32 or 64 bits, and the store wraps them further.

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
