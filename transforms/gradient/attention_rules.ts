// The gradients of attention by q, k and v are kernels. That by a mask, and all second derivatives, store the scores.
import type { AttentionAttributes, AttentionGradientAttributes } from "../../dispatch/stubs.ts";
import { apply } from "../../ops/core/apply.ts";
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { iota } from "../../ops/create/ranges.ts";
import { ATTENTION_GRADIENT } from "../../ops/network/attention.ts";
import { widenHalf } from "../../ops/reduce/widen.ts";
import { concat } from "../../ops/shape/joining.ts";
import { type Partial, partial } from "./partials.ts";

const ROWS = { axis: -1, keepdims: true };

/** Attention written out in ops. */
class Unfused {
  readonly q: Tensor;
  readonly k: Tensor;
  readonly v: Tensor;
  readonly weights: Tensor;

  constructor(
    inputs: readonly Tensor[],
    given: readonly Tensor[],
    { scale, causal, extras }: AttentionAttributes,
  ) {
    const [length, mask]: (Tensor | undefined)[] = (["length", "mask"] as const).map((name) =>
      given[extras.indexOf(name)]
    );
    const [q, k, v] = inputs.map(widenHalf), [queries, keys] = [q, k].map(({ shape }) => shape.at(-2)!);
    const [rows, columns] = [queries, keys].map((count) => iota(viewOf(q).storage.backend, count));
    // What lies past the filled part of a cache may be anything.
    const isFilled = columns.lt(length ?? keys),
      cleared = (t: Tensor): Tensor => length ? isFilled.matrixTranspose().where(t, 0) : t;
    [this.q, this.k, this.v] = [q, cleared(k), cleared(v)];
    let scores = q.matmul(this.k.matrixTranspose()).mul(scale);
    if (mask) scores = mask.dtype === "bool" ? mask.where(scores, -Infinity) : scores.add(mask);
    const isSeen = causal ? columns.sub(rows.expandDims(1)).add(queries).le(length ?? keys) : isFilled;
    scores = isSeen.where(scores, -Infinity);
    const isEmpty = scores.eq(-Infinity).all(ROWS);
    this.weights = isEmpty.where(0, isEmpty.where(0, scores).softmax());
  }

  /** Each row less its mean under the weights. */
  centred(t: Tensor): Tensor {
    return t.sub(t.mul(this.weights).sum(ROWS));
  }

  /** The cotangent of the scores, from that of the weights. */
  throughSoftmax(t: Tensor): Tensor {
    return this.weights.mul(this.centred(t));
  }
}

const outer = (a: Tensor, b: Tensor): Tensor => a.matmul(b.matrixTranspose());

const BY_INPUT: Partial<AttentionAttributes>[] = (["q", "k", "v"] as const).map((by) => ({
  ...partial(["result", "second"], (g, { attributes }, result, norms, q, k, v, ...extras) => {
    // The kernel's own rule accounts for how these depend on the rest.
    const totals = concat([norms.stopGradient(), g.stopGradient().mul(result.stopGradient()).sum(ROWS)], -1);
    return apply(ATTENTION_GRADIENT, [q, k, v, g, totals, ...extras], { ...attributes, by })[0];
  }),
  needsFrom: 0,
}));

const BY_MASK: Partial<AttentionAttributes> = {
  ...partial([], (g, { attributes }, ...inputs) => {
    const unfused = new Unfused(inputs.slice(0, 3), inputs.slice(3), attributes);
    return unfused.throughSoftmax(outer(g, unfused.v));
  }),
  needsFrom: 0,
};

/** A mask is the fourth input or the fifth. */
export const ATTENTION_RULE: Partial<AttentionAttributes>[] = [...BY_INPUT, BY_MASK, BY_MASK];

export const ATTENTION_GRADIENT_RULE: Partial<AttentionGradientAttributes> = {
  ...partial([], (u, { attributes, index }, ...inputs) => {
    const { by, scale } = attributes, unfused = new Unfused(inputs.slice(0, 3), inputs.slice(5), attributes);
    const { q, k, v, weights } = unfused, g = inputs[3], slopes = unfused.centred(outer(g, v));
    // The cotangent of the scores' gradient, which the gradient by v does not go through.
    const bend = by === "v"
      ? undefined
      : unfused.centred((by === "q" ? outer(u, k) : outer(q, u)).mul(scale));
    if (index === 2) return bend ? weights.mul(bend).matrixTranspose().matmul(g) : v.zerosLike();
    if (index === 3) return bend ? weights.mul(bend).matmul(v) : weights.matmul(u);
    const ofScores = unfused.throughSoftmax(bend ? bend.mul(slopes) : outer(g, u));
    if (index > 3) return ofScores;
    const times = (scores: Tensor, rows: Tensor): Tensor =>
      (index === 0 ? scores : scores.matrixTranspose()).matmul(rows);
    const indirect = times(ofScores, [k, q][index]);
    return (by === ["k", "q"][index] ? indirect.add(times(weights.mul(slopes), u)) : indirect).mul(scale);
  }),
  needsFrom: 0,
};
