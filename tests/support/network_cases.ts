// The family of the layers that have kernels. Each gives its gradients too, and every step of it is exact.
import * as fc from "fast-check";
import type { DType } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { nn, type Shape, type Tensor, vjp } from "../../mod.ts";
import { type Case, type Family, rotate } from "./families.ts";
import { place, type Placement, type TensorSpec } from "./operands.ts";
import { Random } from "./random.ts";

type Floats = Tensor<"float32">;

/** The result is its own cotangent, but for its magnitudes. Adding 0 gives all zeros one sign. */
function withGradients(layer: (...operands: Floats[]) => Floats, operands: Floats[]): Tensor[] {
  const [result, pullback] = vjp(layer, ...operands);
  return [result, ...pullback(result.sign())].map((t) => t.add(0));
}

export function convolution(x: Floats, weight: Floats, options: nn.ConvOptions<"float32">): Tensor[] {
  return withGradients((x, weight) => nn.conv2d(x, weight, options), [x, weight]);
}

export function attention(q: Floats, k: Floats, v: Floats): Tensor[] {
  return withGradients((q, k, v) => nn.attention(q, k, v, { scale: 0.5 }), [q, k, v]);
}

const PLACEMENTS: Readonly<Record<string, Placement>> = {
  dense: {},
  transposed: { order: [1, 0, 3, 2] },
  strided: { steps: [1, -1, 2, -1], margin: 1 },
};

function drawCase(random: Random, name: string, dtype: DType, layout: string): Case {
  /** With `parity`, only every other element of a row is not zero. */
  const operand = (shape: Shape, parity?: number): TensorSpec => {
    const values = Array.from(
      { length: sizeOf(shape) },
      (_, i) => i % 2 === parity ? 0 : random.between(-2, 2),
    );
    return place(random, dtype, values, shape, PLACEMENTS[layout]);
  };
  if (name === "convolution") {
    const operands = [operand([2, 4, random.between(5, 9), random.between(5, 9)]), operand([6, 2, 3, 2])];
    return { operands, rest: [{ groups: 2, padding: random.between(1, 2), dilation: [1, 2] }] };
  }
  // All scores are zero, and the keys a power of two, so the weights are exact. Their slopes are not zero.
  const [queries, keys] = [random.between(5, 40), 2 ** random.between(1, 4)];
  return {
    operands: [operand([1, 2, queries, 8], 0), operand([1, 2, keys, 8], 1), operand([1, 2, keys, 4])],
  };
}

/** Their kernels take long to compile, so by turns each meets one dtype. */
export const network: Family = ({ name, dtypes }, dtype, turn, everything) => {
  const all = Object.keys(PLACEMENTS), step = turn + dtypes.indexOf(dtype);
  if (!everything && step % dtypes.length !== 0) return [];
  return (everything ? [false, true] : [turn % 2 === 1]).flatMap((portable) =>
    (everything ? all : [rotate(all, turn)]).map((layout) => ({
      form: dtype,
      layout,
      portable,
      cases: fc.integer().map((seed) => drawCase(new Random(seed), name, dtype, layout)),
    }))
  );
};
