// GPT-2 small with random weights: a prompt, and one token after 512 others.
import { compile, nn, type Shape, type Tensor, tensor } from "../mod.ts";
import { weights } from "./inputs.ts";
import { cut as cutPeer, layerNorm } from "./libraries/peer_layers.ts";
import { copyOf, type Floats, partsOf, stateful } from "./parts.ts";
import type { Row } from "./rows.ts";

const WIDTH = 768, HEADS = 12, LAYERS = 12, WORDS = 50_257, CONTEXT = 1024;

const MATRICES = [[WIDTH, 3 * WIDTH], [WIDTH, WIDTH], [WIDTH, 4 * WIDTH], [4 * WIDTH, WIDTH]];
const VECTORS = [[WIDTH], [WIDTH], [3 * WIDTH], [4 * WIDTH]];

/** `nn.linear` takes a weight that is transposed against GPT-2's. */
function cut(flat: Floats, shapes: readonly Shape[]): Floats[] {
  return partsOf(flat, shapes).map((part) => copyOf(part.transpose()));
}

/** Gives the call that predicts the next token, and fills the caches from `past` on. */
function startModel([keys, ...floats]: Tensor[], past: number): () => Tensor {
  const [table, matrices, vectors, cached] = floats as Floats[],
    tokens = keys.size,
    ids = keys.remainder(WORDS);
  const layers = matrices.unstack().map((flat, i) => [
    ...cut(flat, MATRICES),
    ...cut(vectors.slice(i), VECTORS),
  ]);
  const predict = compile((caches: Floats[], ids: Tensor, start: Tensor<"int32">) => {
    const keyLength = start.add(tokens).astype("int32");
    let x = table.take(ids, 0);
    const filled = layers.map(([qkv, out, up, down, weight, bias, qkvBias, upBias], i) => {
      const mixed = nn.linear(nn.layerNorm(x, { weight, bias }), qkv, { bias: qkvBias })
        .reshape([tokens, 3, HEADS, -1]).transpose([1, 2, 0, 3]);
      const cache = caches[i].with([":", ":", { start, length: tokens }], mixed.slice("1:"));
      const q = mixed.slice(0), [k, v] = cache.unstack();
      const seen = nn.attention(q, k, v, { causal: true, keyLength });
      x = x.add(nn.linear(seen.transpose([1, 0, 2]).reshape([tokens, WIDTH]), out, { bias }));
      const hidden = nn.linear(nn.layerNorm(x, { weight, bias }), up, { bias: upBias }).gelu();
      x = x.add(nn.linear(hidden, down, { bias }));
      return cache;
    });
    return { token: nn.linear(x.slice(-1), table).argmax(), filled };
  }, { donate: [0] });
  const start = tensor(past, { dtype: "int32", device: keys.device });
  let caches: Floats[] = cached.unstack().map((pair) => pair.astype("float32", { copy: true }));
  return () => {
    const { token, filled } = predict(caches, ids, start);
    caches = filled;
    return token;
  };
}

/** The JavaScript peers cannot write into a cache, so they join the new keys to the old, and keep none. */
function peerModel(tokens: number, past: number): Row["model"] {
  return {
    setUp(layers, keys, table, matrices, vectors, caches) {
      const { part, functions: { reshape, transpose } } = layers;
      return [
        layers.remainder(keys, WORDS),
        table,
        transpose(table),
        ...Array.from({ length: LAYERS }, (_, i) => [
          ...cutPeer(layers, reshape(part(matrices, 0, i, 1), [-1]), MATRICES),
          ...cutPeer(layers, reshape(part(vectors, 0, i, 1), [-1]), VECTORS),
          transpose(part(reshape(part(caches, 0, i, 1), [2, HEADS, CONTEXT, -1]), 2, 0, past || 1), [
            0,
            2,
            1,
            3,
          ]),
        ]).flat(),
      ];
    },
    call(layers, ids, table, head, ...rest) {
      const { add, linear, part, functions: { reshape } } = layers;
      let x = layers.take(table, ids);
      while (rest.length > 0) {
        const [qkv, out, up, down, weight, bias, qkvBias, upBias, cache] = rest.splice(0, 9);
        const mixed = reshape(linear(layerNorm(layers, x, weight, bias), qkv, qkvBias), [
          1,
          tokens,
          3 * HEADS,
          -1,
        ]);
        const [q, ...fresh] = [0, 1, 2].map((i) => part(mixed, 2, i * HEADS, HEADS));
        const [k, v] = fresh.map((rows, i) => past ? layers.concat([part(cache, 0, i, 1), rows], 1) : rows);
        x = add(x, linear(reshape(layers.attention(q, k, v), [tokens, WIDTH]), out, bias));
        x = add(x, linear(layers.gelu(linear(layerNorm(layers, x, weight, bias), up, upBias)), down, bias));
      }
      return layers.argmax(reshape(linear(part(x, 0, tokens - 1, 1), head), [-1]));
    },
  };
}

export function gpt2Row(name: string, tokens: number, past: number): Row {
  return {
    name,
    inputs: [
      { dtype: "int32", values: "key", shape: [tokens] },
      weights([WORDS, WIDTH]),
      weights([LAYERS, 12 * WIDTH ** 2]),
      weights([LAYERS, 9 * WIDTH]),
      weights([LAYERS, 2, HEADS, CONTEXT, WIDTH / HEADS]),
    ],
    ...stateful((...inputs) => startModel(inputs, past)),
    model: peerModel(tokens, past),
    torch: `jobs.gpt2(a, b, c, d, e, ${past})()`,
  };
}
