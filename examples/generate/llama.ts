// Llama: rotary positions, RMS norms, grouped heads and a gated MLP.
import { arange, concat, nn, scope, tensor, where } from "../../mod.ts";
import {
  ACTIVATIONS,
  type Architecture,
  attend,
  type Predict,
  project,
  type Span,
  splitHeads,
} from "./layers.ts";
import { rotaryFrequencies } from "./rotary.ts";
import type { Settings } from "./settings.ts";
import type { Floats, Weights } from "./weights.ts";

export function llama(config: Settings): Architecture {
  config.requireOff({ sliding_window: null, rope_interleaved: false });
  const vocabulary = config.count("vocab_size", 32000),
    context = config.count("max_position_embeddings", 2048);
  const width = config.count("hidden_size", 4096), inner = config.count("intermediate_size", 11008);
  const layers = config.count("num_hidden_layers", 32), heads = config.count("num_attention_heads", 32);
  const keyHeads = config.count("num_key_value_heads", heads),
    headWidth = config.count("head_dim", width / heads);
  if (heads % keyHeads !== 0) {
    config.refuse("num_key_value_heads", "which does not divide num_attention_heads");
  }
  const eps = config.number("rms_norm_eps", 1e-6), isTied = config.flag("tie_word_embeddings", false);
  const attentionBias = config.flag("attention_bias", false), mlpBias = config.flag("mlp_bias", false);
  const activate = config.choice("hidden_act", ACTIVATIONS, "silu");
  const rotary = rotaryFrequencies(config, headWidth, context);

  async function load(weights: Weights): Promise<Predict> {
    const norm = async (name: string) => ({ weight: await weights.read(`${name}.weight`, [width]), eps });
    /** Projections of one input, by their names and sizes, stacked so that they are one kernel. */
    const linear = (path: string, inputs: number, outputs: Record<string, number>, hasBias: boolean) =>
      scope(async () => {
        const stacked = async (kind: string, ...columns: number[]) =>
          concat(
            await Array.fromAsync(
              Object.entries(outputs),
              ([name, rows]) => weights.read(`${path}.${name}_proj.${kind}`, [rows, ...columns]),
            ),
          );
        return { weight: await stacked("weight", inputs), bias: hasBias ? await stacked("bias") : undefined };
      });
    const table = await weights.read("embed_tokens.weight", [vocabulary, width]);
    const q = heads * headWidth, k = keyHeads * headWidth;
    const blocks = await Array.fromAsync({ length: layers }, async (_, i) => ({
      attentionNorm: await norm(`layers.${i}.input_layernorm`),
      qkv: await linear(`layers.${i}.self_attn`, width, { q, k, v: k }, attentionBias),
      out: await linear(`layers.${i}.self_attn`, q, { o: width }, attentionBias),
      mlpNorm: await norm(`layers.${i}.post_attention_layernorm`),
      gate: await linear(`layers.${i}.mlp`, width, { gate: inner }, mlpBias),
      up: await linear(`layers.${i}.mlp`, width, { up: inner }, mlpBias),
      down: await linear(`layers.${i}.mlp`, inner, { down: width }, mlpBias),
    }));
    const lastNorm = await norm("norm"), head = { weight: await weights.head(table, isTied) };
    const frequencies = tensor(rotary);
    const isValue = scope(() => arange(heads + 2 * keyHeads).ge(heads + keyHeads).reshape([-1, 1, 1, 1]));
    /** Values do not turn, but passing them through the same kernel keeps them next to the keys. */
    function turn(qkv: Floats, offset: Span["start"]): Floats {
      // `rope` works on the two halves of each head, and only work of that shape joins its kernel.
      const halves = (t: Floats) => t.reshape([...qkv.shape.slice(0, 2), 2, -1]);
      return where(isValue, halves(qkv), halves(nn.rope(qkv, { offset, frequencies }))).reshape(qkv.shape);
    }

    return (ids, span, before) => {
      let x: Floats = table.take(ids, 0).astype("float32");
      const caches = blocks.map((block, i) => {
        const qkv = splitHeads(project(nn.rmsNorm(x, block.attentionNorm), block.qkv), headWidth);
        const [seen, cache] = attend(turn(qkv, span.start), before[i], span);
        x = x.add(project(seen, block.out));
        const normed = nn.rmsNorm(x, block.mlpNorm);
        x = x.add(project(activate(project(normed, block.gate)).mul(project(normed, block.up)), block.down));
        return cache;
      });
      return { logits: project(nn.rmsNorm(x.slice("-1:"), lastNorm), head).flatten(), caches };
    };
  }
  return { context, vocabulary, layers, cacheShape: (length) => [2 * keyHeads, length, headWidth], load };
}
