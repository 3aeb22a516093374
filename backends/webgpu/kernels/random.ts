// Philox4x32-10. Each thread turns its own number into four words.
import { DTYPES } from "../../../dispatch/dtype.ts";
import type { Kernel } from "../../../dispatch/registry.ts";
import type { ScalarOperand } from "../../../dispatch/scalar.ts";
import type { RandomAttributes } from "../../../dispatch/stubs.ts";
import { repeat, returnIf } from "../../../compiler/ir/control.ts";
import { localArray, variable } from "../../../compiler/ir/memory.ts";
import { constant, join, type Value } from "../../../compiler/ir/value.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Access } from "./access.ts";
import { defineKernel, WORKGROUP_SIZE } from "./define.ts";
import { piecesOf } from "./pieces.ts";
import { withWorkspace } from "./workspace.ts";

export function philox(counter: readonly Value[], key: readonly Value[]): Value[] {
  const state = counter.map(variable);
  repeat(10, (round) => {
    const [a, b, c, d] = state.map((word) => word.get());
    const next = [
      c.mulHigh(0xcd9e8d57).xor(b).xor(key[0].add(round.mul(0x9e3779b9))),
      c.mul(0xcd9e8d57),
      a.mulHigh(0xd2511f53).xor(d).xor(key[1].add(round.mul(0xbb67ae85))),
      a.mul(0xd2511f53),
    ];
    next.forEach((word, i) => state[i].set(word));
  });
  return state.map((word) => word.get());
}

/** The whole part of `largest + 1` times the fraction whose digits are `high` and `low`. */
function scaleFraction(low: Value, high: Value, largest: Value): Value {
  const range = largest.add(1), middle = high.mul(range);
  const carry = middle.add(low.mulHigh(range)).lt(middle).cast(range.type);
  return range.eq(0).select(high, high.mulHigh(range).add(carry));
}

interface Form {
  readonly dtype: "uint32" | "uint64";
  readonly bounded: boolean;
}

interface Args {
  readonly output: Access;
  readonly start: number;
  readonly size: number;
  readonly stream: number;
  readonly scalars: readonly ScalarOperand[];
}

/** How many elements come from one block of four words. */
function lanesOf({ dtype, bounded }: Form): number {
  return (bounded ? 8 : 16) / DTYPES[dtype].bytes;
}

const launch = defineKernel<Form, Args>({
  name: ({ dtype }) => `random_${dtype}`,
  build(k, form) {
    const { dtype, bounded } = form, width = lanesOf(form), thread = k.globalThread();
    const output = k.output("output", dtype, (args) => args.output);
    const seed = k.uniform("seed", "uint64", (args) => args.scalars[0].value), zero = constant("uint32", 0);
    returnIf(thread.ge(k.index("blocks", (args) => Math.ceil(args.size / width))));
    const block = k.index("firstBlock", (args) => args.start / width).add(thread);
    const words = philox([block, zero, k.index("stream", (args) => args.stream), zero], [
      seed.low(),
      seed.high(),
    ]);
    const draws = dtype === "uint32" ? words : [0, 2].map((i) => join(dtype, words[i], words[i + 1]));
    const largest = bounded && k.uniform("largest", dtype, (args) => args.scalars[1].value);
    const lanes = localArray(dtype, width);
    for (let i = 0; i < width; i++) {
      lanes.store(i, largest ? scaleFraction(draws[2 * i], draws[2 * i + 1], largest) : draws[i]);
    }
    output.storeVector(k.index("outputAt", (args) => args.output.offset / width).add(thread), lanes);
  },
});

export const randomWords: Kernel<RandomAttributes, GpuMemory> = ({ backend, inputs, outputs, attributes }) =>
  withWorkspace(backend, (space) => {
    const form = { dtype: outputs[0].dtype as Form["dtype"], bounded: inputs.length > 1 };
    for (const { start, size, accesses: [output] } of piecesOf(space, outputs, 64)) {
      const args = { output, start, size, stream: attributes.stream, scalars: inputs as ScalarOperand[] };
      launch(space.gpu, form, args, Math.ceil(size / lanesOf(form) / WORKGROUP_SIZE));
    }
  });
