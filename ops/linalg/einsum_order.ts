// Chooses which two operands of `einsum` to multiply next.
import type { Labels, Subscripts } from "./einsum_spec.ts";

/** Up to so many operands every order is tried. There are 180 of them, and for one more 2,700. */
const MAX_SEARCHED = 5;

export interface Pairing {
  readonly pair: readonly [number, number];
  /** The labels of the product: those that the output or another operand has. */
  readonly kept: Labels;
  readonly cost: number;
}

/** The product goes after the other operands. */
export function cheapestPair({ inputs, output, lengths }: Subscripts): Pairing {
  const sizeOf = (labels: Labels): number => labels.reduce((size, label) => size * lengths.get(label)!, 1);
  let best: Pairing | undefined;
  for (let j = 1; j < inputs.length; j++) {
    for (let i = 0; i < j; i++) {
      const others = inputs.filter((_, k) => k !== i && k !== j),
        both = [...new Set([...inputs[i], ...inputs[j]])];
      const kept = both.filter((label) => [output, ...others].some((labels) => labels.includes(label)));
      // Either the multiplications from here to the end, or how much the operands grow in this step.
      const cost = inputs.length <= MAX_SEARCHED
        ? sizeOf(both) + (others.length && cheapestPair({ inputs: [...others, kept], output, lengths }).cost)
        : sizeOf(kept) - sizeOf(inputs[i]) - sizeOf(inputs[j]);
      if (!best || cost < best.cost) best = { pair: [i, j], kept, cost };
    }
  }
  return best!;
}
