// GPT-2 small with random weights: a prompt, and one token after 512 others.
import { compile, ones, type Shape, type Tensor, tril, where } from "../mod.ts";
import type { InputSpec } from "./inputs.ts";
import type { Row } from "./rows.ts";

const WIDTH = 768, HEADS = 12, LAYERS = 12, WORDS = 50_257, CONTEXT = 1024;

const weights = (shape: Shape): InputSpec => ({ dtype: "float32", values: "weight", shape });

/** Copies of consecutive parts of a vector. */
function cut(flat: Tensor, shapes: readonly Shape[]): Tensor[] {
  let stop = 0;
  return shapes.map((shape) => {
    const start = stop;
    stop += shape.reduce((a, b) => a * b);
    return flat.slice({ start, stop }).reshape(shape).astype("float32", { copy: true });
  });
}

function layerNorm(x: Tensor, gain: Tensor, bias: Tensor): Tensor {
  const rows = { axis: -1, keepdims: true }, centred = x.sub(x.mean(rows));
  return centred.mul(centred.square().mean(rows).add(1e-5).rsqrt()).mul(gain).add(bias);
}

/** Gives the call that predicts the next token, and fills the caches from `past` on. */
function startModel([keys, table, matrices, vectors, cached]: Tensor[], past: number): () => Tensor {
  const tokens = keys.size, ids = keys.remainder(WORDS), end = past + tokens;
  const mask = tril(ones([tokens, end], { dtype: "bool", device: keys.device }), { k: past });
  const layers = matrices.unstack().map((flat, i) => [
    ...cut(flat, [[WIDTH, 3 * WIDTH], [WIDTH, WIDTH], [WIDTH, 4 * WIDTH], [4 * WIDTH, WIDTH]]),
    ...cut(vectors.slice(i), [[WIDTH], [WIDTH], [3 * WIDTH], [4 * WIDTH]]),
  ]);
  const predict = compile((caches: Tensor[][], ids: Tensor) => {
    let x = table.take(ids, 0);
    const filled = layers.map(([qkv, out, up, down, gain, bias, qkvBias, upBias], i) => {
      const [q, ...fresh] = layerNorm(x, gain, bias).matmul(qkv).add(qkvBias)
        .reshape([tokens, 3, HEADS, -1]).transpose([1, 2, 0, 3]).unstack();
      const pair = fresh.map((rows, j) => caches[i][j].with([":", `${past}:${end}`], rows));
      const [k, v] = pair.map((cache) => cache.slice(":", `:${end}`));
      const seen = where(mask, q.matmul(k.matrixTranspose()).mul(0.125), -Infinity).softmax().matmul(v);
      x = x.add(seen.transpose([1, 0, 2]).reshape([tokens, WIDTH]).matmul(out).add(bias));
      x = x.add(layerNorm(x, gain, bias).matmul(up).add(upBias).gelu().matmul(down).add(bias));
      return pair;
    });
    return { token: x.slice(-1).matmul(table.transpose()).argmax(), filled };
  }, { donate: [0] });
  let caches: Tensor[][] = cached.unstack().map((pair) =>
    pair.unstack().map((cache) => cache.astype("float32", { copy: true }))
  );
  return () => {
    const { token, filled } = predict(caches, ids);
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
