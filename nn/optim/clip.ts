import { type FloatDType, workingDType } from "../../dispatch/dtype.ts";
import { composite } from "../../ops/core/composite.ts";
import { defineOp } from "../../ops/core/define_op.ts";
import type { Tensor } from "../../ops/core/tensor.ts";
import { zeros } from "../../ops/create/filled.ts";
import { div } from "../../ops/elementwise/arithmetic.ts";
import { mapTensors, showPath } from "../../transforms/walk.ts";
import { checkFinite, floatDTypeOf } from "../arguments.ts";
import { computeIn, flushing } from "../precision.ts";

function globalNorm(grads: unknown): Tensor {
  const totals: Tensor[] = [];
  mapTensors([grads], ([grad], path) => {
    const dtype = workingDType(floatDTypeOf({ [`the gradient ${showPath(path)}`]: grad }));
    totals.push(flushing(() => grad.astype(dtype).square()).sum());
  });
  return totals.length > 0 ? flushing(() => totals.reduce((a, b) => a.add(b))).sqrt() : zeros([]);
}

/**
 * Scales a tree down to a norm of at most `maxNorm`, as PyTorch's `clip_grad_norm_` does. It also gives the norm before.
 *
 * ```ts
 * const [clipped, before] = optim.clipByGlobalNorm({ a: tensor(300), b: tensor(400) }, 125);
 * [await clipped.a.item(), await before.item()]; // [75, 500]
 * ```
 */
export const clipByGlobalNorm: <G>(grads: G, maxNorm: number) => [G, Tensor<FloatDType>] = defineOp<
  (grads: unknown, maxNorm: number) => unknown
>("optim.clipByGlobalNorm", (grads, maxNorm) => {
  if (maxNorm !== Infinity) checkFinite("maxNorm", maxNorm, 0);
  return composite(() => {
    const norm = globalNorm(grads), scale = div(maxNorm, norm.add(1e-6)).minimum(1);
    const scaled = (grad: Tensor): Tensor =>
      computeIn(grad.dtype as FloatDType, (wide) => flushing(() => wide(grad).mul(wide(scale))));
    return [mapTensors([grads], ([grad]) => scaled(grad)), norm];
  });
}) as typeof clipByGlobalNorm;
