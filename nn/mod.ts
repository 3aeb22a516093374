// The functions of `nn`. Layouts, defaults and meanings are those of `torch.nn.functional`.
export type { Sizes } from "./arguments.ts";
export { linear, type LinearOptions } from "./linear.ts";
export { rope, type RopeOptions } from "./rope.ts";
export { layerNorm, type NormOptions, rmsNorm } from "./row_norms.ts";
