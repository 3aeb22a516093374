import type { Tensor } from "../ops/core/tensor.ts";

/** Below this many elements, a kernel takes less time than the launch of another. */
const LARGE = 2 ** 15;

/**
 * For a costly value that a kernel of `readers` elements broadcasts, and that fusion would compute again for each.
 * A reduction ends a kernel, and one over a single element changes no value.
 */
export function stored(t: Tensor, readers: number): Tensor {
  return readers < LARGE || readers === t.size ? t : t.expandDims(0).sum({ axis: 0, dtype: t.dtype });
}
