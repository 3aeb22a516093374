// The form of a gradient rule.
import type { Shape } from "../../dispatch/layout.ts";
import type { Tensor } from "../../ops/core/tensor.ts";
import { chainRule } from "../../ops/elementwise/variants.ts";
import type { TensorLike } from "../../ops/types/result_types.ts";

/** A primitive's three first inputs, and its three first results. */
export type Need = "x" | "y" | "z" | "result" | "second" | "third";

/** The input that a gradient is wanted for. */
export interface Wanted<Attributes> {
  readonly attributes: Attributes;
  readonly index: number;
  readonly shape: Shape;
  readonly device: string;
  /** Those of all the results. One that nothing depends on has none. */
  readonly cotangents: readonly (Tensor | undefined)[];
}

export interface Partial<Attributes> {
  /** The values that the forward pass keeps for it. It keeps no others. */
  readonly needs: readonly Need[];
  /** After those it gets all inputs from this one on, which are tensors. The partials of a rule agree on it. */
  readonly needsFrom?: number;
  /** Whether it reads values, and so cannot be part of a graph. */
  readonly reads?: boolean;
  /**
   * The input's gradient, from `g`, which is that of the first result. It may come in a wider dtype, and in a shape
   * that the input broadcasts to. Written in ops, it can itself be differentiated, batched and fused.
   */
  pull(g: Tensor, wanted: Wanted<Attributes>, ...values: TensorLike[]): Tensor;
}

/** One partial for all inputs, or one for each. An input without one has slope 0. */
export type Rule<Attributes> = Partial<Attributes> | readonly (Partial<Attributes> | undefined)[];

/** The rule of a primitive whose results are no floats, or are flat wherever they have a slope. */
export const CONSTANT: readonly never[] = [];

export function partial<Attributes>(
  needs: readonly Need[],
  pull: (g: Tensor, wanted: Wanted<Attributes>, ...values: Tensor[]) => Tensor,
): Partial<Attributes> {
  return { needs, pull };
}

export const UNCHANGED: Partial<unknown> = partial([], (g) => g);

/** A product that is zero if either factor is, whatever the other. */
export function zeroWins(a: Tensor, b: Tensor): Tensor {
  return a.eq(0).where(chainRule(a, b), chainRule(b, a));
}
