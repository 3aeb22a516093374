import { type FloatDType, isFloat } from "../dispatch/dtype.ts";
import { show, typeError } from "../dispatch/errors.ts";
import { sameShape } from "../dispatch/layout.ts";
import { checkInteger, checkOptions } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { joinDevice } from "../ops/core/join_device.ts";
import { commonBackend } from "../ops/core/operands.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";
import { chainRule } from "../ops/elementwise/variants.ts";
import { checkNumber, floatDTypeOf, layoutError } from "./arguments.ts";
import { isClass } from "./labels.ts";
import { checkReduction, type LossOptions, reduced } from "./losses.ts";
import { computeIn, flushing } from "./precision.ts";

/** Options of `nn.crossEntropy`. */
export interface CrossEntropyOptions extends LossOptions {
  /** The share of the target that is spread evenly over all classes. The default is 0. */
  readonly labelSmoothing?: number;
  /** A label whose rows have no loss, and do not count in a mean. The default is -100. */
  readonly ignoreIndex?: number;
}

/** Whether the target holds shares, and not labels. */
function checkTarget(logits: Tensor, target: unknown): boolean {
  if (!isTensor(target)) throw typeError(`target must be a tensor, not ${show(target)}`);
  if (target.dtype === "bool") throw typeError("target must be integer labels or float shares, not bool");
  const hasShares = isFloat(target.dtype), classes = logits.shape.at(-1);
  if (classes && sameShape(target.shape, hasShares ? logits.shape : logits.shape.slice(0, -1))) {
    return hasShares;
  }
  throw layoutError(
    classes ? "the target does not fit the logits" : "there is no class",
    ["logits", logits.shape, "[..., classes]"],
    ["target", target.shape, "[...] of integer labels, or [..., classes] of float shares"],
  );
}

/** A row's `-logSoftmax` is `logTotal - shifted`. The shift changes no loss, so it needs no gradient. */
function shiftRows(logits: Tensor): { shifted: Tensor; logTotal: Tensor } {
  const shifted = flushing(() => logits.sub(logits.stopGradient().max({ axis: -1, keepdims: true })));
  return { shifted, logTotal: shifted.exp().sum(-1).log() };
}

function lossesOfShares(logits: Tensor, target: Tensor, smoothing: number): Tensor {
  const shares = smoothing ? target.mul(1 - smoothing).add(smoothing / logits.shape.at(-1)!) : target;
  const { shifted, logTotal } = shiftRows(logits);
  // A masked class without a share adds nothing.
  return logTotal.mul(shares.sum(-1)).sub(chainRule(shares, shifted).sum(-1));
}

/** A selection picks the label's logit, so that the gradient is one elementwise pass and no scatter. */
function lossesOfLabels(logits: Tensor, labels: Tensor, smoothing: number): Tensor {
  const classes = logits.shape.at(-1)!, { shifted, logTotal } = shiftRows(logits);
  const picked = isClass(labels, classes).where(shifted, 0).sum(-1);
  return logTotal.sub(
    smoothing ? picked.mul(1 - smoothing).add(shifted.sum(-1).mul(smoothing / classes)) : picked,
  );
}

/**
 * The cross entropy between `softmax(logits)` along the last axis and integer labels, or float shares of each class.
 *
 * ```ts
 * await nn.crossEntropy(tensor([[0, 100], [0, 100]]), tensor([0, 1], { dtype: "int32" })).item(); // 50
 * ```
 */
export const crossEntropy: <D extends FloatDType>(
  logits: Tensor<D>,
  target: Tensor,
  options?: CrossEntropyOptions,
) => Tensor<D> = defineOp<typeof crossEntropy>("nn.crossEntropy", (logits, target, options) => {
  const { reduction, labelSmoothing = 0, ignoreIndex } = checkOptions(options, [
    "reduction",
    "labelSmoothing",
    "ignoreIndex",
  ]);
  const dtype = floatDTypeOf({ logits }),
    hasShares = checkTarget(logits, target),
    how = checkReduction(reduction);
  const smoothing = checkNumber("labelSmoothing", labelSmoothing, 0, 1),
    backend = commonBackend([logits, target]);
  if (hasShares && ignoreIndex !== undefined) throw typeError("ignoreIndex needs integer labels, not shares");
  const ignored = ignoreIndex === undefined ? -100 : checkInteger("ignoreIndex", ignoreIndex);
  return computeIn(dtype, (wide) => {
    if (hasShares) return reduced(lossesOfShares(wide(logits), wide(target), smoothing), how);
    const labels = joinDevice(backend, target), counts = labels.ne(ignored);
    const losses = lossesOfLabels(wide(logits), counts.where(labels, 0), smoothing);
    return reduced(counts.where(losses, 0), how, wide(counts).sum());
  });
});
