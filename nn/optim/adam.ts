import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkOptions } from "../../ops/core/arguments.ts";
import { defineOp } from "../../ops/core/define_op.ts";
import type { Tensor } from "../../ops/core/tensor.ts";
import { checkFinite } from "../arguments.ts";
import { type Optimizer, optimizer } from "./optimizer.ts";
import { checkRate, type Rate } from "./schedules.ts";

/** Options of `optim.adam` and `optim.adamw`. */
export interface AdamOptions {
  /** The default is 0.001. */
  readonly rate?: Rate;
  /** How much is kept of the average gradient, and of its average square. The default is `[0.9, 0.999]`. */
  readonly betas?: readonly [number, number];
  /** Added to the root of the average square. The default is 1e-8. */
  readonly eps?: number;
  /** The default is 0 for `adam`, and 0.01 for `adamw`. */
  readonly weightDecay?: number;
}

function checkBetas(betas: unknown): number[] {
  if (!Array.isArray(betas) || betas.length !== 2) {
    throw typeError(`betas must be a list of two numbers, not ${show(betas)}`);
  }
  const checked = Array.from(betas, (beta) => checkFinite("each of betas", beta, 0, 1));
  if (checked.includes(1)) throw rangeError(`betas must be below 1, not ${show(betas)}`);
  return checked;
}

/** `1 - beta ** count`, without the cancellation that would cost float32 half its digits. */
function filledShare(beta: number, count: Tensor): Tensor {
  return count.mul(Math.log(beta)).expm1().neg();
}

function adamWith(name: string, options: unknown, { decoupled }: { decoupled: boolean }): Optimizer {
  const { rate = 1e-3, betas = [0.9, 0.999], eps = 1e-8, weightDecay = decoupled ? 0.01 : 0 } = checkOptions(
    options,
    ["rate", "betas", "eps", "weightDecay"],
  );
  const [first, second] = checkBetas(betas),
    floor = checkFinite("eps", eps, 0),
    decay = checkFinite("weightDecay", weightDecay, 0);
  return optimizer(name, {
    rate: checkRate(rate),
    slots: ["mean", "square"],
    prepare(rate, count) {
      const stride = rate.div(filledShare(first, count)), boost = filledShare(second, count).rsqrt();
      const shrink = decay && decoupled ? rate.mul(-decay).add(1) : undefined;
      return (param, grad, slots) => {
        const slope = decay && !decoupled ? grad.add(param.mul(decay)) : grad;
        const mean = slots.mean.mul(first).add(slope.mul(1 - first));
        const square = slots.square.mul(second).add(slope.square().mul(1 - second));
        const change = mean.div(square.sqrt().mul(boost).add(floor)).mul(stride);
        return [(shrink ? param.mul(shrink) : param).sub(change), { mean, square }];
      };
    },
  });
}

/**
 * Adam. Its weight decay is added to the gradient.
 *
 * ```ts
 * const adam = optim.adam({ rate: 0.5 }), params = { w: tensor(3) };
 * await adam.update(params, { w: tensor(40) }, adam.init(params))[0].w.item(); // 2.5
 * ```
 */
export const adam: (options?: AdamOptions) => Optimizer = defineOp<typeof adam>(
  "optim.adam",
  (options) => adamWith("optim.adam", options, { decoupled: false }),
);

/**
 * Adam whose weight decay shrinks the parameters directly, by the rate times `weightDecay`.
 *
 * ```ts
 * const adamw = optim.adamw({ rate: 0.5, weightDecay: 0.5 }), params = { w: tensor(4) };
 * await adamw.update(params, { w: tensor(0) }, adamw.init(params))[0].w.item(); // 3
 * ```
 */
export const adamw: (options?: AdamOptions) => Optimizer = defineOp<typeof adamw>(
  "optim.adamw",
  (options) => adamWith("optim.adamw", options, { decoupled: true }),
);
