// The norms of `[batch, channels, ...]`.
import { type DType, type FloatDType, workingDType } from "../dispatch/dtype.ts";
import { show, typeError } from "../dispatch/errors.ts";
import { sizeOf } from "../dispatch/layout.ts";
import { checkInteger, checkOptions, isPlainObject } from "../ops/core/arguments.ts";
import { composite } from "../ops/core/composite.ts";
import { defineOp } from "../ops/core/define_op.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { checkFinite, floatDTypeOf, given, layoutError } from "./arguments.ts";
import { affine, checkEps, type NormOptions, standardize } from "./normalize.ts";
import { computeIn, flushing } from "./precision.ts";

/** What a batch norm has learnt of each channel. It starts as zeros and ones. */
export interface RunningStatistics<D extends DType = DType> {
  /** PyTorch's `running_mean`. */
  readonly mean: Tensor<D>;
  /** PyTorch's `running_var`. */
  readonly variance: Tensor<D>;
}

/** Options of `nn.batchNorm`. `mean` and `variance` come together, and may have another float dtype than the input. */
export interface BatchNormOptions<D extends DType = DType>
  extends NormOptions<D>, Partial<RunningStatistics> {}

/** Options of `nn.batchNormTraining`. */
export interface BatchNormTrainingOptions<D extends DType = DType> extends NormOptions<D> {
  /** The share that this batch gets in the running statistics. The default is 0.1. */
  readonly momentum?: number;
}

const LAYOUT = "[batch, channels, ...]", KEYS = ["weight", "bias", "eps"] as const;

/** Gives the dtype that `x` and the tensors with an entry for each channel meet in. */
function checkChannels(x: Tensor, entries: Record<string, unknown>): FloatDType {
  const dtype = floatDTypeOf({ x, ...entries });
  if (x.ndim < 2) throw layoutError("there is no axis of channels", ["x", x.shape, LAYOUT]);
  for (const [name, { shape }] of Object.entries(entries as Record<string, Tensor>)) {
    if (shape.length === 1 && shape[0] === x.shape[1]) continue;
    throw layoutError(`the ${name} does not fit the input`, ["x", x.shape, LAYOUT], [
      name,
      shape,
      "[channels]",
    ]);
  }
  return dtype;
}

/** Lines a vector up with the channels of `x`. */
function perChannel(x: Tensor, t: Tensor): Tensor {
  return t.reshape(x.shape.slice(1).fill(1, 1));
}

function scaleChannels(x: Tensor, { weight, bias }: NormOptions): Tensor {
  return affine(x, weight && perChannel(x, weight), bias && perChannel(x, bias));
}

function byOwnStatistics(x: Tensor, eps: number): ReturnType<typeof standardize> {
  if (x.size === x.shape[1] && x.size > 0) {
    throw layoutError("a batch's own statistics need more than one value for each channel", [
      "x",
      x.shape,
      LAYOUT,
    ]);
  }
  return standardize(x, [...x.shape.keys()].toSpliced(1, 1), eps);
}

/**
 * Gives each of `groups` runs of channels mean 0 and variance 1 in each sample, then scales and shifts each channel.
 *
 * ```ts
 * await nn.groupNorm(tensor([[1, 3, 10, 2]]), 2, { eps: 0 }).toArray(); // [[-1, 1, 1, -1]]
 * ```
 */
export const groupNorm: <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  groups: number,
  options?: NormOptions<D>,
) => Tensor<D> = defineOp<typeof groupNorm>("nn.groupNorm", (x, groups, options) => {
  const { weight, bias, eps } = checkOptions(options, KEYS) as NormOptions;
  const dtype = checkChannels(x, given({ weight, bias })), floor = checkEps(eps);
  if (checkInteger("groups", groups) < 1 || x.shape[1] % groups !== 0) {
    throw layoutError(`the channels do not fall into ${groups} equal groups`, ["x", x.shape, LAYOUT]);
  }
  return computeIn(dtype, (wide) => {
    const rows = wide(x).reshape([x.shape[0], groups, sizeOf(x.shape.slice(1)) / groups]);
    return scaleChannels(standardize(rows, [2], floor)[0].reshape(x.shape), { weight, bias });
  });
});

