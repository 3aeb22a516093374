// Whole jobs, at sizes that suit a CPU or a GPU. They keep their size whatever `--size` says.
import { compile, type DType, nn, type Shape, zerosLike } from "../mod.ts";
import { gpt2Row } from "./gpt2_rows.ts";
import { TRAINING } from "./gradient_rows.ts";
import type { InputSpec } from "./inputs.ts";
import type { Floats } from "./parts.ts";
import type { Row } from "./rows.ts";
import { CNN_ROW, transformerRow } from "./training_rows.ts";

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
    inputs: [small([sized(2, 32), 64, 56, 56]), small([64, 64, 3, 3])],
    tenon: compile((images: Floats, filters: Floats) =>
      nn.conv2d(images, filters, { padding: 1 })
    ) as Row["tenon"],
    torch: "F.conv2d(a, b, padding=1)",
    jax: (np, a, b) => np.conv(a, b, [1, 1], "SAME"),
    // It takes channels last, so its time includes turning the operands and the result.
    tfjs: (tf, a, b) =>
      tf.transpose(tf.conv2d(tf.transpose(a, [0, 2, 3, 1]), tf.transpose(b, [2, 3, 1, 0]), 1, "same"), [
        0,
        3,
        1,
        2,
      ]),
    tolerance: 1e-5,
  },
  {
    name: "job attention",
    inputs: Array(3).fill({ dtype: "float32", values: "weight", shape: [1, 12, sized(512, 4096), 64] }),
    tenon: compile((q: Floats, k: Floats, v: Floats) => nn.attention(q, k, v)) as Row["tenon"],
    torch: "F.scaled_dot_product_attention(a, b, c)",
    jax: (np, ...all) => np.swapaxes(np.dotProductAttention(...all.map((t) => np.swapaxes(t, 1, 2))), 1, 2),
    tfjs: (tf, q, k, v) => tf.matMul(tf.softmax(tf.mul(tf.matMul(q, k, false, true), 0.125)), v),
    tolerance: 1e-4,
  },
];

const TOKEN = gpt2Row("job gpt2_token", 1, 512);

export const CPU_JOB_ROWS: readonly Row[] = [
  ...jobs((cpu) => cpu),
  TRAINING,
  gpt2Row("job gpt2_prefill", 32, 0),
  TOKEN,
  CNN_ROW,
  transformerRow(2),
];

export const GPU_JOB_ROWS: readonly Row[] = [
  ...jobs((_, gpu) => gpu),
  ...[TRAINING, gpt2Row("job gpt2_prefill", 512, 0), TOKEN, CNN_ROW, transformerRow(16)].flatMap((row) => [
    row,
    { ...row, name: `${row.name}, CUDA graph`, graph: true },
  ]),
].map((row) => ({ ...row, heavy: true }));
