// How many kernels typical programs become, and what makes a new pipeline.
import assert from "node:assert/strict";
import { SMALL_SIZE } from "../../../backends/webgpu/kernels/reduce/geometry.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import { fuse, ones, random, scope, tensor, where } from "../../../mod.ts";
import { evaluate } from "../../support/check.ts";
import { findDifference } from "../../support/compare.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { spent } from "./gpu_support.ts";

async function useGpu(settings) {
  const gpu = await gpuBackend(settings);
  useBackend(gpu);
  return gpu;
}

const waves = (shape, phase, device) =>
  tensor(Float32Array.from({ length: sizeOf(shape) }, (_, i) => 9 * Math.sin(i + phase)), { shape, device });

/** Runs `fused` on the GPU and `fn` on the CPU. `error` is a share of a result's largest magnitude. */
async function assertRuns(gpu, dispatches, fn, shapes, error = 0, fused = fuse(fn)) {
  const [onGpu, onCpu] = ["webgpu", "cpu"].map((device) => shapes.map((shape, i) => waves(shape, i, device)));
  let results;
  assert.equal((await spent(gpu, () => results = fused(...onGpu))).dispatches, dispatches);
  const [actual, expected] = await Promise.all([evaluate(() => results), evaluate(() => fn(...onCpu))]);
  expected.forEach((wanted, i) => {
    const values = error ? new Float32Array(wanted.bytes.buffer) : [];
    const bound = error * values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    assert.equal(findDifference(actual[i], wanted, "exact", values.map(() => bound)), undefined);
  });
}

const ROWS = { axis: -1, keepdims: true }, MATRIX = [12, 500];
const mixed = (x, y) => where(x.remainder(7).lt(3), x.floorDivide(2), x.mul(y).add(1));
const distance = (x, y) => x.sub(y).square().sum().sqrt();

function layerNorm(x, gain, bias) {
  const centred = x.sub(x.mean(ROWS));
  return centred.mul(centred.square().mean(ROWS).add(1e-5).rsqrt()).mul(gain).add(bias);
}

