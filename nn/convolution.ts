// Convolutions and transposed convolutions, channels first.
import type { DType } from "../dispatch/dtype.ts";
import { rangeError, show } from "../dispatch/errors.ts";
import { checkLimits } from "../dispatch/layout.ts";
import { apply } from "../ops/core/apply.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { composite } from "../ops/core/composite.ts";
import { defineOp } from "../ops/core/define_op.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import { CONVOLUTION, type Sliding } from "../ops/network/convolution.ts";
import { convolveBack, swapChannels } from "../ops/network/transposed_convolution.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { checkSizes, floatDTypeOf, layoutError, type Sizes } from "./arguments.ts";

/** Options of the convolutions. */
export interface ConvOptions<D extends DType = DType> {
  /** One value for each output channel. */
  readonly bias?: Tensor<D>;
  /** How far the window moves: 1 by default. */
  readonly stride?: Sizes;
  /** The zeros on each side: none by default, or as many as keep the lengths. */
  readonly padding?: Sizes | "same" | "valid";
  /** How far apart the window's taps lie: 1 by default. */
  readonly dilation?: Sizes;
  /** Into how many groups the channels fall, each convolved by itself: 1 by default. */
  readonly groups?: number;
}

/** Options of the transposed convolutions, which are those of the convolution that they transpose. */
export interface ConvTransposeOptions<D extends DType = DType> extends ConvOptions<D> {
  /** How much is cut off each side of the result: none by default. */
  readonly padding?: Sizes;
  /** How much is added at the end of each axis: less than the stride or the dilation. */
  readonly outputPadding?: Sizes;
}

/** @internal */
export type Convolution = <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  weight: Tensor<D>,
  options?: ConvOptions<D>,
) => Tensor<D>;

/** @internal */
export type TransposedConvolution = <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  weight: Tensor<D>,
  options?: ConvTransposeOptions<D>,
) => Tensor<D>;

const AXES = ["length", "height, width", "depth, height, width"];
const OPTIONS = ["bias", "stride", "padding", "dilation", "groups"] as const;

/** A call whose operands fit each other. */
interface Call {
  readonly sliding: Sliding;
  readonly groups: number;
  readonly lengths: readonly number[];
  /** How many elements the window spans along each axis. */
  readonly reaches: readonly number[];
  mismatch(cause: string): RangeError;
}

type Options = Partial<Record<typeof OPTIONS[number] | "outputPadding", unknown>>;

function checkPadding(padding: unknown, stride: readonly number[], reaches: readonly number[]): number[][] {
  if (padding === "same") {
    if (stride.some((step) => step > 1)) {
      throw rangeError(`padding "same" needs a stride of 1, not ${show(stride)}`);
    }
    return reaches.map((reach) => [Math.floor((reach - 1) / 2), Math.ceil((reach - 1) / 2)]);
  }
  if (typeof padding === "string" && padding !== "valid") {
    throw rangeError(`padding must be sizes, "same" or "valid", not ${show(padding)}`);
  }
  return checkSizes("padding", padding === "valid" ? 0 : padding, stride.length, 0).map((
    width,
  ) => [width, width]);
}

function checkCall(x: Tensor, weight: Tensor, options: Options, rank: number, isTransposed: boolean): Call {
  const { bias, stride = 1, padding = 0, dilation = 1, groups: given = 1 } = options;
  const [groups] = checkSizes("groups", [given], 1, 1), axes = AXES[rank - 1];
  const channels = isTransposed ? "in, out / groups" : "out, in / groups";
  const mismatch = (cause: string): RangeError =>
    layoutError(cause, ["x", x.shape, `[batch, in, ${axes}]`], [
      "weight",
      weight.shape,
      `[${channels}, ${axes}]`,
    ]);
  if (weight.ndim !== rank + 2 || x.ndim !== rank + 2 && x.ndim !== rank + 1) {
    throw mismatch("the axes do not fit");
  }
  const [first, second, ...window] = weight.shape;
  const [inputs, outputs] = isTransposed ? [first, second * groups] : [second * groups, first];
  if (first % groups !== 0) throw mismatch(`${first} channels do not fall into ${groups} groups`);
  if (x.shape.at(-rank - 1) !== inputs) throw mismatch(`the weight takes ${inputs} channels`);
  if (window.includes(0)) throw mismatch("the window is empty");
  if (x.shape.slice(-rank).includes(0)) throw mismatch("the images are empty");
  const { shape } = (bias ?? { shape: [outputs] }) as Tensor;
  if (shape.length !== 1 || shape[0] !== outputs) {
    throw layoutError(`there are ${outputs} output channels`, ["bias", shape, "[out]"], [
      "weight",
      weight.shape,
      `[${channels}, ${axes}]`,
    ]);
  }
  const steps = checkSizes("stride", stride, rank, 1), spacings = checkSizes("dilation", dilation, rank, 1);
  const reaches = window.map((length, axis) => (length - 1) * spacings[axis] + 1);
  if (isTransposed) checkSizes("padding", padding, rank, 0);
  const sliding = { stride: steps, dilation: spacings, padding: checkPadding(padding, steps, reaches) };
  return { sliding, groups, lengths: x.shape.slice(-rank), reaches, mismatch };
}

