// The functions of `nn`. Layouts, defaults and meanings are those of `torch.nn.functional`.
export type { Sizes } from "./arguments.ts";
export { attention, type AttentionOptions } from "./attention.ts";
export {
  batchNorm,
  type BatchNormOptions,
  batchNormTraining,
  type BatchNormTrainingOptions,
  groupNorm,
  type RunningStatistics,
} from "./channel_norms.ts";
export {
  conv1d,
  conv2d,
  conv3d,
  type ConvOptions,
  convTranspose1d,
  convTranspose2d,
  type ConvTransposeOptions,
} from "./convolution.ts";
export { crossEntropy, type CrossEntropyOptions } from "./cross_entropy.ts";
export { dropout, type DropoutOptions } from "./dropout.ts";
export {
  initConv,
  type InitConvOptions,
  initEmbedding,
  initLinear,
  initNorm,
  type InitOptions,
  type Layer,
} from "./initialisers.ts";
export { interpolate, type InterpolateOptions } from "./interpolate.ts";
export { oneHot, type OneHotOptions } from "./labels.ts";
export { leakyRelu, type LeakyReluOptions } from "./leaky_relu.ts";
export { linear, type LinearOptions } from "./linear.ts";
export { binaryCrossEntropy, huber, type HuberOptions, type LossOptions, mse } from "./losses.ts";
export type { NormOptions } from "./normalize.ts";
export {
  avgPool1d,
  avgPool2d,
  type AvgPoolOptions,
  maxPool1d,
  maxPool2d,
  type PoolOptions,
} from "./pooling/mod.ts";
export { rope, type RopeOptions } from "./rope.ts";
export { layerNorm, rmsNorm } from "./row_norms.ts";
