// The gradients of products. None divides, so they are right at zeros, to any order.
import { sizeOf } from "../../dispatch/layout.ts";
import type { Tensor } from "../../ops/core/tensor.ts";
import { chainRule } from "../../ops/elementwise/variants.ts";
import { widenHalf } from "../../ops/reduce/widen.ts";
import { concat } from "../../ops/shape/joining.ts";
import { along } from "../../ops/shape/slice_specs.ts";
import { type Partial, partial, zeroWins } from "./partials.ts";

/** The product of the elements before each. */
function productsBefore(x: Tensor, axis: number): Tensor {
  return x.cumprod({ axis, includeInitial: true }).slice(...along(axis, ":-1"));
}

/** For each element, the product of the others that go into its result. */
export function productsOfOthers(x: Tensor, axes: readonly number[]): Tensor {
  const last = axes.map((_, i) => x.ndim - axes.length + i), moved = x.moveaxis(axes, last);
  const kept = moved.shape.slice(0, x.ndim - axes.length), axis = kept.length;
  const rows = moved.reshape([...kept, sizeOf(moved.shape.slice(axis))]);
  const before = productsBefore(rows, axis), after = productsBefore(rows.flip(axis), axis).flip(axis);
  return zeroWins(after, before).reshape(moved.shape).moveaxis(
    last,
    axes,
  );
}

/** It solves s[i] = g[i] + x[i + 1] * s[i + 1] by doubling the distance that each step spans. */
function cumprodGradient(g: Tensor, x: Tensor, axis: number): Tensor {
  const part = (t: Tensor, start?: number, stop?: number): Tensor => t.slice(...along(axis, { start, stop }));
  let sums = g, factors = part(x, 1);
  for (let span = 1; span < x.shape[axis]; span *= 2) {
    const carried = part(sums, 0, -span).add(chainRule(part(sums, span), factors));
    sums = concat([carried, part(sums, -span)], axis);
    factors = chainRule(part(factors, 0, -span), part(factors, span));
  }
  return zeroWins(productsBefore(x, axis), sums);
}

/** `left.matmul(right)`, for an operand of this rank. One without batch axes gets their sum from one product. */
function productFor(rank: number, left: Tensor, right: Tensor): Tensor {
  if (rank > 2 || left.ndim === 2) return left.matmul(right);
  const depth = sizeOf(right.shape.slice(0, -1));
  return left.moveaxis(-2, 0).reshape([left.shape.at(-2)!, depth]).matmul(
    right.reshape([depth, right.shape.at(-1)!]),
  );
}

/** A cotangent with the axes that a product of vectors lacks. */
function asMatrices(g: Tensor, leftRank: number, rightRank: number): Tensor {
  const withColumns = rightRank > 1 ? g : g.expandDims(-1);
  return leftRank > 1 ? withColumns : withColumns.expandDims(-2);
}

export const MATMUL_RULE: Partial<unknown>[] = [
  partial(
    ["y"],
    (g, { shape: { length: rank } }, right) =>
      productFor(
        rank,
        asMatrices(g, rank, right.ndim),
        right.ndim > 1 ? right.matrixTranspose() : right.expandDims(0),
      ),
  ),
  partial(["x"], (g, { shape: { length: rank } }, left) => {
    const turned = left.ndim > 1 ? left.matrixTranspose() : left.expandDims(1);
    const product = productFor(rank, turned, asMatrices(g, left.ndim, rank));
    return rank > 1 ? product : product.squeeze(-1);
  }),
];

export const CUMPROD_RULE: Partial<{ axis: number }> = partial(
  ["x"],
  (g, { attributes: { axis } }, x) => cumprodGradient(widenHalf(g), widenHalf(x), axis),
);
