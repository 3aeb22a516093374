// The kernels whose elements follow from their places alone: counting, and random words.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import type { ScalarOperand } from "../../../dispatch/scalar.ts";
import type { RandomAttributes } from "../../../dispatch/stubs.ts";
import { readScalar } from "../../../dispatch/view.ts";
import { randomElements } from "../../../compiler/numerics/philox.ts";
import { ALIGNMENT } from "../runtime/block.ts";
import type { Cpu } from "../runtime/cpu.ts";
import { denseRun, storeVector } from "../vector/access.ts";
import type { Lanes } from "../vector/lanes.ts";
import type { Vector } from "../vector/vector.ts";
import { compute } from "../vector/vectorize.ts";
import type { Expression } from "../wasm/expression.ts";
import { local } from "../wasm/function.ts";
import { load } from "../wasm/memory.ts";
import { type CpuKernel, type CpuView, defineKernel, type KernelBuilder } from "./define.ts";
import { eachItem, type Share, shareOut } from "./tasks.ts";

/** An item is one line of the output's block, which is padded to whole ones. */
interface Args {
  readonly output: CpuView;
  readonly share: Share;
}

function linesOf({ dtype, shape }: CpuView): number {
  return Math.ceil(sizeOf(shape) * DTYPES[dtype].bytes / ALIGNMENT);
}

const launchIota = defineKernel<null, Args>({
  build(k) {
    const lanes = k.lanes(ALIGNMENT / 4), output = k.address((args) => args.output);
    eachItem(
      k,
      (line) =>
        storeVector(
          denseRun("uint32", output.add(line.mul(ALIGNMENT))),
          lanes.numbers(line.mul(lanes.count)),
        ),
    );
  },
});

export const iota: CpuKernel = ({ backend, outputs: [output] }) => {
  const share = shareOut(linesOf(output), 4);
  launchIota(backend as Cpu, null, { output, share }, share.tasks);
};

interface RandomForm {
  readonly dtype: "uint32" | "uint64";
  readonly bounded: boolean;
  /** Whether each row has a key of its own. */
  readonly batched: boolean;
}

interface RandomArgs extends Args, RandomAttributes {
  readonly key: ScalarOperand | CpuView;
  readonly largest: ScalarOperand;
}

/** Gives a line's key, and its number among the lines of that key. */
type KeyFinder = (line: Expression) => { seed: Vector; inRow: Expression };

function sharedKey(k: KernelBuilder<RandomArgs>, lanes: Lanes): KeyFinder {
  const seed = lanes.splat("uint64", k.scalar("uint64", ({ key }) => (key as ScalarOperand).value), k.entry);
  return (line) => ({ seed, inRow: line });
}

function keyOfRow(k: KernelBuilder<RandomArgs>, lanes: Lanes): KeyFinder {
  const keys = k.address(({ key }) => key as CpuView),
    step = k.int(({ key }) => 8 * (key as CpuView).strides[0]);
  const lines = k.int(({ output }) => linesOf(output) / output.shape[0]);
  return (line) => {
    const row = local(line.div(lines)), key = local(load("uint64", keys.add(row.mul(step))));
    return { seed: lanes.splat("uint64", key), inRow: line.sub(row.mul(lines)) };
  };
}

const launchRandom = defineKernel<RandomForm, RandomArgs>({
  build(k, { dtype, bounded, batched }) {
    // Each lane turns one counter into this many bytes.
    const stride = bounded ? 8 : 16,
      lanes = k.lanes(ALIGNMENT / stride),
      output = k.address((args) => args.output);
    const keyOf = batched ? keyOfRow(k, lanes) : sharedKey(k, lanes);
    const stream = lanes.splat("uint32", k.int((args) => args.stream), k.entry);
    const largest = bounded
      ? lanes.splat(dtype, k.scalar(dtype, (args) => args.largest.value), k.entry)
      : undefined;
    eachItem(k, (line) => {
      const { seed, inRow } = keyOf(line);
      const counter = lanes.numbers(inRow.mul(lanes.count)), first = output.add(line.mul(ALIGNMENT));
      compute(
        lanes,
        (read) => randomElements(dtype, read(counter), read(stream), read(seed), largest && read(largest)),
      )
        .forEach((vector, i) =>
          storeVector(
            { dtype, movement: "strided", address: first.add(i * DTYPES[dtype].bytes), stride },
            vector,
          )
        );
    });
  },
});

export const randomWords: CpuKernel<RandomAttributes> = (
  { backend, inputs, outputs: [output], attributes: { stream } },
) => {
  const [given, largest] = inputs, batched = given.kind === "view" && given.shape.length > 0;
  const key = given.kind === "view" && !batched ? readScalar(given) : given;
  const form = { dtype: output.dtype as RandomForm["dtype"], bounded: inputs.length > 1, batched };
  const share = shareOut(linesOf(output), 40);
  launchRandom(
    backend as Cpu,
    form,
    { output, share, stream, key, largest: largest as ScalarOperand },
    share.tasks,
  );
};
