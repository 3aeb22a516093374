// Stores two real tensors as the parts of a complex one.
import type { Backend } from "../../dispatch/backend.ts";
import { type DType, partDType } from "../../dispatch/dtype.ts";
import { broadcastShapes, checkLimits, rowMajor } from "../../dispatch/layout.ts";
import { complexDType } from "../../dispatch/promotion.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { pairsLayout, partLayout, type View } from "../../dispatch/view.ts";
import { apply } from "../core/apply.ts";
import { composite } from "../core/composite.ts";
import { FILL } from "../core/kernel_primitives.ts";
import { kernelPrimitive } from "../core/primitive.ts";
import type { Tensor } from "../core/tensor.ts";

const INTERLEAVE = kernelPrimitive(stubs.interleave, ([{ dtype, shape }]: View[]) => {
  const whole = rowMajor(shape), pairs = pairsLayout(whole);
  checkLimits(pairs.shape);
  return {
    outputs: [{ dtype, shape: pairs.shape }],
    attributes: { places: [0, 1].map((part) => partLayout(whole, part)) },
    layouts: [whole],
    dtype: complexDType(dtype),
  };
});

/** The parts broadcast, and are in no transform. The copies that the stub asks for are fused away. */
export function interleave(parts: readonly Tensor[], dtype: DType, backend: Backend): Tensor {
  const spec = { backend, dtype: partDType(dtype), shape: broadcastShapes(parts[0].shape, parts[1].shape) };
  return composite(() => apply(INTERLEAVE, parts.map((part) => apply(FILL, [part], spec)[0]), undefined)[0]);
}
