// Gradients beside a backward pass written by hand, and beside PyTorch's. They keep their size whatever `--size` says.
import { arange, compile, fuse, grad, scope, type Tensor, valueAndGrad } from "../mod.ts";
import { weights } from "./inputs.ts";
import type { Row } from "./rows.ts";

const BATCH = 256, RATE = 0.1;

/** `y` has a one in each row. */
type Step = (x: Tensor, y: Tensor, layers: Tensor[]) => Tensor[];

const byHand: Step = (x, y, [u, v, w]) => {
  const a = x.matmul(u).relu(), b = a.matmul(v).relu();
  const last = b.matmul(w).softmax().sub(y).div(BATCH);
  const middle = last.matmul(w.transpose()).mul(b.gt(0)), first = middle.matmul(v.transpose()).mul(a.gt(0));
  return [[u, x, first], [v, a, middle], [w, b, last]].map(([old, input, error]) =>
    old.sub(input.transpose().matmul(error).mul(RATE))
  );
};

const lossAndGradients = valueAndGrad(([u, v, w]: Tensor[], x: Tensor, y: Tensor) =>
  x.matmul(u).relu().matmul(v).relu().matmul(w).logSoftmax().mul(y).sum()
    .div(-BATCH)
);

const byGrad: Step = (x, y, layers) => {
  const [loss, gradients] = lossAndGradients(layers, x, y);
  return [...layers.map((old, i) => old.sub(gradients[i].mul(RATE))), loss];
};

/** One step of training a network of three layers. All are updated, and the first is checked. */
function trainingRow(name: string, step: Step, transform: typeof fuse = fuse): Row {
  const fused = transform((x: Tensor, labels: Tensor, layers: Tensor[]) =>
    step(x, labels.remainder(10).eq(arange(10, { device: x.device })).astype("float32"), layers)
  );
  return {
    name,
    inputs: [
      { dtype: "int32", values: "key", shape: [BATCH, 1] },
      ...[[BATCH, 784], [784, 512], [512, 512], [512, 10]].map(weights),
    ],
    tenon: (labels, x, ...layers) => scope(() => fused(x, labels, layers)[0]),
    torch: "jobs.mlp_step(a, b, c, d, e)()",
    tolerance: 1e-4,
  };
}

export const TRAINING: Row = trainingRow("job mlp_step", byGrad, compile);

export const GRADIENT_ROWS: readonly Row[] = [
  trainingRow("job mlp_step, fused by hand", byHand),
  trainingRow("job mlp_step, fused valueAndGrad", byGrad),
  trainingRow("job mlp_step, compiled by hand", byHand, compile),
  {
    name: "job gradient of take",
    inputs: [weights([2 ** 20, 64]), { dtype: "int32", values: "key", shape: [4096] }],
    tenon: fuse(grad((table, ids) => table.take(ids, 0).square().sum())),
    torch: "torch.func.grad(lambda t: t.index_select(0, b).square().sum())(a)",
    tolerance: 1e-6,
  },
];
