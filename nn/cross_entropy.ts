import { type DType, isFloat } from "../dispatch/dtype.ts";
import { show, typeError } from "../dispatch/errors.ts";
import { sameShape } from "../dispatch/layout.ts";
import { apply } from "../ops/core/apply.ts";
import { checkInteger, checkOptions } from "../ops/core/arguments.ts";
import { composite } from "../ops/core/composite.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { joinDevice } from "../ops/core/join_device.ts";
import { commonBackend } from "../ops/core/operands.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";
import { chainRule } from "../ops/elementwise/variants.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import type { CustomPrimitive } from "../transforms/primitive_table.ts";
import { checkFinite, floatDTypeOf, layoutError } from "./arguments.ts";
import { checkedLabels, isClass } from "./labels.ts";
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
  const meaning = `a target of ${target.dtype} holds ${hasShares ? "shares" : "labels"}`;
  throw layoutError(
    classes ? `${meaning}, and these do not fit the logits` : "there is no class",
    ["logits", logits.shape, "[..., classes]"],
    ["target", target.shape, "[...] of integer labels, or [..., classes] of float shares"],
  );
}

/**
 * Each row's largest logit, and the logarithm of its total of `exp(logit - top)`. No loss depends on the shift, so `top`
 * counts as a constant. The gradient is then elementwise, and keeps nothing of the logits' size but them.
 */
const ROW_TOTALS: CustomPrimitive = {
  kind: "composite",
  run: ([logits]) =>
    composite(() => {
      const along = { axis: -1, keepdims: true }, top = logits.max(along);
      return [top, flushing(() => logits.sub(top)).exp().sum(along).log()];
    }),
  backward: (
    [, g],
    [top, logTotal],
    [logits],
  ) => [chainRule(g, flushing(() => logits.sub(top).sub(logTotal)).exp())],
};

/** The logit of each label. Its gradient is a selection, which joins the pass above, where that of `take` scatters. */
const PICK: CustomPrimitive = {
  kind: "composite",
  run: ([logits, labels]) => [logits.takeAlongAxis(labels)],
  backward: ([g], _, [logits, labels]) => [isClass(labels, logits.shape.at(-1)!).where(g, 0), undefined],
};

/** The loss of each row. Labels come with a last axis of length 1. */
function rowLosses(logits: Tensor, target: Tensor, smoothing: number): Tensor {
  const [top, logTotal] = apply(ROW_TOTALS, [logits], undefined);
  const surprise = (t: Tensor): Tensor => flushing(() => logTotal.sub(t.sub(top)));
  // A masked class without a share adds nothing.
  const losses = isFloat(target.dtype)
    ? chainRule(target, surprise(logits)).sum(-1)
    : surprise(apply(PICK, [logits, target], undefined)[0]).squeeze(-1);
  return smoothing
    ? losses.mul(1 - smoothing).add(surprise(logits).sum(-1).mul(smoothing / logits.shape.at(-1)!))
    : losses;
}

/**
 * The cross entropy between `softmax(logits)` along the last axis and integer labels, or float shares of each class.
 *
 * ```ts
 * await nn.crossEntropy(tensor([[0, 100], [0, 100]]), tensor([0, 1], { dtype: "int32" })).item(); // 50
 * ```
 */
export const crossEntropy: <D extends DType, X extends DType = DType>(
  logits: FloatTensor<D, X>,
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
  const smoothing = checkFinite("labelSmoothing", labelSmoothing, 0, 1),
    backend = commonBackend([logits, target]);
  if (hasShares && ignoreIndex !== undefined) throw typeError("ignoreIndex needs integer labels, not shares");
  const ignored = ignoreIndex === undefined ? -100 : checkInteger("ignoreIndex", ignoreIndex);
  return computeIn(dtype, (wide) => {
    if (hasShares) return reduced(rowLosses(wide(logits), wide(target), smoothing), how);
    const labels = joinDevice(backend, target), counts = labels.ne(ignored);
    const inRange = checkedLabels(counts.where(labels, 0), logits.shape.at(-1)!);
    const losses = rowLosses(wide(logits), inRange, smoothing);
    return reduced(counts.where(losses, 0), how, wide(counts).sum());
  });
});
