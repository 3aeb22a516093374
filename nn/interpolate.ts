import type { DType } from "../dispatch/dtype.ts";
import { typeError } from "../dispatch/errors.ts";
import { checkLimits } from "../dispatch/layout.ts";
import { checkChoice, checkFlag, checkOptions } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { encodeValues } from "../ops/core/host_values.ts";
import { type Tensor, viewOf } from "../ops/core/tensor.ts";
import { upload } from "../ops/core/upload.ts";
import { chainRule } from "../ops/elementwise/variants.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { checkSizes, floatDTypeOf, layoutError, type Sizes } from "./arguments.ts";
import { computeIn } from "./precision.ts";
import { nearestIndices, type Tap, tapsOf } from "./taps.ts";

/** Options of `nn.interpolate`. */
export interface InterpolateOptions {
  /** The default is "nearest", which takes neither of the other options. */
  readonly mode?: "nearest" | "bilinear" | "bicubic";
  /** Whether the centres of the corner pixels stay in place, and not their outer edges. The default is false. */
  readonly alignCorners?: boolean;
  /** Whether shrinking averages over all the pixels that one replaces, as Pillow does. The default is false. */
  readonly antialias?: boolean;
}

/** `axis` counts from the end. The taps go on an axis before it, so that their sum runs along whole rows. */
function resample(x: Tensor, axis: number, taps: readonly Tap[][]): Tensor {
  const table = (key: keyof Tap): number[][] => taps[0].map((_, tap) => taps.map((own) => own[tap][key]));
  const weights = upload(viewOf(x).storage.backend, encodeValues(table("weight"), x.dtype));
  // A tap without weight adds nothing, even if its element is infinite.
  return chainRule(axis === -1 ? weights : weights.expandDims(-1), x.take(table("index"), { axis })).sum(
    axis - 1,
  );
}

/**
 * Resizes `[batch, channels, height, width]` to a new `[height, width]`. The batch may be left out.
 *
 * ```ts
 * await nn.interpolate(tensor([[[0, 4]]]), [1, 4], { mode: "bilinear" }).toArray(); // [[[0, 1, 3, 4]]]
 * ```
 */
export const interpolate: <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  size: Sizes,
  options?: InterpolateOptions,
) => Tensor<D> = defineOp<typeof interpolate>("nn.interpolate", (x, size, options) => {
  const dtype = floatDTypeOf({ x }), sizes = checkSizes("size", size, 2, 1);
  const given = checkOptions(options, ["mode", "alignCorners", "antialias"]);
  const mode = checkChoice("mode", given.mode, ["nearest", "bilinear", "bicubic"]);
  const alignCorners = checkFlag("alignCorners", given.alignCorners),
    antialias = checkFlag("antialias", given.antialias);
  if (mode === "nearest" && (alignCorners || antialias)) {
    throw typeError('alignCorners and antialias need the mode "bilinear" or "bicubic"');
  }
  if (x.ndim < 3 || x.ndim > 4 || x.shape.slice(-2).includes(0)) {
    throw layoutError("it needs images with pixels", [
      "x",
      x.shape,
      "[batch, channels, height, width], with or without the batch",
    ]);
  }
  checkLimits([...x.shape.slice(0, -2), ...sizes]);
  const resize = (t: Tensor, axis: number): Tensor => {
    const from = t.shape.at(axis)!, to = sizes.at(axis)!;
    if (from === to) return t;
    return mode === "nearest"
      ? t.take(nearestIndices(from, to), { axis })
      : resample(t, axis, tapsOf(from, to, { mode, alignCorners, antialias }));
  };
  // Picking within rows costs more than picking whole rows, so it is done while there are fewer of them.
  const order = sizes[0] < x.shape.at(-2)! ? [-2, -1] : [-1, -2];
  return computeIn(dtype, (wide) => order.reduce(resize, mode === "nearest" ? x : wide(x)));
});
