// Whole jobs, at sizes that suit a CPU or a GPU. They keep their size whatever `--size` says.
import { compile, concat, type DType, type Shape, type Tensor, zerosLike } from "../mod.ts";
import { gpt2Row } from "./gpt2_rows.ts";
import { TRAINING } from "./gradient_rows.ts";
import type { InputSpec } from "./inputs.ts";
import type { Row } from "./rows.ts";

const small = (shape: Shape, dtype: DType = "float32"): InputSpec => ({ dtype, values: "small", shape });

const HOUR = 3_600_000_000_000, INNER = "1:-1";
const STENCIL = "(a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]) * 0.25";

function product(name: string, dtype: DType, side: number, tolerance: number): Row {
  return {
    name,
    inputs: [small([side, side], dtype)],
    tenon: (a) => a.matmul(a),
    torch: "a @ a",
    numpy: "a @ a",
    jax: (np, a) => np.matmul((a as { ref: unknown }).ref, a),
    tfjs: (tf, a) => tf.matMul(a, a),
    tolerance,
  };
}

/** A convolution, as a product with the 3 × 3 neighbours of each pixel. */
function convolve(images: Tensor, filters: Tensor): Tensor {
  const padded = images.pad([[0, 0], [1, 1], [1, 1], [0, 0]]),
    [, height, width] = images.shape,
    shifts = [0, 1, 2];
  const moved = shifts.flatMap((i) =>
    shifts.map((j) => padded.slice(":", `${i}:${i + height}`, `${j}:${j + width}`))
  );
  return concat(moved, { axis: 3 }).matmul(filters);
}

/** `sized` picks the CPU's size or the GPU's. */
const jobs = (sized: (cpu: number, gpu: number) => number): Row[] => [
  {
    name: "job calendar",
    inputs: [{ dtype: "int64", values: "any", shape: [sized(2 ** 22, 2 ** 26)] }],
    tenon: compile((a) => a.floorDivide(HOUR).remainder(24).bincount({ length: 24 })),
    torch: `torch.bincount(a // ${HOUR} % 24, minlength=24)`,
    numpy: `np.bincount(a // ${HOUR} % 24, minlength=24)`,
  },
  {
    name: "job group_sum",
    inputs: [
      { dtype: "int32", values: "key", shape: [sized(2 ** 22, 2 ** 26)] },
      small([sized(2 ** 22, 2 ** 26)]),
    ],
    tenon: (a, weights) => a.bincount({ length: 1e6, weights }),
    torch: "b.new_zeros(10**6).index_add_(0, a, b)",
    numpy: "np.bincount(a, b, 10**6)",
    tfjs: (tf, a, b) => tf.bincount(a, b, 1e6),
    tolerance: 1e-5,
  },
  {
    name: "job kmeans_step",
    inputs: [small([sized(50_000, 1e6), 64]), small([256, 64])],
    tenon: compile((points, centres) => {
      const nearest = centres.square().sum(1).sub(points.matmul(centres.transpose()).mul(2)).argmin(1);
      return zerosLike(centres).scatterAdd(nearest, points).div(
        nearest.bincount({ length: 256 }).reshape([256, 1]),
      );
    }),
    torch: "torch.zeros_like(b).index_add_(0, i := (b.square().sum(1) - 2 * (a @ b.T)).argmin(1), a)" +
      " / torch.bincount(i, minlength=256)[:, None]",
    // A point that is nearly as close to two centres may go to either.
    tolerance: 0.05,
  },
  {
    name: "job heat_step",
    inputs: [small([sized(2048, 8192), sized(2048, 8192)])],
    tenon: compile((u) => {
      const around = u.slice(":-2", INNER).add(u.slice("2:", INNER)).add(u.slice(INNER, ":-2")).add(
        u.slice(INNER, "2:"),
      );
      return u.with([INNER, INNER], around.mul(0.25));
    }),
    torch: `(v := a.clone(), v[1:-1, 1:-1].copy_(${STENCIL}))[0]`,
    numpy: `(v := a.copy(), np.copyto(v[1:-1, 1:-1], ${STENCIL}))[0]`,
  },
  {
    name: "job search_f16",
    inputs: [small([16, 384], "float16"), small([sized(50_000, 1e6), 384], "float16")],
    tenon: compile((queries, corpus) => queries.matmul(corpus.transpose()).topk(10).values),
    torch: "(a @ b.T).topk(10).values",
    tolerance: 1e-3,
  },
  {
    name: "job sort",
    inputs: [small([sized(2 ** 22, 2 ** 24)])],
    tenon: (a) => a.sort(),
    torch: "a.sort().values",
    numpy: "np.sort(a)",
    jax: (np, a) => np.sort(a),
  },
  product("job matmul_f32", "float32", sized(1024, 4096), 1e-5),
  product("job matmul_f64", "float64", sized(1024, 4096), 1e-13),
  {
    name: "job conv3x3",
    inputs: [small([sized(2, 32), 56, 56, 64]), small([576, 64])],
    tenon: compile(convolve),
    torch:
      "F.conv2d(a.permute(0, 3, 1, 2), b.view(3, 3, 64, 64).permute(3, 2, 0, 1), padding=1).permute(0, 2, 3, 1)",
    tolerance: 1e-5,
  },
  {
    name: "job attention",
    inputs: [{ dtype: "float32", values: "weight", shape: [3, 12, sized(512, 4096), 64] }],
    tenon: compile((all) => {
      const [q, k, v] = all.unstack();
      return q.matmul(k.matrixTranspose()).mul(0.125).softmax().matmul(v);
    }),
    torch: "F.scaled_dot_product_attention(*a[:, None])",
    tolerance: 1e-4,
  },
];

const TOKEN = gpt2Row("job gpt2_token", 1, 512);

export const CPU_JOB_ROWS: readonly Row[] = [
  ...jobs((cpu) => cpu),
  TRAINING,
  gpt2Row("job gpt2_prefill", 32, 0),
  TOKEN,
];

export const GPU_JOB_ROWS: readonly Row[] = [
  ...jobs((_, gpu) => gpu),
  ...[TRAINING, gpt2Row("job gpt2_prefill", 512, 0), TOKEN].flatMap((row) => [
    row,
    { ...row, name: `${row.name}, CUDA graph`, graph: true },
  ]),
].map((row) => ({ ...row, heavy: true }));
