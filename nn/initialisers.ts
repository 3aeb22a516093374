// The parameters that PyTorch's layers start with: the same distributions, from Tenon's own generator.
import { type FloatDType, isFloat } from "../dispatch/dtype.ts";
import { rangeError, typeError } from "../dispatch/errors.ts";
import { type Shape, sizeOf } from "../dispatch/layout.ts";
import { checkCount, checkFlag, checkInteger, checkIntegers, checkOptions } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { withTemporaries } from "../ops/core/ownership.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import { CREATION_KEYS, type CreationOptions, filled, targetOf } from "../ops/create/filled.ts";
import { random } from "../ops/create/random/mod.ts";
import type { RandomOptions, Seed } from "../ops/create/random/options.ts";
import { checkSeed } from "../ops/create/random/source.ts";
import type { Chosen } from "../ops/types/result_types.ts";

/** The parameters of a layer, under PyTorch's names. */
export interface Layer<D extends FloatDType = FloatDType> {
  /** In the layout that the layer's function takes. */
  readonly weight: Tensor<D>;
  /** One entry for each output. */
  readonly bias: Tensor<D>;
}

/** Options of the initialisers that draw at random. */
export interface InitOptions<D extends FloatDType = FloatDType> extends RandomOptions<Seed> {
  /** The default is float32. */
  readonly dtype?: D;
}

/** Options of `nn.initConv`. */
export interface InitConvOptions<D extends FloatDType = FloatDType> extends InitOptions<D> {
  /** It divides both numbers of channels. The default is 1. */
  readonly groups?: number;
  /** Whether the layer is a transposed convolution. The default is false. */
  readonly transposed?: boolean;
}

const KEYS = ["seed", ...CREATION_KEYS] as const;

/** Both are uniform within 1 / sqrt(fan-in), which is Kaiming's rule with PyTorch's slope of sqrt(5). */
function uniformLayer(shape: Shape, outputs: number, { seed, ...target }: Partial<InitOptions>): Layer {
  const high = Math.max(sizeOf(shape.slice(1)), 1) ** -0.5;
  return withTemporaries(() => {
    const [weight, bias] = random.split(checkSeed(seed), 2)
      .map((seed, i) => random.uniform(i === 0 ? shape : [outputs], { ...target, seed, low: -high, high }));
    return { weight, bias };
  });
}

/**
 * The weight and bias that `torch.nn.Linear` starts with, for `nn.linear`.
 *
 * ```ts
 * nn.initLinear(784, 10, { seed: 1 }).weight.shape; // [10, 784]
 * ```
 */
export const initLinear: <D extends FloatDType = "float32">(
  inputs: number,
  outputs: number,
  options: InitOptions<D>,
) => Layer<Chosen<D, D>> = defineOp<typeof initLinear>(
  "nn.initLinear",
  (inputs, outputs, options) =>
    uniformLayer(
      [checkCount("outputs", outputs), checkCount("inputs", inputs)],
      outputs,
      checkOptions(options, KEYS) as InitOptions,
    ),
);

/**
 * The weight and bias that PyTorch's convolutions start with. `size` has a length for each spatial axis.
 *
 * ```ts
 * nn.initConv(3, 16, [5, 5], { seed: 1 }).weight.shape; // [16, 3, 5, 5]
 * ```
 */
export const initConv: <D extends FloatDType = "float32">(
  inputs: number,
  outputs: number,
  size: readonly number[],
  options: InitConvOptions<D>,
) => Layer<Chosen<D, D>> = defineOp<typeof initConv>("nn.initConv", (inputs, outputs, size, options) => {
  const { groups = 1, transposed, ...rest } = checkOptions(options, [
    ...KEYS,
    "groups",
    "transposed",
  ]) as InitConvOptions;
  const channels = [checkCount("outputs", outputs), checkCount("inputs", inputs)];
  if (checkInteger("groups", groups) < 1 || channels.some((count) => count % groups !== 0)) {
    throw rangeError(`${inputs} inputs and ${outputs} outputs do not fall into ${groups} equal groups`);
  }
  const [first, second] = checkFlag("transposed", transposed) ? channels.reverse() : channels;
  return uniformLayer([first, second / groups, ...checkIntegers("size", size)], outputs, rest);
});

/**
 * The table that `torch.nn.Embedding` starts with: standard normal rows, which `take` picks along axis 0.
 *
 * ```ts
 * nn.initEmbedding(1000, 64, { seed: 1 }).weight.shape; // [1000, 64]
 * ```
 */
export const initEmbedding: <D extends FloatDType = "float32">(
  count: number,
  width: number,
  options: InitOptions<D>,
) => Pick<Layer<Chosen<D, D>>, "weight"> = defineOp<typeof initEmbedding>(
  "nn.initEmbedding",
  (count, width, options) => ({
    weight: random.normal(
      [checkCount("count", count), checkCount("width", width)],
      checkOptions(options, KEYS) as InitOptions,
    ),
  }),
);

/**
 * The weight and bias that a norm starts with: ones and zeros.
 *
 * ```ts
 * await nn.layerNorm(tensor([1, 5]), { ...nn.initNorm(2), eps: 0 }).toArray(); // [-1, 1]
 * ```
 */
export const initNorm: <D extends FloatDType = "float32">(
  width: number,
  options?: CreationOptions<D>,
) => Layer<Chosen<D, D>> = defineOp<typeof initNorm>("nn.initNorm", (width, options) => {
  const shape = [checkCount("width", width)],
    target = targetOf(checkOptions(options, CREATION_KEYS), "float32");
  if (!isFloat(target.dtype)) throw typeError(`the dtype must be a float, not ${target.dtype}`);
  return withTemporaries(() =>
    ({ weight: filled(shape, 1, target), bias: filled(shape, 0, target) }) as Layer
  );
});
