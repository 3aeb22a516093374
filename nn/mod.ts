// The functions of `nn`. Layouts, defaults and meanings are those of `torch.nn.functional`.
export type { Sizes } from "./arguments.ts";
export { linear, type LinearOptions } from "./linear.ts";
export { rope, type RopeOptions } from "./rope.ts";
export { layerNorm, type NormOptions, rmsNorm } from "./row_norms.ts";
export { attention, type AttentionOptions } from "./attention.ts";
export {
  conv1d,
  conv2d,
  conv3d,
  type ConvOptions,
  convTranspose1d,
  convTranspose2d,
  type ConvTransposeOptions,
} from "./convolution.ts";
