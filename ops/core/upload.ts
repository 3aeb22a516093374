import type { Backend } from "../../dispatch/backend.ts";
import { newView } from "../../dispatch/view.ts";
import type { HostValues } from "./host_values.ts";
import { type Tensor, wrap } from "./tensor.ts";

/** Copies host values to a backend.  */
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
