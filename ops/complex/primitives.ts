// The primitives between complex tensors and real ones.
import { type DType, partDType } from "../../dispatch/dtype.ts";
import { checkLimits, type Layout, rowMajor, sizeOf } from "../../dispatch/layout.ts";
import { complexDType } from "../../dispatch/promotion.ts";
import { pairsLayout, partLayout } from "../../dispatch/view.ts";
import { commonBackend } from "../core/operands.ts";
import type { CompositePrimitive, ViewPrimitive } from "../core/primitive.ts";
import { interleave } from "./interleave.ts";

function checkedPairs(input: Layout): Layout {
  const pairs = pairsLayout(input);
  checkLimits(pairs.shape);
  return pairs;
}

/** The parts of each element, on a further last axis. */
export const TO_PAIRS: ViewPrimitive<undefined> = {
  kind: "view",
  layouts: (input) => [checkedPairs(input)],
  dtype: partDType,
};

/** The reverse, for float32 or float64. Pairs that do not lie as complex elements would are copied first. */
export const FROM_PAIRS: ViewPrimitive<undefined> = {
  kind: "view",
  layouts({ shape: given, strides: steps, offset }) {
    const shape = given.slice(0, -1), strides = shape.map((length, axis) => length > 1 ? steps[axis] / 2 : 0);
    if (sizeOf(shape) === 0) return [rowMajor(shape)];
    const fits = steps.at(-1) === 1 && offset % 2 === 0 && strides.every(Number.isInteger);
    return fits ? [{ shape, strides, offset: offset / 2 }] : undefined;
  },
  dtype: complexDType,
};

/** The real parts (0) or the imaginary ones (1). */
export const PART: ViewPrimitive<{ index: number }> = {
  kind: "view",
  layouts: (input, { index }) => [partLayout(input, index)],
  dtype: partDType,
};

/** Its two real inputs broadcast, and become the parts of `dtype`. */
export const COMPLEX: CompositePrimitive<{ dtype: DType }> = {
  kind: "composite",
  run: (parts, { dtype }) => [interleave(parts, dtype, commonBackend(parts))],
};
