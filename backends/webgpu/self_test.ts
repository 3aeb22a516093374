// Tries each fast path that no specification vouches for, and withdraws those that give a wrong bit. Rounding to
// nearest even is among them: WGSL lets a result go to either neighbour.
import { builtin, range } from "../../compiler/ir/control.ts";
import type { Value } from "../../compiler/ir/value.ts";
import { defineKernel, WORKGROUP_SIZE } from "./kernels/define.ts";
import type { Abilities } from "./runtime/abilities.ts";
import type { Binding } from "./runtime/buffers.ts";
import { mayReadEarly } from "./runtime/early_read.ts";
import type { Gpu } from "./runtime/gpu.ts";

/** A computation on pairs of floats that the host can do as well. */
interface Probe {
  readonly name: string;
  /** How a device that fails it differs. */
  readonly otherwise: Partial<Abilities>;
  readonly pairs: readonly (readonly [number, number])[];
  onDevice(x: Value, y: Value): Value[];
  onHost(x: number, y: number): number[];
}

/** Quotients and roots that an approximation gets wrong now and then. */
const IRREGULAR = Array.from({ length: 48 }, (_, i) => [Math.SQRT2 ** i / 7, Math.PI * (i + 1)] as const);

/**
 * Sums and products that are ties, or lie just beside one, towards an even and an odd neighbour, with either sign.
 * `ulp` is the step after 1.
 */
function hardToRound(ulp: number): [number, number][] {
  const terms = [1 / 2, 1 / 2 + ulp, 1 / 2 - ulp, 1 / 4, 3 / 4].map((share) => share * ulp);
  const pairs = [1, 1 + ulp, 1 + 3 * ulp].flatMap((x) =>
    [...terms, 1.5, 1.5 + ulp, 1.25, x].map((y) => [x, y])
  );
  return pairs.flatMap(([x, y]) => [[x, y], [-x, y]]);
}

const ROUNDING: Probe = {
  name: "rounding",
  otherwise: { misrounds: true },
  pairs: [...hardToRound(2 ** -23), ...IRREGULAR],
  onDevice(x, y) {
    const product = x.fastMul(y).pin();
    // The last shows a product that is fused in spite of its pin.
    return [x.fastAdd(y), x.fastSub(y), product, product.fastSub(x)];
  },
  onHost: (x, y) => [x + y, x - y, x * y, Math.fround(x * y) - x],
};

const FLOAT64: Probe = {
  name: "float64",
  otherwise: { float64: false },
  pairs: [
    [5e-324, 1e-310],
    [1e-308, 3],
    [3e-320, 0.5],
    [1.7e308, 1e308],
    [0, -0],
    [Infinity, 0],
    [NaN, 1],
    ...hardToRound(2 ** -52),
    ...IRREGULAR,
  ],
  onDevice: (x, y) => [x.add(y), x.sub(y), x.mul(y), x.div(y), x.sqrt()],
  onHost: (x, y) => [x + y, x - y, x * y, x / y, Math.sqrt(x)],
};

const HALF_PACKING: Probe = {
  name: "halfPacking",
  otherwise: { exactHalfPacking: false },
  // Ties, subnormals, and the border of overflow.
  pairs: [
    [2049, 2051],
    [2 ** -25, 3 * 2 ** -25],
    [1.1 * 2 ** -25, -1e-6],
    [65519, 65520],
    [-1e30, NaN],
    [-0, 0.3],
    [-1e-40, 1.0007],
  ],
  onDevice: (x, y) => [x, y].map((value) => value.cast("float16").cast("float32")),
  onHost: (x, y) => [x, y].map(Math.f16round),
};

/** Reductions count on a subgroup being made of threads with neighbouring numbers. */
const SUBGROUPS: Probe = {
  name: "subgroups",
  otherwise: { subgroups: false },
  pairs: Array.from({ length: WORKGROUP_SIZE }, (_, thread) => [thread, 0]),
  onDevice(x) {
    const half = builtin("subgroupSize").shr(1);
    return [x.shuffleXor(half).cast("uint32").xor(half).cast("float32"), x.shuffleXor(1)];
  },
  onHost: (thread) => [thread, thread ^ 1],
};

