// GPT-2: learned positions, layer norms, and biases everywhere.
import { nn, scope } from "../../mod.ts";
import { ACTIVATIONS, type Architecture, attend, type Predict, project, splitHeads } from "./layers.ts";
import type { Settings } from "./settings.ts";
import type { Floats, Weights } from "./weights.ts";

export function gpt2(config: Settings): Architecture {
  config.requireOff({ add_cross_attention: false });
  const vocabulary = config.count("vocab_size", 50257), context = config.count("n_positions", 1024);
  const width = config.count("n_embd", 768), inner = config.count("n_inner", 4 * width);
  const layers = config.count("n_layer", 12), heads = config.count("n_head", 12), headWidth = width / heads;
  if (width % heads !== 0) config.refuse("n_head", "which does not divide n_embd");
  const eps = config.number("layer_norm_epsilon", 1e-5), isTied = config.flag("tie_word_embeddings", true);
  const activate = config.choice("activation_function", ACTIVATIONS, "gelu_new");
  const scale = config.flag("scale_attn_weights", true) ? headWidth ** -0.5 : 1;
  const scalesByLayer = config.flag("scale_attn_by_inverse_layer_idx", false);

  async function load(weights: Weights): Promise<Predict> {
    const norm = async (name: string) => ({
      weight: await weights.read(`${name}.weight`, [width]),
      bias: await weights.read(`${name}.bias`, [width]),
      eps,
    });
    const linear = (name: string, inputs: number, outputs: number) =>
      scope(async () => {
        const stored = await weights.read(`${name}.weight`, [inputs, outputs]);
        // Flattening copies it into rows, which a product with a vector reads faster.
        const weight = stored.transpose().flatten().reshape([outputs, inputs]);
        return { weight, bias: await weights.read(`${name}.bias`, [outputs]) };
      });
    const table = await weights.read("wte.weight", [vocabulary, width]);
    const positions = await weights.read("wpe.weight", [context, width]);
    const blocks = await Array.fromAsync({ length: layers }, async (_, i) => ({
      attentionNorm: await norm(`h.${i}.ln_1`),
      qkv: await linear(`h.${i}.attn.c_attn`, width, 3 * width),
      out: await linear(`h.${i}.attn.c_proj`, width, width),
      mlpNorm: await norm(`h.${i}.ln_2`),
      up: await linear(`h.${i}.mlp.c_fc`, width, inner),
      down: await linear(`h.${i}.mlp.c_proj`, inner, width),
    }));
    const lastNorm = await norm("ln_f"), head = { weight: await weights.head(table, isTied) };

    return (ids, span, before) => {
      let x: Floats = table.take(ids, 0).astype("float32")
        .add(positions.slice({ start: span.start, length: ids.size }));
      const caches = blocks.map((block, i) => {
        const qkv = splitHeads(project(nn.layerNorm(x, block.attentionNorm), block.qkv), headWidth);
        const [seen, cache] = attend(qkv, before[i], span, scalesByLayer ? scale / (i + 1) : scale);
        x = x.add(project(seen, block.out));
        x = x.add(project(activate(project(nn.layerNorm(x, block.mlpNorm), block.up)), block.down));
        return cache;
      });
      return { logits: project(nn.layerNorm(x.slice("-1:"), lastNorm), head).flatten(), caches };
    };
  }
  return { context, vocabulary, layers, cacheShape: (length) => [2 * heads, length, headWidth], load };
}
