// GPT-2 small with random weights: a prompt, and one token after 512 others.
import { compile, nn, type Shape, type Tensor, tensor } from "../mod.ts";
import type { InputSpec } from "./inputs.ts";
import type { Row } from "./rows.ts";

const WIDTH = 768, HEADS = 12, LAYERS = 12, WORDS = 50_257, CONTEXT = 1024;

const weights = (shape: Shape): InputSpec => ({ dtype: "float32", values: "weight", shape });

type Floats = Tensor<"float32">;

/** Consecutive parts of a vector, each transposed into memory of its own, as `nn.linear` takes a weight. */
function cut(flat: Floats, shapes: readonly Shape[]): Floats[] {
  let stop = 0;
  return shapes.map((shape) => {
    const start = stop;
    stop += shape.reduce((a, b) => a * b);
    const turned = flat.slice({ start, stop }).reshape(shape).transpose();
    return turned.reshape(turned.shape, { copy: true });
  });
}

/** Gives the call that predicts the next token, and fills the caches from `past` on. */
function startModel([keys, ...floats]: Tensor[], past: number): () => Tensor {
  const [table, matrices, vectors, cached] = floats as Floats[],
    tokens = keys.size,
    ids = keys.remainder(WORDS);
  const layers = matrices.unstack().map((flat, i) => [
    ...cut(flat, [[WIDTH, 3 * WIDTH], [WIDTH, WIDTH], [WIDTH, 4 * WIDTH], [4 * WIDTH, WIDTH]]),
    ...cut(vectors.slice(i), [[WIDTH], [WIDTH], [3 * WIDTH], [4 * WIDTH]]),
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

export function gpt2Row(name: string, tokens: number, past: number): Row {
  const models = new WeakMap<Tensor, () => Tensor>();
  const modelOf = (...inputs: Tensor[]): () => Tensor => {
    if (!models.has(inputs[0])) models.set(inputs[0], startModel(inputs, past));
    return models.get(inputs[0])!;
  };
  return {
    name,
    inputs: [
      { dtype: "int32", values: "key", shape: [tokens] },
      weights([WORDS, WIDTH]),
      weights([LAYERS, 12 * WIDTH ** 2]),
      weights([LAYERS, 9 * WIDTH]),
      weights([LAYERS, 2, HEADS, CONTEXT, WIDTH / HEADS]),
    ],
    setUp: modelOf,
    tenon: (...inputs) => modelOf(...inputs)(),
    torch: `jobs.gpt2(a, b, c, d, e, ${past})()`,
  };
}
