// Removes the primitives that a GPU lacks or gets wrong for some operands, for work on their bits. It sees the
// 16-bit floats before they are widened.
import { isFloat } from "../../../dispatch/dtype.ts";
import type { Primitive } from "../../../compiler/ir/primitives.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import { areOrdered, formatOf, fromBits, toBits, widened } from "../../../compiler/numerics/format.ts";
import { divideIntegers } from "../../../compiler/numerics/integer_division.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";
import {
  floatFloorDivide,
  floatFmod,
  floatRemainder,
  floatRemainderAnyRounding,
} from "../numerics/float_division.ts";
import { toWhole } from "../numerics/whole_numbers.ts";

type Expansion = (x: Value, y: Value) => Value;

/** Compares bits, so that subnormals and the two zeros keep their order. */
function floatExtreme(largest: boolean, x: Value, y: Value): Value {
  const { sign, nan } = formatOf(x.type), a = toBits(x), b = toBits(y);
  // Bits are ordered as their floats are, or just the other way round once either has a sign.
  const high = a.max(b), low = a.min(b), reversed = high.ge(sign);
  const chosen = largest ? reversed.select(low, high) : reversed.select(high, low);
  return fromBits(x.type, areOrdered(x, y).select(chosen, nan));
}

const ON_FLOATS: Partial<Record<Primitive, Expansion>> = {
  floorDivide: widened(floatFloorDivide),
  remainder: widened(floatRemainder),
  fmod: widened(floatFmod),
  floor: (x) => toWhole("floor", x),
  ceil: (x) => toWhole("ceil", x),
  trunc: (x) => toWhole("trunc", x),
  round: (x) => toWhole("round", x),
  min: (x, y) => floatExtreme(false, x, y),
  max: (x, y) => floatExtreme(true, x, y),
};

/** NVIDIA's signed `%` is wrong for negative operands, and WGSL's `x / 0` is `x`. */
const ON_INTEGERS: Partial<Record<Primitive, Expansion>> = {
  floorDivide: (x, y) => divideIntegers("floorDivide", x, y),
  remainder: (x, y) => divideIntegers("remainder", x, y),
  fmod: (x, y) => divideIntegers("fmod", x, y),
};

function createPass(onFloats: typeof ON_FLOATS): Pass {
  return definePass({
    node: (node, [x, y]) =>
      node.kind === "primitive" ? (isFloat(x.type) ? onFloats : ON_INTEGERS)[node.op]?.(x, y) : undefined,
  });
}

export const expandOnBits: Pass = createPass(ON_FLOATS);

/** For hardware that does not round to nearest even. */
export const expandOnBitsAnyRounding: Pass = createPass({
  ...ON_FLOATS,
  remainder: widened(floatRemainderAnyRounding),
});
