import type { Backend } from "../../../dispatch/backend.ts";
import type { DType } from "../../../dispatch/dtype.ts";
import type { Shape } from "../../../dispatch/layout.ts";
import { allocateView } from "../../../dispatch/view.ts";
import type { Block } from "../runtime/block.ts";
import type { CpuView } from "./define.ts";

/** Gives a row-major view with any contents. */
export type Temporary = (dtype: DType, shape: Shape) => CpuView;

/** Frees the temporaries when `work` returns. */
export function withTemporaries<R>(backend: Backend<Block>, work: (temporary: Temporary) => R): R {
  const made: CpuView[] = [];
  try {
    return work((dtype, shape) => made[made.push(allocateView(backend, dtype, shape)) - 1]);
  } finally {
    for (const { storage } of made) storage.release();
  }
}
