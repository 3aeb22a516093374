// Deno does not tell V8 what its WebGPU objects cost. An array buffer that is never touched does, and takes no
// real memory.
import { IS_DENO } from "./abilities.ts";

/** Even the smallest buffer takes a few pages in the driver. */
const MIN_BALLAST_BYTES = 2 ** 14;

export function makeBallast(size: number): ArrayBuffer | undefined {
  try {
    // Browsers account for GPU memory themselves.
    return IS_DENO ? new ArrayBuffer(Math.max(size, MIN_BALLAST_BYTES)) : undefined;
  } catch {
    return undefined;
  }
}

/** The encoders that a submit leaves behind count as this much. */
export const SUBMIT_BYTES = 2 ** 13;

const STEP_BYTES = 2 ** 25;
/** A step counts several times over, since V8 takes more than one push to start a collection and finish it. */
const STEP_WEIGHT = 4, MAX_BALLAST_BYTES = 2 ** 28;

/**
 * Only a full collection frees Deno's buffers and encoders. The ballast of a tensor that is soon forgotten dies
 * young, and so asks for none. This makes one come in time.
 */
export class CollectionPressure {
  /** Held until the next, so that it grows old. */
  latest: ArrayBuffer | undefined;
  #bytes = 0;

  /** Counts memory that may be left to the collector. */
  add(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes < STEP_BYTES) return;
    this.latest = makeBallast(Math.min(STEP_WEIGHT * this.#bytes, MAX_BALLAST_BYTES));
    this.#bytes = 0;
  }
}
