// What GPT-2 and Llama share. Activations are float32, whatever the weights are.
import { gelu, nn, relu, type Shape, silu, type Tensor } from "../../mod.ts";
import type { Floats, Weights } from "./weights.ts";

/** Where some tokens stand: `start` others come before them, and `end` counts them too. Both are 0-d. */
export interface Span {
  start: Tensor<"int32">;
  end: Tensor<"int32">;
}

/** The logits of the token after `ids`, and each layer's cache with `ids` written into it. */
export type Predict = (ids: Tensor, span: Span, caches: Floats[]) => { logits: Floats; caches: Floats[] };

/** What config.json tells of a model. */
export interface Architecture {
  /** The most tokens that a text may have. */
  context: number;
  vocabulary: number;
  layers: number;
  /** That of one layer: keys and values, by head, position and element. */
  cacheShape(length: number): Shape;
  load(weights: Weights): Promise<Predict>;
}

export interface Linear {
  /** `[out, in]` */
  weight: Floats;
  bias?: Floats;
}

const geluTanh = (x: Floats): Floats => gelu(x, { approximate: "tanh" });

export const ACTIVATIONS: Record<string, (x: Floats) => Floats> = {
  gelu,
  gelu_new: geluTanh,
  gelu_pytorch_tanh: geluTanh,
  relu,
  silu,
  swish: silu,
};

export function project(x: Floats, { weight, bias }: Linear): Floats {
  return nn.linear(x, weight, { bias });
}

/** From `[tokens, heads * width]` to `[heads, tokens, width]`. */
export function splitHeads(x: Floats, width: number): Floats {
  return x.reshape([x.shape[0], -1, width]).transpose([1, 0, 2]);
}

/**
 * `heads` holds the queries, then the keys, then the values. The last two share a cache, so that one kernel
 * writes both. Gives `[tokens, heads * width]` and the new cache.
 */
export function attend(heads: Floats, cache: Floats, span: Span, scale?: number): [Floats, Floats] {
  const queries = heads.shape[0] - cache.shape[0], tokens = heads.shape[1];
  const filled = cache.with([":", { start: span.start, length: tokens }], heads.slice({ start: queries }));
  const [keys, values] = filled.split(2);
  const seen = nn.attention(heads.slice({ stop: queries }), keys, values, {
    causal: true,
    keyLength: span.end,
    scale,
  });
  return [seen.transpose([1, 0, 2]).reshape([tokens, -1]), filled];
}
