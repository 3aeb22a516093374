// The primitives of networks that transforms see.
export { CONVOLUTION } from "./convolution.ts";
export { ATTENTION, ATTENTION_GRADIENT } from "./attention.ts";
