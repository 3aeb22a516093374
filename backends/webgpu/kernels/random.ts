// Philox4x32-10. Each thread turns its own number into four words.
import { type DType, DTYPES } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import type { Kernel } from "../../../dispatch/registry.ts";
import type { ScalarOperand } from "../../../dispatch/scalar.ts";
import type { RandomAttributes } from "../../../dispatch/stubs.ts";
import { returnIf } from "../../../compiler/ir/control.ts";
import { localArray } from "../../../compiler/ir/memory.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import { randomElements } from "../../../compiler/numerics/philox.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Access } from "./access.ts";
import { defineKernel, type KernelBuilder, WORKGROUP_SIZE } from "./define.ts";
import { piecesOf } from "./pieces.ts";
import { withWorkspace } from "./workspace.ts";

interface Form {
  readonly dtype: "uint32" | "uint64";
  readonly bounded: boolean;
  /** The dtype of the keys, if they are loaded. */
  readonly keys?: DType;
}

interface Args {
  readonly output: Access;
  readonly start: number;
  readonly size: number;
  readonly stream: number;
  readonly scalars: readonly ScalarOperand[];
  readonly keys?: Access;
  /** How many elements each key fills. */
  readonly perKey: number;
}

/** How many elements come from one block of four words. */
function lanesOf({ dtype, bounded }: Form): number {
  return (bounded ? 8 : 16) / DTYPES[dtype].bytes;
}

/** The key of the output's `block`-th block, and that block's number among those of the key. */
function keyAndCounter(k: KernelBuilder<Args>, form: Form, block: Value): { seed: Value; block: Value } {
  if (!form.keys) return { seed: k.uniform("seed", "uint64", (args) => args.scalars[0].value), block };
  const blocks = k.index("blocksPerKey", (args) => Math.ceil(args.perKey / lanesOf(form))),
    row = block.div(blocks);
  const step = k.index("keyStep", (args) => args.keys!.strides[0] ?? 0);
  const at = k.index("keyAt", (args) => args.keys!.offset).add(row.mul(step));
  const seed = k.input("keys", form.keys, (args) => args.keys!).load(at).cast("uint64");
  return { seed, block: block.sub(row.mul(blocks)) };
}

const launch = defineKernel<Form, Args>({
  name: ({ dtype }) => `random_${dtype}`,
  build(k, form) {
    const { dtype, bounded } = form, width = lanesOf(form), thread = k.globalThread();
    const output = k.output("output", dtype, (args) => args.output);
    returnIf(thread.ge(k.index("blocks", (args) => Math.ceil(args.size / width))));
    const { seed, block } = keyAndCounter(
      k,
      form,
      k.index("firstBlock", (args) => args.start / width).add(thread),
    );
    const stream = k.index("stream", (args) => args.stream), lanes = localArray(dtype, width);
    const largest = bounded ? k.uniform("largest", dtype, (args) => args.scalars[1].value) : undefined;
    randomElements(dtype, block, stream, seed, largest).forEach((element, i) => lanes.store(i, element));
    output.storeVector(k.index("outputAt", (args) => args.output.offset / width).add(thread), lanes);
  },
});

export const randomWords: Kernel<RandomAttributes, GpuMemory> = ({ backend, inputs, outputs, attributes }) =>
  withWorkspace(backend, (space) => {
    const view = inputs[0].kind === "view" ? inputs[0] : undefined, keys = view && space.bind(view);
    const form = { dtype: outputs[0].dtype as Form["dtype"], bounded: inputs.length > 1, keys: view?.dtype };
    const perKey = sizeOf(outputs[0].shape) / sizeOf(view?.shape ?? []), scalars = inputs as ScalarOperand[];
    for (const { start, size, accesses: [output] } of piecesOf(space, outputs, 64)) {
      const args = { output, start, size, stream: attributes.stream, scalars, keys, perKey };
      launch(space.gpu, form, args, Math.ceil(size / lanesOf(form) / WORKGROUP_SIZE));
    }
  });
