// Learning rates that change with the step.
import { runUnnamed } from "../../dispatch/context.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkCount, checkOptions } from "../../ops/core/arguments.ts";
import { composite } from "../../ops/core/composite.ts";
import { defineOp } from "../../ops/core/define_op.ts";
import { checkIntegerTensor } from "../../ops/core/integer_tensor.ts";
import { isTensor, type Tensor } from "../../ops/core/tensor.ts";
import { checkFinite, floatDTypeOf } from "../arguments.ts";

/** A learning rate: a number, a 0-d float tensor, or a function that makes one from the count of earlier updates. */
export type Rate = number | Tensor | ((step: Tensor<"int32">) => Tensor | number);

/** The learning rate after `step` updates. Both are 0-d tensors, so a compiled function replays it. */
export type Schedule = (step: Tensor<"int32">) => Tensor<"float32">;

/** Options of `optim.cosine`. */
export interface CosineOptions {
  /** The rate from `steps` on. The default is 0. */
  readonly end?: number;
}

function checkValue(rate: unknown): Tensor | number {
  if (!isTensor(rate)) return checkFinite("rate", rate, 0);
  floatDTypeOf({ rate });
  if (rate.ndim > 0) throw rangeError(`rate must be a 0-d tensor, not one of shape ${show(rate.shape)}`);
  return rate;
}

export function checkRate(rate: unknown): Rate {
  return typeof rate === "function" ? rate as Rate : checkValue(rate);
}

export function rateAt(rate: Rate, step: Tensor): Tensor | number {
  return typeof rate === "function" ? checkValue(runUnnamed(() => rate(step.astype("int32")))) : rate;
}

function schedule(name: string, formula: (step: Tensor) => Tensor): Schedule {
  return defineOp<Schedule>(name, (step) => {
    if (!isTensor(step)) throw typeError(`the step must be a 0-d integer tensor, not ${show(step)}`);
    return composite(() => formula(checkIntegerTensor("the step", step)).astype("float32"));
  });
}

/**
 * Falls from `rate` along half a cosine for `steps` updates, as PyTorch's `CosineAnnealingLR` does, and then stays.
 *
 * ```ts
 * await optim.cosine(1, 10, { end: 0.25 })(tensor(10, { dtype: "int32" })).item(); // 0.25
 * ```
 */
export const cosine: (rate: number, steps: number, options?: CosineOptions) => Schedule = defineOp<
  typeof cosine
>("optim.cosine", (rate, steps, options) => {
  const { end = 0 } = checkOptions(options, ["end"]);
  const low = checkFinite("end", end, 0), fall = checkFinite("rate", rate, 0) - low;
  if (checkCount("steps", steps) === 0) throw rangeError("steps must be at least 1, not 0");
  // As a squared sine of the steps that are left, it keeps its digits near the end.
  return schedule(
    "optim.cosine",
    (step) =>
      step.astype("float32").sub(steps).minimum(0).mul(Math.PI / 2 / steps).sin().square().mul(fall).add(low),
  );
});

/**
 * Rises to `rate` in `steps` equal steps. If `rate` is a schedule, that starts when they are over.
 *
 * ```ts
 * const rate = optim.warmup(optim.cosine(1, 900), 4);
 * await rate(tensor(0, { dtype: "int32" })).item(); // 0.25
 * ```
 */
export const warmup: (rate: Rate, steps: number) => Schedule = defineOp<typeof warmup>(
  "optim.warmup",
  (rate, steps) => {
    const later = checkRate(rate), length = Math.max(checkCount("steps", steps), 1);
    return schedule("optim.warmup", (step) => {
      const share = step.astype("float32").add(1).div(length).minimum(1);
      return share.mul(rateAt(later, step.astype("int32").sub(steps).maximum(0)));
    });
  },
);