/**
 * Normalizes each channel by `mean` and `variance`, or without them by the batch's own, then scales and shifts it.
 *
 * ```ts
 * await nn.batchNorm(tensor([[1], [5]]), { eps: 0 }).toArray(); // [[-1], [1]]
 * await nn.batchNorm(tensor([[5]]), { mean: tensor([1]), variance: tensor([4]), eps: 0 }).toArray(); // [[2]]
 * ```
 */
export const batchNorm: <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  options?: BatchNormOptions<D>,
) => Tensor<D> = defineOp<typeof batchNorm>("nn.batchNorm", (x, options) => {
  const { weight, bias, eps, mean, variance } = checkOptions(options, [
    ...KEYS,
    "mean",
    "variance",
  ]) as BatchNormOptions;
  const dtype = checkChannels(x, given({ weight, bias })), floor = checkEps(eps);
  checkChannels(x, given({ mean, variance }));
  if (!mean !== !variance) throw typeError("give both mean and variance, or neither");
  return computeIn(dtype, (wide) => {
    const normal = mean && variance
      ? flushing(() =>
        wide(x).sub(perChannel(x, wide(mean))).mul(perChannel(x, wide(variance).add(floor).rsqrt()))
      )
      : byOwnStatistics(wide(x), floor)[0];
    return scaleChannels(normal, { weight, bias });
  });
});

/** Moves a running statistic toward a batch's. No gradient flows into it. */
function blended(running: Tensor, latest: Tensor, momentum: number): Tensor {
  return computeIn(
    running.dtype as FloatDType,
    (wide) => wide(running).mul(1 - momentum).add(latest.reshape(running.shape).mul(momentum)).stopGradient(),
  );
}

/**
 * `nn.batchNorm` by the batch's own statistics, and the running statistics after this batch, as PyTorch keeps them.
 *
 * ```ts
 * const [y, running] = nn.batchNormTraining(tensor([[1], [5]]), { mean: zeros(1), variance: ones(1) }, { momentum: 0.5 });
 * [await running.mean.toArray(), await running.variance.toArray()]; // [[1.5], [4.5]]
 * ```
 */
export const batchNormTraining: <D extends DType, S extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  running: RunningStatistics<S>,
  options?: BatchNormTrainingOptions<D>,
) => [Tensor<D>, RunningStatistics<S>] = defineOp<
  (x: Tensor, running: RunningStatistics, options: unknown) => unknown
>(
  "nn.batchNormTraining",
  (x, running, options) => {
    const { weight, bias, eps, momentum = 0.1 } = checkOptions(options, [
      ...KEYS,
      "momentum",
    ]) as BatchNormTrainingOptions;
    const dtype = checkChannels(x, given({ weight, bias })), floor = checkEps(eps);
    if (!isPlainObject(running)) {
      throw typeError(`the running statistics must be { mean, variance }, not ${show(running)}`);
    }
    checkChannels(x, { mean: running.mean, variance: running.variance });
    const count = x.size / x.shape[1], share = checkFinite("momentum", momentum, 0, 1);
    return composite(() => {
      const [normal, mean, variance] = byOwnStatistics(x.astype(workingDType(dtype)), floor);
      const y = scaleChannels(normal, { weight, bias }).astype(dtype);
      if (x.size === 0) {
        return [y, { mean: running.mean.stopGradient(), variance: running.variance.stopGradient() }];
      }
      const unbiased = variance.mul(count / (count - 1));
      return [y, {
        mean: blended(running.mean, mean, share),
        variance: blended(running.variance, unbiased, share),
      }];
    });
  },
) as typeof batchNormTraining;
