// A float64 has more than twice the bits of a float32, so rounding its sum, product or quotient to float32
// gives the correctly rounded result.
import { elementwise } from "./elementwise.ts";

export const arithmetic = {
  add: elementwise({
    bool: (a, b) => a | b,
    int: (a, b) => a + b,
    bigint: (a, b) => BigInt.asIntN(64, a + b),
    float: (a, b) => a + b,
  }),
  sub: elementwise({
    int: (a, b) => a - b,
    bigint: (a, b) => BigInt.asIntN(64, a - b),
    float: (a, b) => a - b,
  }),
  mul: elementwise({
    int: (a, b) => Math.imul(a, b),
    bigint: (a, b) => BigInt.asIntN(64, a * b),
    float: (a, b) => a * b,
  }),
  chainRule: elementwise({ float: (cotangent, slope) => cotangent === 0 ? cotangent : cotangent * slope }),
  div: elementwise({ float: (a, b) => a / b }),
  square: elementwise({
    int: (a) => Math.imul(a, a),
    bigint: (a) => BigInt.asIntN(64, a * a),
    float: (a) => a * a,
  }),
  sqrt: elementwise({ float: (a) => Math.sqrt(a) }),
};
