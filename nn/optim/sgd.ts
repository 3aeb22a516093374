import { rangeError } from "../../dispatch/errors.ts";
import { checkFlag, checkOptions } from "../../ops/core/arguments.ts";
import { defineOp } from "../../ops/core/define_op.ts";
import { checkFinite } from "../arguments.ts";
import { type Optimizer, optimizer } from "./optimizer.ts";
import { checkRate, type Rate } from "./schedules.ts";

/** Options of `optim.sgd`. */
export interface SgdOptions {
  /** The default is 0.001. */
  readonly rate?: Rate;
  /** How much of its velocity a parameter keeps. The default is 0. */
  readonly momentum?: number;
  /** Whether the step looks ahead along the velocity. It needs a momentum. */
  readonly nesterov?: boolean;
  /** This much of each parameter is added to its gradient. The default is 0. */
  readonly weightDecay?: number;
}

/**
 * Stochastic gradient descent.
 *
 * ```ts
 * const sgd = optim.sgd({ rate: 0.5 }), params = { w: tensor(3) };
 * await sgd.update(params, { w: tensor(2) }, sgd.init(params))[0].w.item(); // 2
 * ```
 */
export const sgd: (options?: SgdOptions) => Optimizer = defineOp<typeof sgd>("optim.sgd", (options) => {
  const { rate = 1e-3, momentum = 0, nesterov, weightDecay = 0 } = checkOptions(options, [
    "rate",
    "momentum",
    "nesterov",
    "weightDecay",
  ]);
  const kept = checkFinite("momentum", momentum, 0), decay = checkFinite("weightDecay", weightDecay, 0);
  const looksAhead = checkFlag("nesterov", nesterov);
  if (looksAhead && kept === 0) throw rangeError("nesterov needs a momentum above 0");
  return optimizer("optim.sgd", {
    rate: checkRate(rate),
    slots: kept ? ["velocity"] : [],
    prepare: (rate) => (param, grad, slots) => {
      const slope = decay ? grad.add(param.mul(decay)) : grad;
      if (!kept) return [param.sub(slope.mul(rate)), slots];
      const velocity = slots.velocity.mul(kept).add(slope);
      return [param.sub((looksAhead ? slope.add(velocity.mul(kept)) : velocity).mul(rate)), { velocity }];
    },
  });
});
