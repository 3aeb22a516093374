// Philox4x32-10. Each thread turns its own number into four words.
import { DTYPES } from "../../../dispatch/dtype.ts";
import type { Kernel } from "../../../dispatch/registry.ts";
import type { ScalarOperand } from "../../../dispatch/scalar.ts";
import type { RandomAttributes } from "../../../dispatch/stubs.ts";
import { returnIf } from "../../../compiler/ir/control.ts";
import { localArray } from "../../../compiler/ir/memory.ts";
import { randomElements } from "../../../compiler/numerics/philox.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Access } from "./access.ts";
import { defineKernel, WORKGROUP_SIZE } from "./define.ts";
import { piecesOf } from "./pieces.ts";
import { withWorkspace } from "./workspace.ts";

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
    const seed = k.uniform("seed", "uint64", (args) => args.scalars[0].value);
    returnIf(thread.ge(k.index("blocks", (args) => Math.ceil(args.size / width))));
    const block = k.index("firstBlock", (args) => args.start / width).add(thread);
    const stream = k.index("stream", (args) => args.stream), lanes = localArray(dtype, width);
    const largest = bounded ? k.uniform("largest", dtype, (args) => args.scalars[1].value) : undefined;
    randomElements(dtype, block, stream, seed, largest).forEach((element, i) => lanes.store(i, element));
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
