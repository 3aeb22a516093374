// Least squares by gradient descent: deno run examples/regression.ts
import { describeDevice, fuse, grad, init, random, scope, type Tensor, tensor, zeros } from "../mod.ts";

const slope = grad((weights, x, y) => x.matmul(weights).sub(y).square().mean());

const descend = fuse((x: Tensor, y: Tensor, weights: Tensor, rate: number) =>
  weights.sub(slope(weights, x, y).mul(rate))
);

/** The weights that bring `x.matmul(weights)` closest to `y`. `x` has a row for each sample. */
export function fit(x: Tensor, y: Tensor, { steps = 100, rate = 0.1 } = {}): Tensor {
  let weights: Tensor = zeros([x.shape[1]], { dtype: x.dtype });
  for (let i = 0; i < steps; i++) {
    using previous = weights;
    weights = descend(x, y, previous, rate);
  }
  return weights;
}

if (import.meta.main) {
  await init();
  console.log(`Device: ${describeDevice()}`);
  await scope(async () => {
    const truth = tensor([2, -3, 0.5, 1]);
    const x = random.normal([10_000, 4], { seed: 1 });
    const y = x.matmul(truth).add(random.normal([10_000], { seed: 2 }).mul(0.1));
    console.log("True weights:", await truth.toArray());
    console.log("Fitted:", await fit(x, y).toArray());
  });
}