for (const portable of [false, true]) {
  const mode = portable ? "portable" : "native";

  gpuTest(`connected elementwise work is one kernel (${mode})`, async () => {
    const gpu = await useGpu({ portable });
    await assertRuns(gpu, 1, mixed, [[1001], [1001]]);
    const several = (x, row) => {
      const shared = x.transpose().mul(row.slice("::-1")).astype("int8");
      return [shared.add(100), shared.astype("float16").div(3), fuse((t) => t.gt(0))(shared)];
    };
    await assertRuns(gpu, 1, several, [[7, 9], [7]]);
    await assertRuns(gpu, 1, (x) => x.neg().slice("1:").sub(x.abs().slice(":-1")).transpose().neg(), [[
      5,
      6,
    ]]);
  });

  gpuTest(`elementwise work after a product runs in its kernel (${mode})`, async () => {
    const gpu = await useGpu({ portable }), layer = (x, w, bias) => x.matmul(w).add(bias).relu();
    for (const rows of [1, 40]) await assertRuns(gpu, 1, layer, [[rows, 16], [16, 24], [24]], 1e-5);
    const both = (x, w) => ((h) => [h, h.neg()])(x.matmul(w));
    await assertRuns(gpu, 1, both, [[40, 16], [16, 23]], 1e-5);
  });

  gpuTest(`a five-point stencil is one kernel, however it is written (${mode})`, async () => {
    const gpu = await useGpu({ portable }), INNER = "1:-1";
    const around = (u) =>
      u.slice(":-2", INNER).add(u.slice("2:", INNER)).add(u.slice(INNER, ":-2")).add(u.slice(INNER, "2:"));
    const stencils = [
      (u) => u.roll(1, 0).add(u.roll(-1, 0)).add(u.roll(1, 1)).add(u.roll(-1, 1)).sub(u.mul(4)),
      (u) => around(u.pad([[1, 1], [1, 1]])),
      ...["edge", "reflect", "symmetric", "wrap"].map((mode) => (u) => around(u.pad(1, { mode }))),
      (u) => u.with([INNER, INNER], around(u).mul(0.25)),
    ];
    const bytes = (u) => stencils[0](u.abs().astype("uint8"));
    for (const fn of stencils) await assertRuns(gpu, 1, fn, [[9, 11]]);
    // A large one stores its middle in vectors, and its edges in a second dispatch.
    for (const fn of stencils) await assertRuns(gpu, 2, fn, [[1030, 1040]]);
    await assertRuns(gpu, 3, bytes, [[1060, 1056]]);
  });

  gpuTest(`a costly value is stored for a large kernel that broadcasts it (${mode})`, async () => {
    const gpu = await useGpu({ portable }), turned = (x, row) => x.mul(row.sin());
    await assertRuns(gpu, 1, turned, [[8, 64], [64]], 1e-6);
    await assertRuns(gpu, 2, turned, [[512, 64], [64]], 1e-6);
    await assertRuns(gpu, 1, (x, row) => x.mul(row.neg()), [[512, 64], [64]]);
  });

  gpuTest(
    `a costly value that a product reads is not computed again for its column sums (${mode})`,
    async () => {
      await useGpu({ portable });
      const both = fuse((x) => ((h) => [h.matmul(x.transpose()), h.sum(0)])(x.sin()));
      const { kernels } = scope(() => both.explain(ones([256, 128])));
      assert.equal(kernels.filter(({ name }) => name.includes("sin")).length, 1);
    },
  );

  gpuTest(`small tensors with the same update share dispatches (${mode})`, async () => {
    const gpu = await useGpu({ portable }), shapes = [[3], [700], [5, 7], [1], [64, 64], [2, 2]];
    const decay = (...all) => all.map((t, i) => t.mul(0.9).add(i));
    await assertRuns(gpu, Math.ceil(6 / Math.floor(gpu.abilities.maxStorageBuffers / 2)), decay, shapes);
  });

  gpuTest(`work before and after a reduction joins it (${mode})`, async () => {
    const gpu = await useGpu({ portable });
    await assertRuns(gpu, 1, distance, [[100], [100]], 2e-6);
    await assertRuns(gpu, 2, distance, [[300_000], [300_000]], 2e-6);
    await assertRuns(gpu, 1, (x) => x.max(0).sub(x.min(0)), [MATRIX]);
  });

  gpuTest(`reduce-then-broadcast over rows is one kernel (${mode})`, async () => {
    const gpu = await useGpu({ portable });
    await assertRuns(gpu, 1, layerNorm, [MATRIX, [500], [500]], 4e-6);
    for (const op of ["softmax", "variance", "logsumexp"]) {
      await assertRuns(gpu, 1, (x) => x[op](-1), [MATRIX], 8e-6, (x) => x[op](-1));
    }
  });
}

gpuTest("long rows keep their bits, in one workgroup and across many", async () => {
  const gpu = await useGpu(), centre = (x) => x.sub(x.max(ROWS)).astype("float16");
  await assertRuns(gpu, 1, centre, [[2, 2 ** 13]]);
  await assertRuns(gpu, 3, centre, [[2, 2 ** 17 + 1]]);
  const several = (x, y) => [x.mul(y).argmax(1), x.astype("int8").sum(1).add(x.min(1).gt(y.slice(0)))];
  await assertRuns(gpu, 2, several, [[3, 100_001], [100_001]]);
});

gpuTest("large tensors keep their bits, however many threads share a row", async () => {
  const centre = (x) => x.sub(x.max(ROWS)).argmin(1);
  for (const settings of [{ unroll: true }, { portable: true }]) {
    const gpu = await useGpu(settings);
    for (const length of [20, 300, 2000, 8192]) {
      await assertRuns(gpu, 1, centre, [[Math.ceil((SMALL_SIZE + 1) / length), length]]);
    }
  }
});

gpuTest("tensors that share a dispatch do not share their faults", async () => {
  const gpu = await useGpu(), x = tensor([1, 2]), spoiled = x.take(tensor([0, 9], { dtype: "int32" }));
  const bump = fuse((...all) => all.map((t) => t.add(1)));
  // The second time, the fault is known before the launch.
  for (let turn = 0; turn < 2; turn++) {
    let results;
    assert.equal((await spent(gpu, () => results = bump(x.slice("1:"), spoiled, tensor([5])))).dispatches, 1);
    await assert.rejects(results[1].data(), /take/);
    assert.deepEqual([await results[0].item(), await results[2].item()], [3, 6]);
  }
});

