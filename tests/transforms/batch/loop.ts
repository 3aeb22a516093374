// What `vmap` stands for, and arguments for both.
import { scope, stack, zeros } from "../../../mod.ts";
import type { Tensor } from "../../../mod.ts";
import { fromNumbers, type Input, type Program } from "../../support/op_programs.ts";
import type { Random } from "../../support/random.ts";

type Fn = (...args: Tensor[]) => Tensor[];

/** One `vmap`: the length of its batch, and the batch axis of each argument and of all results. */
export interface Mapping {
  readonly size: number;
  readonly inAxes: readonly (number | null)[];
  readonly outAxes: number;
}

/** `vmap` as a loop over the entries. */
export function loop(fn: Fn, { size, inAxes, outAxes }: Mapping): Fn {
  const entryOf = (t: Tensor, axis: number, entry: number): Tensor => {
    const batch = t.moveaxis(axis, 0);
    // An empty batch learns its shapes from zeros, which are sorted and are good indices.
    return size > 0 ? batch.slice(entry) : zeros(batch.shape.slice(1), { dtype: t.dtype, device: t.device });
  };
  return (...args) => {
    const entries = Array.from(
      { length: Math.max(size, 1) },
      (_, entry) => fn(...args.map((t, i) => inAxes[i] === null ? t : entryOf(t, inAxes[i], entry))),
    );
    return entries[0].map((_, i) =>
      stack(entries.map((own) => own[i])).slice(`:${size}`).moveaxis(0, outAxes)
    );
  };
}

/** The mappings of `depth` nested calls, from the inside out. */
export function drawMappings({ inputs }: Program, depth: number, random: Random): Mapping[] {
  const ranks = inputs.map(({ shape }) => shape.length);
  return Array.from({ length: depth }, (_, level) => {
    const sure = random.between(0, inputs.length - 1);
    const inAxes = ranks.map((rank, i) =>
      i === sure || random.oneIn(2) ? random.between(-++ranks[i], rank) : null
    );
    return {
      size: random.pick([0, 1, 2, 2, 2, 3, 3, 3]),
      inAxes,
      outAxes: random.between(-1 - level, level),
    };
  });
}

/** Arguments with the batch axes of `mappings`. `entry` gives the elements of one entry of an input. */
export function batchedInputs(
  { inputs }: Program,
  mappings: readonly Mapping[],
  device: string,
  entry: (input: Input) => readonly number[],
): Tensor[] {
  return inputs.map((input, i) => {
    const own = mappings.filter(({ inAxes }) => inAxes[i] !== null), sizes = own.map(({ size }) => size);
    const entries = Array.from({ length: sizes.reduce((a, b) => a * b, 1) }, () => entry(input));
    const whole = (): Tensor =>
      fromNumbers(entries.flat(), [...sizes.toReversed(), ...input.shape], input.dtype, device);
    // The batch axes are in front, the innermost last. Each goes to its place among the axes that its call sees.
    return scope(() =>
      own.reduce((t, { inAxes }, level) => {
        const front = own.length - 1 - level, axis = inAxes[i]!;
        return t.moveaxis(front, axis < 0 ? axis : front + axis);
      }, whole())
    );
  });
}
