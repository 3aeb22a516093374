/**
 * Works with your own WebGPU code, without copies: write a kernel in WGSL, get the device, wrap a buffer, and reach
 * a tensor's buffer.
 *
 * @module
 */
import "./builtins.ts";

import {
  borrowBuffer,
  type BufferPlace,
  checkBuffer,
  currentGpu,
  placeOf,
} from "./backends/webgpu/interop.ts";
import { checkWritten, type WgslDefinition } from "./backends/webgpu/written/definition.ts";
import { writtenKernel } from "./backends/webgpu/written/kernel.ts";
import { type DType, DTYPES } from "./dispatch/dtype.ts";
import type { Kernel } from "./dispatch/kernel.ts";
import type { Shape } from "./dispatch/layout.ts";
import { PURE_KERNELS } from "./dispatch/registry.ts";
import { checkDType, checkOptions, checkShape } from "./ops/core/arguments.ts";
import { defineOp } from "./ops/core/define_op.ts";
import { refuseBatched } from "./ops/core/levels.ts";
import { type Tensor, viewOf, wrap } from "./ops/core/tensor.ts";

export type { BufferPlace, WgslDefinition };

function makeKernel(definition: unknown): unknown {
  const given = checkOptions(definition, [
    "inputs",
    "outputs",
    "attributes",
    "body",
    "declarations",
    "threads",
    "workgroupSize",
  ]);
  const kernel = writtenKernel(checkWritten(given), given.threads as WgslDefinition<unknown>["threads"]);
  PURE_KERNELS.add(kernel);
  return kernel;
}

/**
 * A kernel for `registerKernel(stub, "webgpu", …)`, from the WGSL that each thread runs. Operands are dense arrays,
 * in row-major order. A mistake in the WGSL rejects each read of the results, with its line.
 *
 * ```ts
 * const body = "ones[index] = countOneBits(values[index]);";
 * typeof wgslKernel({ inputs: { values: "u32" }, outputs: { ones: "u32" }, body }); // "function"
 * ```
 */
export const wgslKernel: <Attributes = undefined>(
  definition: WgslDefinition<Attributes>,
) => Kernel<Attributes> = defineOp<typeof makeKernel>("wgslKernel", makeKernel) as typeof wgslKernel;

/**
 * The `GPUDevice` of the last `init("webgpu")`. Buffers that you make with it can become tensors.
 *
 * ```ts
 * gpuDevice().createBuffer({ size: 16, usage: GPUBufferUsage.STORAGE }).size; // 16
 * ```
 */
export const gpuDevice: () => GPUDevice = defineOp("gpuDevice", () => currentGpu().queue.device);

/**
 * A tensor over the start of a buffer of `gpuDevice()`, of one axis unless `shape` is given. The buffer needs
 * `STORAGE` and `COPY_SRC` usage and a size that is a multiple of 16. It stays yours: Tenon never writes or
 * destroys it. An op sees what you submitted before calling it. A bool must be a byte of 0 or 1.
 *
 * ```ts
 * const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
 * const buffer = gpuDevice().createBuffer({ size: 16, usage });
 * await fromGpuBuffer(buffer, { dtype: "int32" }).add(1).toArray(); // [1, 1, 1, 1]
 * ```
 */
export const fromGpuBuffer: <D extends DType>(
  buffer: GPUBuffer,
  options: { readonly dtype: D; readonly shape?: Shape },
) => Tensor<D> = defineOp<typeof fromGpuBuffer>("fromGpuBuffer", (buffer, options) => {
  const given = checkOptions(options, ["dtype", "shape"]);
  const { size } = checkBuffer(buffer), dtype = checkDType(given.dtype);
  return wrap(borrowBuffer(buffer, dtype, checkShape(given.shape ?? [size / DTYPES[dtype].bytes])));
});

/**
 * The buffer that holds a tensor. The work that fills it is submitted first, so your next submit sees it.
 *
 * ```ts
 * const { buffer, strides } = gpuBufferOf(ones([2, 3]).add(1));
 * [buffer instanceof GPUBuffer, strides]; // [true, [3, 1]]
 * ```
 */
export const gpuBufferOf: (t: Tensor) => BufferPlace = defineOp("gpuBufferOf", (t) => {
  const view = viewOf(t);
  refuseBatched(t);
  return placeOf(view);
});
