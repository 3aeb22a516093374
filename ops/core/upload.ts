import type { Backend } from "../../dispatch/backend.ts";
import type { DType } from "../../dispatch/dtype.ts";
import type { Shape } from "../../dispatch/layout.ts";
import { newView, type View } from "../../dispatch/view.ts";
import type { HostValues } from "./host_values.ts";
import { type Tensor, wrap } from "./tensor.ts";

/** Copies host values to a backend. */
export function upload(backend: Backend, { dtype, shape, bytes }: HostValues): Tensor {
  const view = newView(backend, dtype, shape);
  try {
    view.storage.allocate();
    if (bytes.length > 0) backend.write(view.storage.memory, bytes);
    return wrap(view);
  } catch (error) {
    view.storage.release();
    throw error;
  }
}

/** A tensor whose bytes arrive in parts. No scope owns it before `finish`, so it outlasts one that ends meanwhile. */
export class PartialUpload {
  readonly #view: View;
  #written = 0;
  /** The parts so far, for a backend that takes a tensor only whole. */
  #gathered: Uint8Array | undefined;

  /** The strides must be dense. */
  constructor(backend: Backend, dtype: DType, shape: Shape, strides: readonly number[]) {
    this.#view = newView(backend, dtype, shape, strides);
    this.#view.storage.allocate();
  }

  /** The length of each part but the last must be a multiple of 8. */
  write(part: Uint8Array<ArrayBuffer>): void {
    const { backend, memory, byteLength } = this.#view.storage, at = this.#written;
    this.#written += part.length;
    if (backend.writePart) return backend.writePart(memory, at, part);
    (this.#gathered ??= new Uint8Array(byteLength)).set(part, at);
    if (this.#written < byteLength) return;
    backend.write(memory, this.#gathered);
    this.#gathered = undefined;
  }

  finish(): Tensor {
    return wrap(this.#view);
  }

  cancel(): void {
    this.#view.storage.release();
  }
}
