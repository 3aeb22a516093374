// Lets users' own WebGPU code share a device and buffers with tensors.
import { backendFor } from "../../dispatch/devices.ts";
import { type DType, DTYPES } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { refuseWhileRecording } from "../../dispatch/graph/recording.ts";
import type { Shape } from "../../dispatch/layout.ts";
import { newView, type View } from "../../dispatch/view.ts";
import { VECTOR_BYTES } from "./kernels/access.ts";
import type { GpuMemory } from "./runtime/buffers.ts";
import { Gpu } from "./runtime/gpu.ts";

export function currentGpu(): Gpu {
  return backendFor("webgpu") as Gpu;
}

export function checkBuffer(buffer: unknown): GPUBuffer {
  if (!(buffer instanceof GPUBuffer)) throw typeError(`expected a GPUBuffer, not ${show(buffer)}`);
  const needed = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
  if ((buffer.usage & needed) !== needed) {
    throw typeError("the buffer's usage must include STORAGE and COPY_SRC");
  }
  if (buffer.size === 0 || buffer.size % VECTOR_BYTES !== 0) {
    throw rangeError(
      `the buffer's size must be a positive multiple of ${VECTOR_BYTES} bytes, not ${buffer.size}`,
    );
  }
  return buffer;
}

/** A row-major view from the start of a user's buffer. The caller holds its storage. */
export function borrowBuffer(buffer: GPUBuffer, dtype: DType, shape: Shape): View {
  const gpu = currentGpu(), view = newView(gpu, dtype, shape);
  if (view.storage.byteLength > buffer.size) {
    throw rangeError(`${dtype} of shape ${show(shape)} needs more than the buffer's ${buffer.size} bytes`);
  }
  view.storage.adopt({ slab: gpu.pool.borrow(buffer), faults: [] });
  view.storage.readOnly = true;
  return view;
}

/** Where a tensor's elements lie on the GPU. */
export interface BufferPlace {
  /** It may be longer than the tensor. Read it only, and only while the tensor lives. */
  readonly buffer: GPUBuffer;
  /** Where the first element starts. */
  readonly byteOffset: number;
  /** The step along each axis, in elements. It is zero on a broadcast axis and negative on a reversed one. */
  readonly strides: readonly number[];
}

export function placeOf({ storage, dtype, offset, strides }: View): BufferPlace {
  refuseWhileRecording();
  const { backend } = storage;
  if (!(backend instanceof Gpu)) {
    throw typeError(`the tensor is on ${backend.device}; move it with await t.to("webgpu")`);
  }
  const { slab } = storage.memory as GpuMemory;
  if (!slab) throw rangeError("an empty tensor has no buffer");
  // The user's own submits must come after the work that fills it.
  backend.queue.flush();
  return { buffer: slab.buffer, byteOffset: offset * DTYPES[dtype].bytes, strides: [...strides] };
}
