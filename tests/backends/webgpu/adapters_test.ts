// Other platforms' adapters, played by this one with their limits.
import assert from "node:assert/strict";
import { openWebGpu } from "../../../backends/webgpu/mod.ts";
import { usesFxc, warnOfSlowCompiler } from "../../../backends/webgpu/runtime/slow_compiler.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { concat, eye, fuse, linalg, random, stack, tensor } from "../../../mod.ts";
import { gpuTest } from "../../support/gpu_test.ts";

async function openReporting(limits) {
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor), real = device.limits;
    const get = (_, name) => limits[name] ?? real[name];
    return Object.defineProperty(device, "limits", { value: new Proxy({}, { get }) });
  };
  try {
    return await openWebGpu();
  } finally {
    GPUAdapter.prototype.requestDevice = requestDevice;
  }
}

gpuTest("where a device reports 31 storage buffers, as Metal does, a kernel binds at most 29", async () => {
  const gpu = await openReporting({ maxStorageBuffersPerShaderStage: 31 }), counts = [];
  useBackend(gpu);
  gpu.onLaunch = ({ buffers }) => counts.push(buffers.length);
  const inputs = Array.from({ length: 30 }, (_, i) => tensor([i, 1], { dtype: "int32" }));
  const total = (terms) => terms.reduce((sum, term) => sum.add(term));
  assert.deepEqual(await fuse((...terms) => total(terms))(...inputs).toArray(), [435, 30]);
  assert.equal(await fuse((...terms) => total(terms).sum())(...inputs.slice(2)).item(), 462n);
  assert.deepEqual(await fuse((x) => inputs.map((_, i) => x.add(i)))(inputs[0]).at(-1).toArray(), [29, 30]);
  for (const join of [concat, stack]) assert.equal(await join(inputs).sum().item(), 465n);
  assert.equal(Math.max(...counts), 29);
});

gpuTest("factorizations are right where the limit of threads is no power of two", async () => {
  useBackend(await openReporting({ maxComputeInvocationsPerWorkgroup: 448 }));
  const errorOf = (product, a) => product.sub(a).abs().max().item();
  // Such heights get the largest teams.
  const tall = random.normal([300, 3], { seed: 1 }), { q, r } = linalg.qr(tall);
  assert(await errorOf(q.matmul(r), tall) < 1e-4);
  const square = random.normal([520, 520], { seed: 2 }).add(eye(520).mul(50)).flip(0), b = square.slice(0);
  assert(await errorOf(square.matmul(linalg.solve(square, b)), b) < 1e-3);
});

const adapterWith = (dynamicBuffers, depth, ...features) => ({
  limits: { maxDynamicStorageBuffersPerPipelineLayout: dynamicBuffers, maxComputeWorkgroupSizeZ: depth },
  features: new Set(features),
});
const DIRECT3D = adapterWith(4, 64);

Deno.test("FXC is told from Vulkan, from the newer compiler, and from other systems and browsers", () => {
  assert(usesFxc(DIRECT3D, "windows"));
  for (const os of ["linux", "darwin", undefined]) assert(!usesFxc(DIRECT3D, os));
  for (const adapter of [adapterWith(16, 64), adapterWith(4, 1024), adapterWith(4, 64, "shader-f16")]) {
    assert(!usesFxc(adapter, "windows"));
  }
});

Deno.test("FXC gets one warning, which has the remedy", () => {
  const { warn } = console, warnings = [];
  console.warn = (text) => warnings.push(text);
  try {
    warnOfSlowCompiler(DIRECT3D, "linux");
    assert.equal(warnings.length, 0);
    for (let i = 0; i < 2; i++) warnOfSlowCompiler(DIRECT3D, "windows");
  } finally {
    console.warn = warn;
  }
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /DENO_WEBGPU_BACKEND=vulkan/);
});