gpuTest("a sum of 40 inputs is split at the binding limit", async () => {
  const total = (...terms) => terms.reduce((a, b) => a.add(b));
  await assertRuns(await useGpu({ portable: true }), 7, total, Array(40).fill([33]));
});

gpuTest("common work is done once, and dead work not at all", async () => {
  await useGpu();
  const [{ ir }, ...others] = fuse((x, y) => {
    x.sub(y).sum();
    return x.div(y).mul(x.div(y));
  }).explain(waves([8], 0), waves([8], 1)).kernels;
  assert.deepEqual([others.length, ir.match(/float32 = \w+\(/g)], [0, ["float32 = div(", "float32 = mul("]]);
});

/** The pipelines that each call after the first compiles. */
async function pipelinesFor(fn, shapes) {
  const gpu = await useGpu(), fused = fuse(fn), counts = [];
  for (const [i, k] of [2, 3, 0, -0.5, 1, 2 ** 40].entries()) {
    counts.push((await spent(gpu, () => fused(waves(shapes[i], 0), k))).pipelines);
  }
  return counts.slice(1);
}

gpuTest("new sizes and scalar values compile no pipeline", async () => {
  const programs = [
    (x, k) => where(x.remainder(k).lt(3), x.pow(k), x.mul(2).add(x.shape[0])),
    (x, k) => x.astype("int64").floorDivide(Math.trunc(k)).gt(k),
    (x, k) => x.sub(x.slice(0)).mul(k).sum(),
  ];
  const shapes = [[3, 8], [5, 12], [2, 2001], [700, 100], [9, 2], [3, 7]];
  for (const fn of programs) assert.deepEqual(await pipelinesFor(fn, shapes), [0, 0, 0, 0, 0], `${fn}`);
});

gpuTest("a kernel that stores whole rows has a pipeline for each alignment and class of length", async () => {
  const shapes = [[3, 8], [700, 100], [3, 7], [2, 1001], [2, 1025], [9, 2047]];
  const centre = (x, k) => x.mul(k).sub(x.max(ROWS));
  assert.deepEqual(await pipelinesFor(centre, shapes), [0, 1, 0, 1, 0]);
});

gpuTest("a reduction may follow a vector kernel that has the same bindings", async () => {
  const gpu = await useGpu(), fn = (x) => [x.neg(), x.abs(), x.max()];
  await assertRuns(gpu, 2, fn, [[16]]);
});

gpuTest("fast math takes the hardware's arithmetic, and shares no pipeline with exact", async () => {
  const gpu = await useGpu(), fn = (x, y) => x.mul(y).add(x).div(y.abs().add(1).sqrt());
  const fast = fuse(fn, { math: "fast" }), args = [waves([8], 0), waves([8], 1)];
  await assertRuns(gpu, 1, fn, [[999], [999]], 1e-6, fast);
  const [short, long] = [fast, fuse(fn)].map((fused) => fused.explain(...args).kernels[0].wgsl.length);
  assert.ok(short * 2 < long);
});

gpuTest("explain shows each kernel's IR and WGSL", async () => {
  await useGpu();
  const plan = fuse((x, y) => x.mul(y).add(1)).explain(waves([8], 0), waves([8], 1)),
    [{ ir, wgsl }] = plan.kernels;
  assert.match(ir, /(v\d+): float32 = mul\(v\d+, v\d+\)\n +v\d+: float32 = add\(\1, scalar_0\)/);
  assert.doesNotMatch(ir, /mul\(\w+, 1\)|add\(\w+, 0\)/);
  assert.match(wgsl, /@compute/);
  assert.ok(`${plan}`.includes(ir) && `${plan}`.includes(wgsl));
});

gpuTest(
  "an epilogue that is larger than broadcast factors leaves the order of their sums alone",
  async () => {
    await useGpu();
    const fn = (a, b, c) => a.matmul(b).add(c);
    for (let seed = 0; seed < 8; seed++) {
      const a = random.normal([1, 64], { seed }), b = random.normal([64, 1], { seed: seed + 8 });
      const args = [a, b.broadcastTo([64, 64]), waves([1, 64], 2).astype("float64")];
      assert.deepEqual(await fuse(fn)(...args).bytes(), await fn(...args).bytes());
    }
  },
);
