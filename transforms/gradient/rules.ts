// The table of gradients for all primitives but the elementwise ones, and the rules that move, reduce or order.
import { type Cut, inverseOrder, type Shape, sizeOf, wholeCuts } from "../../dispatch/layout.ts";
import { joinParts } from "../../ops/complex/complex.ts";
import { fromPairs, toPairs } from "../../ops/complex/pairs.ts";
import { apply } from "../../ops/core/apply.ts";
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { SLICE, WINDOWS } from "../../ops/core/view_primitives.ts";
import { iota } from "../../ops/create/ranges.ts";
import { chainRule } from "../../ops/elementwise/variants.ts";
import { countPresent } from "../../ops/reduce/skip_nan.ts";
import { widenHalf } from "../../ops/reduce/widen.ts";
import { assemble } from "../../ops/shape/assemble.ts";
import { OVERLAP_ADD } from "../../ops/shape/overlap_add.ts";
import { type AttributesOf, byPrimitive, type Primitives } from "../primitive_table.ts";
import { ATTENTION_GRADIENT_RULE, ATTENTION_RULE } from "./attention_rules.ts";
import { CONVOLUTION_RULE, VECTOR_CONVOLUTION_RULE } from "./convolution_rules.ts";
import { FACTORIZATION_RULES } from "./factorization_rules.ts";
import { FFT_RULE } from "./fft_rule.ts";
import { CONSTANT, type Need, type Partial, partial, type Rule, UNCHANGED, zeroWins } from "./partials.ts";
import { SLICE_FROM_RULE, WITH_FROM_RULE } from "./position_rules.ts";
import { CUMPROD_RULE, MATMUL_RULE, productsOfOthers } from "./product_rules.ts";
import { putBack } from "./put_back.ts";
import { SCATTER_EXTREME_RULE, SCATTER_MUL_RULE, SCATTER_SET_RULE } from "./scatter_rules.ts";
import { SOLVING_RULES } from "./solving_rules.ts";

interface Reducing {
  readonly axes: readonly number[];
  readonly correction?: number;
}

/** The options that reduce the same axes again, and what a sum over them is divided by. */
interface Along {
  readonly over: { readonly axis: readonly number[]; readonly keepdims: true };
  readonly divisor: number;
}

/** The formula sees the cotangent and the result with the reduced axes kept. */
function reduction(
  needs: readonly Need[],
  formula: (g: Tensor, along: Along, ...values: Tensor[]) => Tensor,
): Partial<Reducing> {
  return partial(needs, (g, { attributes: { axes, correction = 0 }, shape }, ...values) => {
    const kept = shape.map((length, axis) => axes.includes(axis) ? 1 : length);
    const divisor = Math.max(sizeOf(axes.map((axis) => shape[axis])) - correction, 0);
    const lined = (t: Tensor): Tensor => widenHalf(t.ndim === shape.length ? t : t.reshape(kept));
    return formula(lined(g), { over: { axis: axes, keepdims: true }, divisor }, ...values.map(lined))
      .broadcastTo(shape);
  });
}

/** Ties share equally. */
const EXTREME = reduction(["x", "result"], (g, { over }, x, best) => {
  const isBest = x.eq(best).logicalOr(x.isNaN());
  return isBest.where(g.div(isBest.astype(g.dtype).sum(over)), 0);
});

/** As in PyTorch, each result follows the last of its ties. */
const RUNNING_EXTREME: Partial<{ axis: number }> = partial(
  ["x", "result"],
  (g, { attributes: { axis }, shape }, x, best) => {
    const places = iota(viewOf(g).storage.backend, shape[axis]).reshape(
      shape.map((n, i) => i === axis ? n : 1),
    );
    return putBack(g, x.eq(best).logicalOr(x.isNaN()).where(places, 0).cummax(axis), axis, shape);
  },
);

/** The second mean takes out the rounding error of the first. */
function deviations(x: Tensor, { over }: Along): Tensor {
  const rough = x.sub(x.mean(over));
  return rough.sub(rough.mean(over));
}

function replaced(t: Tensor | 0, like: Tensor, shape: Shape, cuts: readonly Cut[], part: Tensor | 0): Tensor {
  return assemble([t, part], { dtype: like.dtype, shape, places: [wholeCuts(shape), cuts], replaces: true });
}