/** Takes images of shape [groups, batch, in, …] and their weights to [groups, out, batch, …]. */
type Slide = (images: Tensor, weights: Tensor) => Tensor;

function forward({ sliding, lengths, reaches, mismatch }: Call): Slide {
  const padded = lengths.map((length, axis) => sliding.padding[axis].reduce((a, b) => a + b, length));
  if (padded.some((length, axis) => length < reaches[axis])) {
    throw mismatch(`a window of ${show(reaches)} does not fit in ${show(padded)}`);
  }
  return (images, weights) => apply(CONVOLUTION, [images, weights], sliding)[0];
}

function backward({ sliding, lengths, reaches, mismatch }: Call, { outputPadding = 0 }: Options): Slide {
  const { stride, dilation, padding } = sliding, rank = stride.length;
  const results = checkSizes("outputPadding", outputPadding, rank, 0).map((extra, axis) => {
    if (extra >= Math.max(stride[axis], dilation[axis])) {
      throw rangeError(`outputPadding ${show(outputPadding)} must be less than the stride or the dilation`);
    }
    return (lengths[axis] - 1) * stride[axis] + reaches[axis] + extra - 2 * padding[axis][0];
  });
  if (results.some((length) => length < 1)) throw mismatch(`the padding leaves lengths of ${show(results)}`);
  checkLimits(results);
  return (images, weights) =>
    swapChannels(convolveBack(swapChannels(images, rank), weights, sliding, results), rank);
}

function define<F>(name: string, rank: number, { isTransposed = false } = {}): F {
  return defineOp<(x: Tensor, weight: Tensor, options: unknown) => Tensor>(name, (x, weight, given) => {
    const options: Options = checkOptions(given, isTransposed ? [...OPTIONS, "outputPadding"] : OPTIONS);
    const bias = options.bias as Tensor | undefined;
    const dtype = floatDTypeOf({ x, weight, ...bias !== undefined && { bias } });
    const call = checkCall(x, weight, options, rank, isTransposed), { groups, lengths } = call;
    const slide = isTransposed ? backward(call, options) : forward(call);
    return composite(() => {
      const [count = 1] = x.shape.slice(0, -rank - 1), [first, ...rest] = weight.shape;
      const images = x.astype(dtype).reshape([count, groups, x.shape.at(-rank - 1)! / groups, ...lengths]);
      const sums = slide(
        images.moveaxis(1, 0),
        weight.astype(dtype).reshape([groups, first / groups, ...rest]),
      );
      const [, filters, ...places] = sums.shape, channels = sums.reshape([groups * filters, ...places]);
      const result = bias ? channels.add(bias.reshape([bias.size, ...places.map(() => 1)])) : channels;
      return x.ndim > rank + 1 ? result.moveaxis(1, 0) : result.squeeze(1);
    });
  }) as F;
}

/**
 * Slides filters of shape `[out, in / groups, length]` over signals of shape `[batch, in, length]`.
 *
 * ```ts
 * await nn.conv1d(tensor([[[1, 2, 4]]]), tensor([[[-1, 1]]])).toArray(); // [[[1, 2]]]
 * ```
 */
export const conv1d: Convolution = define("nn.conv1d", 1);

/**
 * Slides filters of shape `[out, in / groups, height, width]` over images of shape `[batch, in, height, width]`.
 *
 * ```ts
 * nn.conv2d(ones([8, 3, 28, 28]), ones([16, 3, 3, 3]), { stride: 2, padding: 1 }).shape; // [8, 16, 14, 14]
 * ```
 */
export const conv2d: Convolution = define("nn.conv2d", 2);

/**
 * The same as `conv2d`, over volumes of shape `[batch, in, depth, height, width]`.
 *
 * ```ts
 * await nn.conv3d(ones([1, 1, 2, 2, 2]), ones([1, 1, 2, 2, 2])).item(); // 8
 * ```
 */
export const conv3d: Convolution = define("nn.conv3d", 3);

/**
 * The transpose of `conv1d`, with filters of shape `[in, out / groups, length]`.
 *
 * ```ts
 * await nn.convTranspose1d(tensor([[[1, 2]]]), ones([1, 1, 2]), { stride: 2 }).toArray(); // [[[1, 1, 2, 2]]]
 * ```
 */
export const convTranspose1d: TransposedConvolution = define("nn.convTranspose1d", 1, { isTransposed: true });

/**
 * The transpose of `conv2d`, with filters of shape `[in, out / groups, height, width]`.
 *
 * ```ts
 * nn.convTranspose2d(ones([8, 16, 7, 7]), ones([16, 3, 2, 2]), { stride: 2 }).shape; // [8, 3, 14, 14]
 * ```
 */
export const convTranspose2d: TransposedConvolution = define("nn.convTranspose2d", 2, { isTransposed: true });
