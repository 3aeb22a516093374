// Brings the bytes of a view to the host.
import { dispatch } from "../../dispatch/call.ts";
import { DTYPES } from "../../dispatch/dtype.ts";
import { isRowMajor, rowMajor, sizeOf } from "../../dispatch/layout.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { pairsView, type View, viewOver } from "../../dispatch/view.ts";

/** A row-major copy of a view, for the host to read. The caller holds its storage. */
export function copyView(view: View): View {
  const input = pairsView(view), { dtype, shape, storage: { backend } } = input, outputs = [{ dtype, shape }];
  const [copy] = dispatch({ stub: stubs.astype, backend, inputs: [input], outputs, attributes: undefined });
  return viewOver(copy.storage, view.dtype, rowMajor(view.shape));
}

/** The view's bytes in row-major order. It holds the storage until they are there. */
export async function readView(view: View): Promise<Uint8Array<ArrayBuffer>> {
  const width = DTYPES[view.dtype].bytes, byteLength = sizeOf(view.shape) * width;
  const asItLies = byteLength === 0 || isRowMajor(view);
  if (asItLies) view.storage.retain();
  const { storage, offset } = asItLies ? view : copyView(view);
  try {
    return await storage.backend.read(storage.memory, byteLength === 0 ? 0 : offset * width, byteLength);
  } finally {
    storage.release();
  }
}