const RULES: { readonly [Name in keyof Primitives]: Rule<AttributesOf<Primitives[Name]>> } = {
  STOP_GRADIENT: CONSTANT,
  RESHAPE: partial([], (g, { shape }) => g.reshape(shape)),
  PERMUTE: partial(
    [],
    (g, { attributes: { axes } }) => g.transpose(inverseOrder(axes)),
  ),
  BROADCAST: UNCHANGED,
  SLICE: partial(
    [],
    (g, { attributes: { cuts }, shape }) =>
      g.size === sizeOf(shape) && cuts.every((cut) => typeof cut !== "object" || !cut || cut.step > 0)
        ? g.reshape(shape)
        : replaced(0, g, shape, cuts, g),
  ),
  SPLIT: partial([], (_, { attributes: { axis, count, keepsAxis }, shape, cotangents }) => {
    const whole = wholeCuts(shape), length = shape[axis] / count;
    const places = cotangents.map((_, i) =>
      whole.with(axis, keepsAxis ? { start: i * length, count: length, step: 1 } : i)
    );
    return assemble(cotangents.map((g) => g ?? 0), { shape, places });
  }),
  WINDOWS: partial([], (g, { attributes: { axis } }) => apply(OVERLAP_ADD, [g], { axis })[0]),
  OVERLAP_ADD: partial(
    [],
    (g, { attributes: { axis }, shape }) => apply(WINDOWS, [g], { axis, size: shape.at(-1)! })[0],
  ),
  DIAGONAL: partial([], (g, { attributes: { axes }, shape }) => {
    const index = iota(viewOf(g).storage.backend, shape[axes[0]]);
    const [row, column] = axes.map((own) =>
      index.reshape(shape.map((length, axis) => axis === own ? length : 1))
    );
    return row.eq(column).where(g.expandDims(axes[1]), 0);
  }),

  TO_PAIRS: partial([], (g) => fromPairs(g).conj()),
  FROM_PAIRS: partial([], (g) => toPairs(g.conj())),
  PART: partial([], (g, { attributes: { index } }) => index === 0 ? g : joinParts(0, g.neg())),
  COMPLEX: [partial([], (g) => g.real()), partial([], (g) => g.imag().neg())],

  CAST: UNCHANGED,
  COPY: UNCHANGED,
  FILL: UNCHANGED,
  MOVE: { needs: [], reads: true, pull: (g, { device }) => g.astype(g.dtype, { device }) },
  ASSEMBLE: partial(
    [],
    (g, { attributes: { shape, places, replaces }, index }) =>
      replaces && index === 0
        ? replaced(g, g, shape, places[1], 0)
        : apply(SLICE, [g], { cuts: places[index] })[0],
  ),
  GATHER: [partial(["y"], (g, { attributes: { axis }, shape }, indices) => putBack(g, indices, axis, shape))],
  SLICE_FROM: SLICE_FROM_RULE,
  WITH_FROM: WITH_FROM_RULE,
  SUM_BY_INDEX: [undefined, partial(["x"], (g, _, indices) => g.take(indices, { axis: 1 }))],
  SCATTER_SET: SCATTER_SET_RULE,
  SCATTER_MUL: SCATTER_MUL_RULE,
  SCATTER_EXTREME: SCATTER_EXTREME_RULE,

  SUM: partial(
    [],
    (g, { attributes: { axes }, shape }) =>
      g.reshape(shape.map((length, axis) => axes.includes(axis) ? 1 : length)).broadcastTo(shape),
  ),
  MEAN: reduction([], (g, { divisor }) => g.div(divisor)),
  MEAN_OF_PRESENT: reduction(
    ["x"],
    (g, { over }, x) => x.isNaN().where(0, g.div(countPresent(x, over).maximum(1))),
  ),
  PROD: reduction(["x"], (g, { over }, x) => chainRule(g, productsOfOthers(x, over.axis))),
  MIN: EXTREME,
  MAX: EXTREME,
  ROOT_SUM_OF_SQUARES: reduction(
    ["x", "result"],
    (g, _, x, norm) => norm.eq(0).where(0, chainRule(g, x.div(norm))),
  ),
  VARIANCE: reduction(["x"], (g, along, x) => chainRule(g, deviations(x, along).mul(2 / along.divisor))),
  STD: reduction(
    ["x", "result"],
    (g, along, x, std) => std.eq(0).where(0, chainRule(g, deviations(x, along).div(std).div(along.divisor))),
  ),
  LOGSUMEXP: reduction(["x"], (g, { over }, x) => chainRule(g, x.softmax({ axis: over.axis }))),
  SOFTMAX: reduction(["result"], (g, { over }, y) => zeroWins(y, g.sub(zeroWins(y, g).sum(over)))),
  LOG_SOFTMAX: reduction(["result"], (g, { over }, y) => g.sub(chainRule(g.sum(over), y.exp()))),

  CUMSUM: partial([], (g, { attributes: { axis } }) => g.flip(axis).cumsum(axis).flip(axis)),
  CUMPROD: CUMPROD_RULE,
  CUMMAX: RUNNING_EXTREME,
  CUMMIN: RUNNING_EXTREME,
  MATMUL: MATMUL_RULE,
  CONVOLUTION: CONVOLUTION_RULE,
  VECTOR_CONVOLUTION: VECTOR_CONVOLUTION_RULE,
  FFT: FFT_RULE,
  ATTENTION: ATTENTION_RULE,
  ATTENTION_GRADIENT: ATTENTION_GRADIENT_RULE,
  ...SOLVING_RULES,
  ...FACTORIZATION_RULES,

  SORT: partial(
    ["x"],
    (g, { attributes: { axis, descending }, shape }, x) =>
      putBack(g, x.argsort({ axis, descending }), axis, shape),
  ),
  TOPK: partial(
    ["second"],
    (g, { attributes: { axis }, shape }, indices) => putBack(g, indices, axis, shape),
  ),

  UNIT_SCALE: CONSTANT,
  ARGMIN: CONSTANT,
  ARGMAX: CONSTANT,
  ARGSORT: CONSTANT,
  SEARCH_SORTED: CONSTANT,
  FIND_STEPS: CONSTANT,
  IOTA: CONSTANT,
  RANDOM_WORDS: CONSTANT,
};

export const GRADIENT_RULES: ReadonlyMap<unknown, Rule<unknown>> = byPrimitive(RULES);