/** Probes that share a kernel, since compiling is most of the cost. */
interface Trial {
  readonly dtype: "float32" | "float64";
  readonly probes: readonly Probe[];
}

const ARRAYS = { float32: Float32Array, float64: Float64Array };

function threadsOf({ probes }: Trial): number {
  return Math.max(...probes.map(({ pairs }) => pairs.length));
}

const launchTrial = defineKernel<Trial, { input: Binding; output: Binding }>({
  name: ({ probes }) => `probe_${probes.map(({ name }) => name).join("_")}`,
  key: ({ probes }) => probes.map(({ name }) => name).join(),
  build(k, trial) {
    const { dtype, probes } = trial;
    k.workgroupSize = threadsOf(trial);
    const thread = k.globalThread(), input = k.input("input", dtype, (args) => args.input);
    const output = k.output("output", dtype, (args) => args.output);
    const results = probes.flatMap(({ onDevice }, i) => {
      const at = thread.mul(probes.length).add(i).mul(2);
      return onDevice(input.load(at), input.load(at.add(1)));
    });
    results.forEach((result, i) => output.store(thread.mul(results.length).add(i), result));
  },
});

/** The probes that give a wrong bit: all of them, if the kernel does not run. */
async function failuresIn(gpu: Gpu, trial: Trial): Promise<ReadonlySet<Probe>> {
  const array = ARRAYS[trial.dtype];
  // Each thread takes a pair of each probe. A short list starts over.
  const cases = range(threadsOf(trial)).flatMap((thread) =>
    trial.probes.map((probe) => ({ probe, pair: probe.pairs[thread % probe.pairs.length] }))
  );
  const operands = new array(cases.flatMap(({ pair }) => pair));
  const results = cases.flatMap(({ probe }, i) =>
    probe.onHost(operands[2 * i], operands[2 * i + 1]).map((value) => ({ probe, value }))
  );
  const wanted = new array(results.map(({ value }) => value));
  const [input, output] = [operands, wanted].map(({ byteLength }) => ({
    memory: gpu.allocate(byteLength),
    byteOffset: 0,
    byteLength,
  }));
  try {
    gpu.write(input.memory, new Uint8Array(operands.buffer));
    launchTrial(gpu, trial, { input, output }, 1);
    const got = new array((await gpu.read(output.memory, 0, output.byteLength)).buffer);
    return new Set(results.filter((_, i) => !Object.is(wanted[i], got[i])).map(({ probe }) => probe));
  } catch {
    return new Set(trial.probes);
  } finally {
    gpu.free(input.memory);
    gpu.free(output.memory);
  }
}

async function runTrial(gpu: Gpu, dtype: Trial["dtype"], ...probes: Probe[]): Promise<void> {
  for (const { otherwise } of await failuresIn(gpu, { dtype, probes })) gpu.withdraw(otherwise);
}

async function readsBack(gpu: Gpu, value: number): Promise<boolean> {
  const bytes = new Uint8Array(64).fill(value), memory = gpu.allocate(bytes.length);
  try {
    gpu.write(memory, bytes);
    return (await gpu.read(memory, 0, bytes.length)).every((byte) => byte === value);
  } catch {
    return false;
  } finally {
    gpu.free(memory);
  }
}

export async function runSelfTests(gpu: Gpu, portable: boolean): Promise<void> {
  if (!portable && mayReadEarly()) {
    gpu.reader.early = true;
    // The first read is an awaited one, and warms the staging buffer for the others.
    for (const value of [1, 2, 3]) {
      if (!await readsBack(gpu, value) || gpu.reader.retries > 0) gpu.reader.early = false;
    }
  }
  const { exactHalfPacking, float64, subgroups } = gpu.abilities;
  await runTrial(gpu, "float32", ROUNDING, ...(exactHalfPacking ? [HALF_PACKING] : []));
  if (float64) await runTrial(gpu, "float64", FLOAT64);
  if (subgroups) await runTrial(gpu, "float32", SUBGROUPS);
  gpu.pool.trim(0);
}
