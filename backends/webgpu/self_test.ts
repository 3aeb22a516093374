// Tries each fast path that no specification vouches for, and withdraws those that give a wrong bit.
import type { DType } from "../../dispatch/dtype.ts";
import { builtin } from "../../compiler/ir/control.ts";
import type { Value } from "../../compiler/ir/value.ts";
import { defineKernel, WORKGROUP_SIZE } from "./kernels/define.ts";
import type { Binding } from "./runtime/buffers.ts";
import { mayReadEarly } from "./runtime/early_read.ts";
import type { Gpu } from "./runtime/gpu.ts";

/** A computation on pairs of floats that the host can do as well. */
interface Probe {
  readonly name: string;
  readonly dtype: DType;
  readonly array: Float32ArrayConstructor | Float64ArrayConstructor;
  readonly pairs: readonly (readonly [number, number])[];
  onDevice(x: Value, y: Value): Value[];
  onHost(x: number, y: number): number[];
}

/** Quotients and roots that an approximation gets wrong now and then. */
const IRREGULAR = Array.from({ length: 48 }, (_, i) => [Math.SQRT2 ** i / 7, Math.PI * (i + 1)] as const);

const FLOAT64: Probe = {
  name: "float64",
  dtype: "float64",
  array: Float64Array,
  pairs: [
    [5e-324, 1e-310],
    [1e-308, 3],
    [3e-320, 0.5],
    [1.7e308, 1e308],
    [0, -0],
    [Infinity, 0],
    [NaN, 1],
    ...IRREGULAR,
  ],
  onDevice: (x, y) => [x.add(y), x.mul(y), x.div(y), x.sqrt()],
  onHost: (x, y) => [x + y, x * y, x / y, Math.sqrt(x)],
};

const HALF_PACKING: Probe = {
  name: "halfPacking",
  dtype: "float32",
  array: Float32Array,
  // Ties, subnormals, and the border of overflow.
  pairs: [[2049, 2051], [2 ** -25, 3 * 2 ** -25], [1.1 * 2 ** -25, -1e-6], [65519, 65520], [-1e30, NaN], [
    -0,
    0.3,
  ], [-1e-40, 1.0007]],
  onDevice: (x, y) => [x, y].map((value) => value.cast("float16").cast("float32")),
  onHost: (x, y) => [x, y].map(Math.f16round),
};

/** Reductions count on a subgroup being made of threads with neighbouring numbers. */
const SUBGROUPS: Probe = {
  name: "subgroups",
  dtype: "float32",
  array: Float32Array,
  pairs: Array.from({ length: WORKGROUP_SIZE }, (_, thread) => [thread, 0]),
  onDevice: (
    x,
  ) => [
    x.shuffleXor(builtin("subgroupSize").shr(1)).cast("uint32").xor(builtin("subgroupSize").shr(1)).cast(
      "float32",
    ),
    x.shuffleXor(1),
  ],
  onHost: (thread) => [thread, thread ^ 1],
};

const launchProbe = defineKernel<Probe, { input: Binding; output: Binding }>({
  name: ({ name }) => `probe_${name}`,
  key: ({ name }) => name,
  build(k, { dtype, pairs, onDevice }) {
    k.workgroupSize = pairs.length;
    const thread = k.globalThread(), input = k.input("input", dtype, (args) => args.input);
    const output = k.output("output", dtype, (args) => args.output);
    const results = onDevice(input.load(thread.mul(2)), input.load(thread.mul(2).add(1)));
    results.forEach((result, i) => output.store(thread.mul(results.length).add(i), result));
  },
});

async function passes(gpu: Gpu, probe: Probe): Promise<boolean> {
  const operands = new probe.array(probe.pairs.flat());
  const wanted = new probe.array(
    probe.pairs.flatMap((_, i) => probe.onHost(operands[2 * i], operands[2 * i + 1])),
  );
  const [input, output] = [operands, wanted].map(({ byteLength }) => ({
    memory: gpu.allocate(byteLength),
    byteOffset: 0,
    byteLength,
  }));
  try {
    gpu.write(input.memory, new Uint8Array(operands.buffer));
    launchProbe(gpu, probe, { input, output }, 1);
    const got = new probe.array((await gpu.read(output.memory, 0, output.byteLength)).buffer);
    return wanted.every((value, i) => Object.is(value, got[i]));
  } catch {
    return false;
  } finally {
    gpu.free(input.memory);
    gpu.free(output.memory);
  }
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

export async function runSelfTests(gpu: Gpu): Promise<void> {
  if (mayReadEarly()) {
    gpu.reader.early = true;
    // The first read is an awaited one, and warms the staging buffer for the others.
    for (const value of [1, 2, 3]) {
      if (!await readsBack(gpu, value) || gpu.reader.retries > 0) gpu.reader.early = false;
    }
  }
  if (gpu.abilities.float64 && !await passes(gpu, FLOAT64)) gpu.withdraw({ float64: false });
  if (gpu.abilities.exactHalfPacking && !await passes(gpu, HALF_PACKING)) {
    gpu.withdraw({ exactHalfPacking: false });
  }
  if (gpu.abilities.subgroups && !await passes(gpu, SUBGROUPS)) gpu.withdraw({ subgroups: false });
  gpu.pool.trim(0);
}
