import assert from "node:assert/strict";
import { tensor } from "../../../mod.ts";
import { fromGpuBuffer, gpuBufferOf, gpuDevice } from "../../../webgpu.ts";
import { onFreshGpu } from "./gpu_support.ts";

function bufferOf(
  values,
  usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
) {
  const buffer = gpuDevice().createBuffer({ size: values.byteLength, usage });
  gpuDevice().queue.writeBuffer(buffer, 0, values);
  return buffer;
}

onFreshGpu(
  "a wrapped buffer is read in place, in the order of the calls, and stays the user's",
  async (gpu) => {
    const buffer = bufferOf(new Int32Array([1, 2, 3, 4, 5, 6, 7, 8]));
    const t = fromGpuBuffer(buffer, { dtype: "int32", shape: [2, 3] }), before = t.sum(1);
    assert.equal(gpuBufferOf(t).buffer, buffer);
    const doubled = t.mul(2);
    gpuDevice().queue.writeBuffer(buffer, 0, new Int32Array([100]));
    assert.deepEqual(await t.toArray(), [[100, 2, 3], [4, 5, 6]]);
    t.dispose();
    gpu.pool.trim(0);
    tensor([9, 9]).add(1);
    using again = fromGpuBuffer(buffer, { dtype: "int32" });
    assert.deepEqual(await again.toArray(), [100, 2, 3, 4, 5, 6, 7, 8]);
    const last = again.add(1);
    buffer.destroy();
    assert.deepEqual([await before.toArray(), await doubled.slice(0).toArray()], [[6n, 15n], [2, 4, 6]]);
    assert.equal(await last.slice(-1).item(), 9);
  },
);

onFreshGpu("a user's own shader reads a tensor's buffer", async () => {
  const device = gpuDevice(), t = tensor([[1, 2, 3], [4, 5, 6]]).mul(10).slice(1, "::-1");
  const { buffer, byteOffset, strides } = gpuBufferOf(t), result = bufferOf(new Float32Array(4));
  assert.deepEqual([byteOffset, strides], [20, [-1]]);
  const code = `
    @group(0) @binding(0) var<storage> input: array<f32>;
    @group(0) @binding(1) var<storage, read_write> output: array<f32>;
    @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) { output[i] = input[5 - i] + 1; }`;
  const pipeline = device.createComputePipeline({
    layout: "auto",
    compute: { module: device.createShaderModule({ code }) },
  });
  const entries = [buffer, result].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  device.queue.submit([encoder.finish()]);
  assert.deepEqual(await fromGpuBuffer(result, { dtype: "float32", shape: [3] }).sub(t).toArray(), [1, 1, 1]);
});

onFreshGpu("what cannot be shared is refused", async () => {
  const dtype = "float32", good = bufferOf(new Float32Array(4));
  assert.throws(() => fromGpuBuffer(new Float32Array(4), { dtype }), {
    name: "TypeError",
    message: /GPUBuffer/,
  });
  assert.throws(() => fromGpuBuffer(bufferOf(new Float32Array(3)), { dtype }), {
    name: "RangeError",
    message: /multiple of 16/,
  });
  assert.throws(
    () => fromGpuBuffer(bufferOf(new Float32Array(4), GPUBufferUsage.COPY_DST), { dtype }),
    /STORAGE/,
  );
  assert.throws(() => fromGpuBuffer(good, { dtype, shape: [5] }), {
    name: "RangeError",
    message: /16 bytes/,
  });
  assert.throws(() => gpuBufferOf(tensor([1], { device: "cpu" })), { name: "TypeError", message: /on cpu/ });
  assert.throws(() => gpuBufferOf(tensor([])), { name: "RangeError", message: /empty/ });
  const sound = tensor([1]).add(1);
  good.destroy();
  await assert.rejects(fromGpuBuffer(good, { dtype }).add(1).data(), /GPU failed/);
  assert.equal(await sound.item(), 2);
});
