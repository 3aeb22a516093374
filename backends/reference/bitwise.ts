import { elementwise } from "./elementwise.ts";

/** A narrow integer arrives extended to 32 bits, so any count up to 31 shifts it as its own width would. */
function isCount(count: number): boolean {
  return count >= 0 && count < 32;
}

function isBigCount(count: bigint): boolean {
  return count >= 0n && count < 64n;
}

export const bitwise = {
  bitwiseAnd: elementwise({ int: (a, b) => a & b, bigint: (a, b) => BigInt.asIntN(64, a & b) }),
  bitwiseOr: elementwise({ int: (a, b) => a | b, bigint: (a, b) => BigInt.asIntN(64, a | b) }),
  bitwiseXor: elementwise({ int: (a, b) => a ^ b, bigint: (a, b) => BigInt.asIntN(64, a ^ b) }),
  bitwiseNot: elementwise({
    bool: (a) => a === 0,
    int: (a) => ~a,
    bigint: (a) => BigInt.asIntN(64, -1n - a),
  }),
  leftShift: elementwise({
    int: (a, b) => isCount(b) ? a << b : 0,
    bigint: (a, b) => isBigCount(b) ? BigInt.asIntN(64, a << b) : 0n,
  }),
  rightShift: elementwise({
    int: (a, b) => a >> (isCount(b) ? b : 31),
    uint32: (a, b) => isCount(b) ? a >>> b : 0,
    bigint: (a, b) => a >> (isBigCount(b) ? b : 64n),
  }),
};
