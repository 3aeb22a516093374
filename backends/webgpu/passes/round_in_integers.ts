// For a device whose float32 arithmetic does not round to nearest even, which WGSL allows. Whatever counts on that
// rounding becomes soft float. Estimates, matrix products and `"fast"` arithmetic stay with the hardware.
import { isInteger } from "../../../dispatch/dtype.ts";
import { bitsOfType, type Primitive } from "../../../compiler/ir/primitives.ts";
import { primitive, type Value } from "../../../compiler/ir/value.ts";
import { integerToFloatBits } from "../../../compiler/numerics/convert.ts";
import { fromBits, negate } from "../../../compiler/numerics/format.ts";
import { softAdd, softDiv, softMul } from "../../../compiler/numerics/soft_float.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";
import { soft } from "../numerics/exact_float32.ts";

type Operations = Partial<Record<Primitive, (x: Value, y: Value) => Value>>;

const EXACT: Operations = {
  add: (x, y) => soft(softAdd, x, y),
  sub: (x, y) => soft(softAdd, x, negate(y)),
  mul: (x, y) => soft(softMul, x, y),
  div: (x, y) => soft(softDiv, x, y),
};

/** A step counts on its rounding where its result is pinned, or both of its operands are. */
const PINNED: Operations = { fastAdd: EXACT.add, fastSub: EXACT.sub, fastMul: EXACT.mul };

const pins = new WeakSet<Value>();
/** For a result of the hardware, how to compute it again should it be pinned. */
const twins = new WeakMap<Value, () => Value>();

export const roundInIntegers: Pass = definePass({
  node(node, args) {
    if (node.kind !== "primitive" || node.result.type !== "float32") return undefined;
    const { op } = node, [x, y] = args, step = PINNED[op];
    if (op === "cast" && isInteger(x.type) && bitsOfType(x.type) === 32) {
      return fromBits("float32", integerToFloatBits("float32", x));
    }
    if (op === "pin") {
      const pinned = (twins.get(x)?.() ?? x).pin();
      pins.add(pinned);
      return pinned;
    }
    if (!step) return EXACT[op]?.(x, y);
    if (pins.has(x) && pins.has(y)) return step(x, y);
    const result = primitive(op, args, "float32");
    twins.set(result, () => step(x, y));
    return result;
  },
});
