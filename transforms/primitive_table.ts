// The primitives that a transform needs a rule for. A table that lacks one fails the type check.
import * as complex from "../ops/complex/primitives.ts";
import * as kernels from "../ops/core/kernel_primitives.ts";
import type { CompositePrimitive, Primitive } from "../ops/core/primitive.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import * as views from "../ops/core/view_primitives.ts";
import * as move from "../ops/create/move.ts";
import * as linalg from "../ops/linalg/primitives.ts";
import * as fourier from "../ops/fft/primitive.ts";
import * as network from "../ops/network/primitives.ts";
import * as statistics from "../ops/reduce/statistic_primitives.ts";
import * as overlap from "../ops/shape/overlap_add.ts";
import * as signals from "../ops/table/vector_convolution.ts";

/** All but the elementwise ones, which are known by their names. */
export type Primitives =
  & typeof views
  & typeof kernels
  & typeof complex
  & typeof statistics
  & typeof move
  & typeof linalg
  & typeof fourier
  & typeof network
  & typeof overlap
  & typeof signals;

const PRIMITIVES: Primitives = {
  ...views,
  ...kernels,
  ...complex,
  ...statistics,
  ...move,
  ...linalg,
  ...fourier,
  ...network,
  ...overlap,
  ...signals,
};

export type AttributesOf<P> = P extends Primitive<infer Attributes> ? Attributes : never;

export function byPrimitive<Rule>(table: Record<keyof Primitives, unknown>): ReadonlyMap<unknown, Rule> {
  return new Map(
    Object.entries(table).map(([name, rule]) => [PRIMITIVES[name as keyof Primitives], rule as Rule]),
  );
}

/** A user's function with a gradient of its own. */
export interface CustomPrimitive extends CompositePrimitive<undefined> {
  /** One gradient for each input, or none. It may have further axes in front, which are summed. */
  backward(cotangents: Tensor[], results: Tensor[], inputs: Tensor[]): (Tensor | undefined)[];
}

export function isCustom(primitive: object): primitive is CustomPrimitive {
  return "backward" in primitive;
}
