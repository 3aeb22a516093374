// Places where WebGPU and WGSL promise less than Deno and the compilers at hand give.
import assert from "node:assert/strict";
import { defineKernel } from "../../../backends/webgpu/kernels/define.ts";
import { openWebGpu } from "../../../backends/webgpu/mod.ts";
import { literal } from "../../../backends/webgpu/wgsl/expressions.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { tensor } from "../../../mod.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { onFreshGpu, tamperOnce } from "./gpu_support.ts";

function watchShader(gpu) {
  const shader = {};
  tamperOnce(gpu.queue.device, "createShaderModule", (module) => Object.assign(shader, module));
  return shader;
}

onFreshGpu("only Deno's own path leaves a stray load to the compiler", async (gpu, { portable }) => {
  const shader = watchShader(gpu), values = Array.from({ length: 61 }, (_, i) => i);
  // The last thread's lanes step to before the start of the buffer.
  assert.deepEqual(await tensor(values).slice("::-1").abs().toArray(), values.toReversed());
  const loads = shader.code.match(/= input\w*\[.*/g);
  assert(loads.length > 0 && loads.every((load) => /\[min\(.*arrayLength/.test(load) === portable));
});

const COUNT = 1030;
const launchEcho = defineKernel({
  name: () => "echo",
  build(k) {
    k.workgroupSize = 1;
    const words = Array.from({ length: COUNT }, (_, i) => k.index("word", () => i));
    const output = k.output("output", "uint32", (binding) => binding);
    words.slice(-20).forEach((word, i) => output.store(i, word));
  },
});

onFreshGpu("a kernel may have more uniforms than a struct may have members", async (gpu) => {
  const shader = watchShader(gpu), memory = gpu.allocate(80);
  launchEcho(gpu, {}, { memory, byteOffset: 0, byteLength: 80 }, 1);
  const words = new Uint32Array((await gpu.read(memory, 0, 80)).buffer);
  assert.deepEqual([...words], Array.from({ length: 20 }, (_, i) => COUNT - 20 + i));
  assert(shader.code.match(/struct Uniforms \{(.*?)\}/s)[1].match(/: /g).length <= 1023);
});

Deno.test("a float32 constant is spelled exactly", () => {
  const values = [0.5, Math.fround(0.1), -(2 ** -126), 2 ** 128 - 2 ** 104];
  assert.deepEqual(
    values.map((value) => literal("float32", value)),
    ["5e-1f", "0x1.99999ap-4f", "(-0x1.000000p-126f)", "0x1.fffffep127f"],
  );
});

/** The steps outside the specification that opening a device and using it take. */
async function libertiesTaken(portable) {
  const taken = new Set(), waiting = new Set(), { inspect } = Deno;
  const { mapAsync, getMappedRange } = GPUBuffer.prototype;
  Deno.inspect = (value, options) => {
    if (value instanceof Promise) taken.add("early errors");
    return inspect(value, options);
  };
  GPUBuffer.prototype.mapAsync = function (...args) {
    waiting.add(this);
    return mapAsync.apply(this, args).finally(() => waiting.delete(this));
  };
  GPUBuffer.prototype.getMappedRange = function (...args) {
    if (waiting.has(this)) taken.add("early reads");
    return getMappedRange.apply(this, args);
  };
  try {
    useBackend(await openWebGpu({ portable }));
    const picked = tensor([1, 2]).take(tensor([1], { dtype: "int32" }));
    // Printing tries to read without a wait.
    inspect(picked);
    for (let i = 0; i < 2; i++) assert.equal(await picked.item(), 2);
    inspect(picked);
  } finally {
    Deno.inspect = inspect;
    Object.assign(GPUBuffer.prototype, { mapAsync, getMappedRange });
  }
  return [...taken].sort();
}

gpuTest("only Deno's own path looks into promises, or reads before a wait", async () => {
  assert.deepEqual(await libertiesTaken(true), []);
  assert.deepEqual(await libertiesTaken(false), ["early errors", "early reads"]);
});
