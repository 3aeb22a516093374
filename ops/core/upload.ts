import type { Backend } from "../../dispatch/backend.ts";
import { explainNoMemory } from "../../dispatch/errors.ts";
import { newView, type View } from "../../dispatch/view.ts";
import type { HostValues } from "./host_values.ts";

/** Copies host values to a backend. The caller holds the result. */
export function upload(op: string, backend: Backend, { dtype, shape, bytes }: HostValues): View {
  const view = newView(backend, dtype, shape);
  try {
    view.storage.allocate(op);
    if (bytes.length > 0) backend.write(view.storage.memory, bytes);
    return view;
  } catch (error) {
    view.storage.release();
    throw explainNoMemory(op, error);
  }
}
