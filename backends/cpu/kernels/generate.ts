// The kernels whose elements follow from their places alone: counting, and random words.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import type { ScalarOperand } from "../../../dispatch/scalar.ts";
import type { RandomAttributes } from "../../../dispatch/stubs.ts";
import { randomElements } from "../../../compiler/numerics/philox.ts";
import { ALIGNMENT } from "../runtime/block.ts";
import type { Cpu } from "../runtime/cpu.ts";
import { denseRun, storeVector } from "../vector/access.ts";
import { compute } from "../vector/vectorize.ts";
import { type CpuKernel, type CpuView, defineKernel } from "./define.ts";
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
}

const launchRandom = defineKernel<
  RandomForm,
  Args & RandomAttributes & { scalars: readonly ScalarOperand[] }
>({
  build(k, { dtype, bounded }) {
    // Each lane turns one counter into this many bytes.
    const stride = bounded ? 8 : 16,
      lanes = k.lanes(ALIGNMENT / stride),
      output = k.address((args) => args.output);
    const seed = lanes.splat("uint64", k.scalar("uint64", ({ scalars }) => scalars[0].value), k.entry);
    const stream = lanes.splat("uint32", k.int((args) => args.stream), k.entry);
    const largest = bounded
      ? lanes.splat(dtype, k.scalar(dtype, ({ scalars }) => scalars[1].value), k.entry)
      : undefined;
    eachItem(k, (line) => {
      const counter = lanes.numbers(line.mul(lanes.count)), first = output.add(line.mul(ALIGNMENT));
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
  const form = { dtype: output.dtype as RandomForm["dtype"], bounded: inputs.length > 1 },
    share = shareOut(linesOf(output), 40);
  launchRandom(
    backend as Cpu,
    form,
    { output, share, stream, scalars: inputs as ScalarOperand[] },
    share.tasks,
  );
};
