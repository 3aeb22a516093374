// Whole steps of training with AdamW. The rate is so small that each step gives the same loss, which is checked.
// The JavaScript peers only compute the gradients.
import { sizeOf } from "../dispatch/layout.ts";
import { BATCH, CLASSES, compileStep, type Params, SIDE } from "../examples/train/model.ts";
import { compile, nn, optim, type Shape, type Tensor, valueAndGrad } from "../mod.ts";
import type { InputSpec } from "./inputs.ts";
import { cut, layerNorm, type Layers } from "./libraries/peer_layers.ts";
import { copyOf, type Floats, partsOf, stateful } from "./parts.ts";
import type { Row } from "./rows.ts";

const ADAMW = optim.adamw({ rate: 1e-12 });

const keys = (shape: Shape): InputSpec => ({ dtype: "int32", values: "key", shape });
const flat = (shapes: readonly Shape[]): InputSpec => ({
  dtype: "float32",
  values: "weight",
  shape: [shapes.reduce((sum, shape) => sum + sizeOf(shape), 0)],
});

/** The loss, in a form that needs every gradient. */
function withGradients<T>(layers: Layers<T>, loss: (params: T[]) => T, params: T[]): T {
  const { add, mul, functions: { sum } } = layers, [value, gradients] = layers.valueAndGrad(loss, params);
  return add(value, mul(gradients.map((g) => sum(g)).reduce((a, b) => add(a, b)), 1e-30));
}

const CNN: Shape[] = [[16, 1, 3, 3], [16], [32, 16, 3, 3], [32], [128, 1568], [128], [CLASSES, 128], [
  CLASSES,
]];

/** The step of `deno task train`. */
export const CNN_ROW: Row = {
  name: "job cnn_step",
  inputs: [keys([BATCH, SIDE, SIDE]), keys([BATCH]), flat(CNN)],
  ...stateful((pixels, ids, weights) => {
    const all = partsOf(weights, CNN).map(copyOf), step = compileStep(ADAMW);
    const [conv1, conv2, hidden, out] = [0, 2, 4, 6].map((i) => ({ weight: all[i], bias: all[i + 1] }));
    const params: Params = { conv1, conv2, hidden, out };
    const batch = { images: pixels.astype("uint8"), labels: ids.remainder(CLASSES).astype("uint8") };
    let training = { params, state: ADAMW.init(params) }, loss: Tensor;
    return () => ([training, loss] = step(training, batch), loss);
  }),
  torch: `jobs.cnn_step(a, b, c, ${JSON.stringify(JSON.stringify(CNN))})()`,
  model: {
    setUp(layers, pixels, ids, weights) {
      const { add, mul, remainder, functions: { reshape, transpose } } = layers;
      const images = reshape(mul(add(layers.floats(remainder(pixels, 256)), -73), 1 / 90), [
        BATCH,
        1,
        SIDE,
        SIDE,
      ]);
      const params = cut(layers, weights, CNN).map((t, i) =>
        i % 2 ? t : i < 4 ? layers.filters(t) : transpose(t)
      );
      return [layers.images(images), remainder(ids, CLASSES), ...params];
    },
    call: (layers, images, labels, ...params) =>
      withGradients(layers, ([w1, b1, w2, b2, w3, b3, w4, b4]) => {
        const { convolve, pool, linear, functions: { relu } } = layers;
        const features = layers.flatten(relu(pool(convolve(relu(pool(convolve(images, w1, b1))), w2, b2))));
        return layers.crossEntropy(linear(relu(linear(features, w3, b3)), w4, b4), labels);
      }, params),
  },
  tolerance: 1e-4,
};

const WIDTH = 256, HEADS = 4, LAYERS = 4, WORDS = 1024, LENGTH = 256;

const dense = (inputs: number, outputs: number): Shape[] => [[outputs, inputs], [outputs]];
const NORM: Shape[] = [[WIDTH], [WIDTH]];
const BLOCK = [
  ...NORM,
  ...dense(WIDTH, 3 * WIDTH),
  ...dense(WIDTH, WIDTH),
  ...NORM,
  ...dense(WIDTH, 4 * WIDTH),
  ...dense(4 * WIDTH, WIDTH),
];
const TRANSFORMER: Shape[] = [
  [WORDS, WIDTH],
  ...Array<Shape[]>(LAYERS).fill(BLOCK).flat(),
  ...dense(WIDTH, WORDS),
];

function transformerLoss([table, ...rest]: Floats[], ids: Tensor<"int32">, next: Tensor<"int32">): Floats {
  const linear = (x: Floats): Floats => nn.linear(x, rest.shift()!, { bias: rest.shift() });
  const norm = (x: Floats): Floats => nn.layerNorm(x, { weight: rest.shift(), bias: rest.shift() });
  let x = table.take(ids, 0);
  for (let layer = 0; layer < LAYERS; layer++) {
    const [q, k, v] = linear(norm(x)).reshape([...ids.shape, 3, HEADS, -1]).transpose([2, 0, 3, 1, 4])
      .unstack();
    x = x.add(linear(nn.attention(q, k, v, { causal: true }).transpose([0, 2, 1, 3]).reshape(x.shape)));
    x = x.add(linear(linear(norm(x)).gelu()));
  }
  return nn.crossEntropy(linear(x), next);
}

/** Four layers of width 256, on `count` sequences of 256 tokens. */
export function transformerRow(count: number): Row {
  return {
    name: "job transformer_step",
    inputs: [keys([count, LENGTH + 1]), flat(TRANSFORMER)],
    ...stateful((tokens, weights) => {
      const [ids, next] = [":-1", "1:"].map((part) =>
        tokens.slice(":", part).remainder(WORDS).astype("int32")
      );
      const step = compile((before: Floats[], state: optim.State<Floats[]>) => {
        const [loss, grads] = valueAndGrad(transformerLoss)(before, ids, next);
        return [...ADAMW.update(before, grads, state), loss] as const;
      }, { donate: [0, 1] });
      let params = partsOf(weights, TRANSFORMER).map(copyOf), state = ADAMW.init(params), loss: Tensor;
      return () => ([params, state, loss] = step(params, state), loss);
    }),
    torch: `jobs.transformer_step(a, b, ${JSON.stringify(JSON.stringify(TRANSFORMER))}, ${HEADS})()`,
    model: {
      setUp(layers, tokens, weights) {
        const { reshape, transpose } = layers.functions, ids = layers.remainder(tokens, WORDS);
        const params = cut(layers, weights, TRANSFORMER).map((t, i) => i > 0 ? transpose(t) : t);
        return [...[0, 1].map((start) => reshape(layers.part(ids, 1, start, LENGTH), [-1])), ...params];
      },
      call: (layers, ids, next, ...params) =>
        withGradients(layers, ([table, ...rest]) => {
          const { add, functions: { reshape } } = layers;
          const linear = (x: typeof table): typeof table => layers.linear(x, rest.shift()!, rest.shift());
          const norm = (x: typeof table): typeof table => layerNorm(layers, x, rest.shift()!, rest.shift()!);
          let x = layers.take(table, ids);
          for (let layer = 0; layer < LAYERS; layer++) {
            const mixed = reshape(linear(norm(x)), [count, LENGTH, 3 * HEADS, -1]);
            const [q, k, v] = [0, 1, 2].map((i) => layers.part(mixed, 2, i * HEADS, HEADS));
            x = add(x, linear(reshape(layers.attention(q, k, v), [-1, WIDTH])));
            x = add(x, linear(layers.gelu(linear(norm(x)))));
          }
          return layers.crossEntropy(linear(x), next);
        }, params),
    },
    tolerance: 1e-4,
  };
}
