// Pooling of `[batch, channels, ...]`.
import type { DType } from "../../dispatch/dtype.ts";
import { checkFlag, checkOptions } from "../../ops/core/arguments.ts";
import { defineOp } from "../../ops/core/define_op.ts";
import type { Tensor } from "../../ops/core/tensor.ts";
import type { FloatTensor } from "../../ops/types/dtype_checks.ts";
import { floatDTypeOf, type Sizes } from "../arguments.ts";
import { computeIn } from "../precision.ts";
import { poolAverage } from "./average.ts";
import { poolLargest } from "./largest.ts";
import { checkWindows, passesOf } from "./windows.ts";

/** Options of the poolings. */
export interface PoolOptions {
  /** From one window to the next. The default is the size. */
  readonly stride?: Sizes;
  /** Added on both sides, and at most half the size. The default is 0. */
  readonly padding?: Sizes;
  /** Whether a last window may reach past the end. The default is false. */
  readonly ceilMode?: boolean;
}

/** Options of the average poolings. */
export interface AvgPoolOptions extends PoolOptions {
  /** Whether the padding's zeros count in an average. The default is true. */
  readonly countIncludePad?: boolean;
}

/** @internal */
export type Pool<Options> = <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  size: Sizes,
  options?: Options,
) => Tensor<D>;

const KEYS = ["stride", "padding", "ceilMode"] as const;

function maxPool(rank: number): Pool<PoolOptions> {
  return defineOp<Pool<PoolOptions>>(`nn.maxPool${rank}d`, (x, size, options) => {
    const dtype = floatDTypeOf({ x }),
      windows = checkWindows(x.shape, rank, size, checkOptions(options, KEYS));
    return computeIn(dtype, (wide) => passesOf(windows).reduce(poolLargest, wide(x)));
  });
}

function avgPool(rank: number): Pool<AvgPoolOptions> {
  return defineOp<Pool<AvgPoolOptions>>(`nn.avgPool${rank}d`, (x, size, options) => {
    const dtype = floatDTypeOf({ x }), given = checkOptions(options, [...KEYS, "countIncludePad"]);
    const windows = checkWindows(x.shape, rank, size, given);
    const countsPadding = checkFlag("countIncludePad", given.countIncludePad, { fallback: true });
    return computeIn(dtype, (wide) => poolAverage(wide(x), windows, countsPadding));
  });
}

/**
 * The largest element of each window of `[batch, channels, length]`. The batch may be left out.
 *
 * ```ts
 * await nn.maxPool1d(tensor([[1, 3, 6, 2]]), 2).toArray(); // [[3, 6]]
 * ```
 */
export const maxPool1d: Pool<PoolOptions> = maxPool(1);

/**
 * The largest element of each window of `[batch, channels, height, width]`. The batch may be left out.
 *
 * ```ts
 * await nn.maxPool2d(tensor([[[1, 3], [6, 2]]]), 2).toArray(); // [[[6]]]
 * ```
 */
export const maxPool2d: Pool<PoolOptions> = maxPool(2);

/**
 * The average of each window of `[batch, channels, length]`. The batch may be left out.
 *
 * ```ts
 * await nn.avgPool1d(tensor([[1, 3, 6, 2]]), 2).toArray(); // [[2, 4]]
 * ```
 */
export const avgPool1d: Pool<AvgPoolOptions> = avgPool(1);

/**
 * The average of each window of `[batch, channels, height, width]`. The batch may be left out.
 *
 * ```ts
 * await nn.avgPool2d(tensor([[[1, 3], [6, 2]]]), 2).toArray(); // [[[3]]]
 * ```
 */
export const avgPool2d: Pool<AvgPoolOptions> = avgPool(2);
