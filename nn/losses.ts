// The losses that compare two tensors element by element.
import type { DType } from "../dispatch/dtype.ts";
import { sameShape } from "../dispatch/layout.ts";
import { checkChoice, checkOptions } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import { sub } from "../ops/elementwise/arithmetic.ts";
import { chainRule } from "../ops/elementwise/variants.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { checkPositive, floatDTypeOf, layoutError } from "./arguments.ts";
import { computeIn } from "./precision.ts";

/** What every loss takes. */
export interface LossOptions {
  /** Whether the losses are averaged, which is the default, added up, or given one by one. */
  readonly reduction?: "mean" | "sum" | "none";
}

/** Options of `nn.huber`. */
export interface HuberOptions extends LossOptions {
  /** The distance at which the square gives way to a line. The default is 1. */
  readonly delta?: number;
}

type Reduction = Required<LossOptions>["reduction"];

export function checkReduction(reduction: unknown): Reduction {
  return checkChoice("reduction", reduction, ["mean", "sum", "none"]);
}

/** A mean is over `count` losses. */
export function reduced(losses: Tensor, reduction: Reduction, count: Tensor | number = losses.size): Tensor {
  return reduction === "none" ? losses : reduction === "sum" ? losses.sum() : losses.sum().div(count);
}

/** The shapes must be equal: `[n]` against `[n, 1]` would broadcast to a loss that trains, but wrongly. */
function pairwise(
  operands: Record<string, Tensor>,
  reduction: unknown,
  loss: (a: Tensor, b: Tensor) => Tensor,
): Tensor {
  const dtype = floatDTypeOf(operands), [[first, a], [second, b]] = Object.entries(operands);
  if (!sameShape(a.shape, b.shape)) {
    throw layoutError("the shapes differ", [first, a.shape, "[...]"], [second, b.shape, "the same"]);
  }
  return computeIn(dtype, (wide) => reduced(loss(wide(a), wide(b)), checkReduction(reduction)));
}

/**
 * The squared error.
 *
 * ```ts
 * await nn.mse(tensor([1, 2]), tensor([1, 6])).item(); // 8
 * ```
 */
export const mse: <D extends DType, X extends DType = DType>(
  a: FloatTensor<D, X>,
  b: Tensor<D>,
  options?: LossOptions,
) => Tensor<D> = defineOp<typeof mse>(
  "nn.mse",
  (a, b, options) =>
    pairwise({ a, b }, checkOptions(options, ["reduction"]).reduction, (a, b) => a.sub(b).square()),
);

/**
 * Half the squared error up to a distance of `delta`, and a line from there on.
 *
 * ```ts
 * await nn.huber(tensor([0.5, 3]), zeros(2), { reduction: "none" }).toArray(); // [0.125, 2.5]
 * ```
 */
export const huber: <D extends DType, X extends DType = DType>(
  a: FloatTensor<D, X>,
  b: Tensor<D>,
  options?: HuberOptions,
) => Tensor<D> = defineOp<typeof huber>("nn.huber", (a, b, options) => {
  const { reduction, delta = 1 } = checkOptions(options, ["reduction", "delta"]);
  const bend = checkPositive("delta", delta);
  return pairwise({ a, b }, reduction, (a, b) => {
    const error = a.sub(b), distance = error.abs();
    return distance.lt(bend).where(error.square().mul(0.5), distance.sub(bend / 2).mul(bend));
  });
});

/**
 * The cross entropy between `sigmoid(logits)` and chances from 0 to 1: PyTorch's `binary_cross_entropy_with_logits`.
 *
 * ```ts
 * await nn.binaryCrossEntropy(tensor([200, 200]), tensor([1, 0]), { reduction: "none" }).toArray(); // [0, 200]
 * ```
 */
export const binaryCrossEntropy: <D extends DType, X extends DType = DType>(
  logits: FloatTensor<D, X>,
  target: Tensor<D>,
  options?: LossOptions,
) => Tensor<D> = defineOp<typeof binaryCrossEntropy>("nn.binaryCrossEntropy", (logits, target, options) =>
  // Neither term is negative, so nothing cancels. One without a share is zero, even at an infinite logit.
  pairwise({ logits, target }, checkOptions(options, ["reduction"]).reduction, (x, chance) =>
    chainRule(chance, x.neg().softplus()).add(chainRule(sub(1, chance), x.softplus()))));
