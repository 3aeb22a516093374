import { DTYPES } from "../../dispatch/dtype.ts";
import type { View } from "../../dispatch/view.ts";

export type Units = Uint8Array | Uint16Array | Int32Array;

/** A storage as small integers, which move without a bigint or a change to a NaN. A 64-bit element is two. */
export function unitsOf({ dtype, storage: { memory } }: View<ArrayBuffer>): Units {
  const width = DTYPES[dtype].bytes;
  return width === 1
    ? new Uint8Array(memory)
    : width === 2
    ? new Uint16Array(memory)
    : new Int32Array(memory);
}
