// The gradients of a scatter, by its target and by its updates. All tensors here have three axes.
import type { Shape } from "../../dispatch/layout.ts";
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { filled } from "../../ops/create/filled.ts";
import { iota } from "../../ops/create/ranges.ts";
import { chainRule } from "../../ops/elementwise/variants.ts";
import { scatterBy } from "../../ops/index/by_index.ts";
import { widenHalf } from "../../ops/reduce/widen.ts";
import { type Partial, partial, zeroWins } from "./partials.ts";
import { putBack } from "./put_back.ts";

/** One value, in the dtype and on the device of `like`. */
function repeated(value: number, like: Tensor, shape: Shape): Tensor {
  const { dtype, storage: { backend } } = viewOf(like);
  return filled([], value, { dtype, backend }).broadcastTo(shape);
}

/** Only the last of equal indices has any effect. */
export const SCATTER_SET_RULE: Partial<unknown> = partial(["y"], (g, { index }, indices) => {
  const [, count] = indices.shape;
  if (index === 0) return scatterBy("set", g, indices, repeated(0, g, g.shape.with(1, count)));
  const places = iota(viewOf(g).storage.backend, count).reshape([1, count, 1]).broadcastTo(indices.shape);
  const winners = scatterBy("set", repeated(0, places, indices.shape.with(1, g.shape[1])), indices, places);
  return winners.takeAlongAxis(indices, 1).eq(places).where(g.takeAlongAxis(indices, 1), 0);
});

/** Ties share equally, the target's element among them. */
export const SCATTER_EXTREME_RULE: Partial<unknown> = partial(
  ["x", "y", "z", "result"],
  (g, { index }, target, indices, updates, best) => {
    const isBest = (x: Tensor, best: Tensor): Tensor => x.eq(best).logicalOr(x.isNaN());
    const stays = isBest(target, best), wins = isBest(updates, best.takeAlongAxis(indices, 1));
    const share = widenHalf(g).div(putBack(wins.astype("int32"), indices, 1, g.shape).add(stays));
    return index === 0 ? stays.where(share, 0) : wins.where(share.takeAlongAxis(indices, 1), 0);
  },
);

/** An update's slope is the product of the others. Zeros are kept out of the division, and counted instead. */
export const SCATTER_MUL_RULE: Partial<unknown> = partial(
  ["x", "y", "z"],
  (g, { index }, target, indices, updates) => {
    const productOf = (factors: Tensor): Tensor =>
      scatterBy("mul", repeated(1, g, g.shape), indices, factors);
    if (index === 0) return chainRule(g, productOf(updates));
    const picked = (t: Tensor): Tensor => t.takeAlongAxis(indices, 1);
    const sumOfOthers = (terms: Tensor): Tensor => picked(putBack(terms, indices, 1, g.shape)).sub(terms);
    const isZero = updates.eq(0),
      factors = isZero.where(1, updates),
      zeros = sumOfOthers(isZero.astype("int32"));
    // One other zero stays a factor, which keeps the second derivative right.
    const ofZeros = zeros.eq(0).where(1, zeros.eq(1).where(sumOfOthers(isZero.where(updates, 0)), 0));
    const ofRest = picked(scatterBy("mul", target, indices, factors)).div(factors);
    return chainRule(picked(g), zeroWins(ofZeros, ofRest));
  },
);
