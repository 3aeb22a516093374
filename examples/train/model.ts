// A small CNN for grey images of 28 by 28 pixels, and its training step.
import { compile, type Compiled, nn, optim, random, type Tensor, valueAndGrad } from "../../mod.ts";

export const SIDE = 28, CLASSES = 10, BATCH = 128;

export type Params = Record<"conv1" | "conv2" | "hidden" | "out", nn.Layer<"float32">>;

/** All that a run needs in order to go on. */
export interface Training {
  params: Params;
  state: optim.State<Params>;
}

/** `[count, 28, 28]` pixels, and `[count]` classes. */
export interface Examples {
  images: Tensor<"uint8">;
  labels: Tensor<"uint8">;
}

export function initParams(seed: number): Params {
  const seeds = random.split(seed, 4);
  return {
    conv1: nn.initConv(1, 16, [3, 3], { seed: seeds[0] }),
    conv2: nn.initConv(16, 32, [3, 3], { seed: seeds[1] }),
    hidden: nn.initLinear(32 * (SIDE / 4) ** 2, 128, { seed: seeds[2] }),
    out: nn.initLinear(128, CLASSES, { seed: seeds[3] }),
  };
}

export function logitsOf({ conv1, conv2, hidden, out }: Params, images: Tensor<"uint8">): Tensor<"float32"> {
  // Fashion-MNIST's pixels have a mean of 73 and a standard deviation of 90.
  let x = images.astype("float32").sub(73).mul(1 / 90).expandDims(1);
  for (const { weight, bias } of [conv1, conv2]) {
    // After the pooling, relu gives the same from a quarter of the elements.
    x = nn.maxPool2d(nn.conv2d(x, weight, { bias, padding: 1 }), 2).relu();
  }
  x = nn.linear(x.reshape([x.shape[0], -1]), hidden.weight, { bias: hidden.bias }).relu();
  return nn.linear(x, out.weight, { bias: out.bias });
}

/** AdamW for a run of `steps`, of which the first twentieth warm up. */
export function optimizerFor(steps: number): optim.Optimizer {
  const warm = Math.floor(steps / 20);
  return optim.adamw({ rate: optim.warmup(optim.cosine(4e-3, steps - warm), warm) });
}

/** One update from a batch, and that batch's loss. It disposes `before`. */
type Step = (before: Training, batch: Examples) => [Training, Tensor<"float32">];

export function compileStep(
  optimizer: optim.Optimizer,
): Step & Compiled {
  const lossAndGrads = valueAndGrad((params: Params, { images, labels }: Examples) =>
    nn.crossEntropy(logitsOf(params, images), labels)
  );
  return compile((before: Training, batch: Examples): ReturnType<Step> => {
    const [loss, grads] = lossAndGrads(before.params, batch);
    const [params, state] = optimizer.update(before.params, grads, before.state);
    return [{ params, state }, loss];
  }, { donate: [0] });
}
