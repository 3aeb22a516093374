// Whole jobs, at sizes that suit a CPU. They keep their size whatever `--size` says.
import { type DType, fuse, type Shape, zerosLike } from "../mod.ts";
import type { InputSpec } from "./inputs.ts";
import type { Row } from "./rows.ts";

const small = (shape: Shape, dtype: DType = "float32"): InputSpec => ({ dtype, values: "small", shape });

const HOUR = 3_600_000_000_000, INNER = "1:-1";
const STENCIL = "(a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]) * 0.25";

function product(name: string, dtype: DType, tolerance: number): Row {
  return {
    name,
    inputs: [small([1024, 1024], dtype)],
    tenon: (a) => a.matmul(a),
    torch: "a @ a",
    numpy: "a @ a",
    jax: (np, a) => np.matmul((a as { ref: unknown }).ref, a),
    tfjs: (tf, a) => tf.matMul(a, a),
    tolerance,
  };
}

export const JOB_ROWS: readonly Row[] = [
  {
    name: "job calendar",
    inputs: [{ dtype: "int64", values: "any", shape: [2 ** 22] }],
    tenon: fuse((a) => a.floorDivide(HOUR).remainder(24).bincount({ length: 24 })),
    torch: `torch.bincount(a // ${HOUR} % 24, minlength=24)`,
    numpy: `np.bincount(a // ${HOUR} % 24, minlength=24)`,
  },
  {
    name: "job group_sum",
    inputs: [{ dtype: "int32", values: "key", shape: [2 ** 22] }, small([2 ** 22])],
    tenon: (a, weights) => a.bincount({ length: 1e6, weights }),
    torch: "torch.zeros(10**6).index_add_(0, a, b)",
    numpy: "np.bincount(a, b, 10**6)",
    tfjs: (tf, a, b) => tf.bincount(a, b, 1e6),
    tolerance: 1e-5,
  },
  {
    name: "job kmeans_step",
    inputs: [small([50_000, 64]), small([256, 64])],
    tenon: fuse((points, centres) => {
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
    inputs: [small([2048, 2048])],
    tenon: fuse((u) => {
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
    inputs: [small([16, 384], "float16"), small([50_000, 384], "float16")],
    tenon: fuse((queries, corpus) => queries.matmul(corpus.transpose()).topk(10).values),
    torch: "(a @ b.T).topk(10).values",
    tolerance: 1e-3,
  },
  {
    name: "job sort",
    inputs: [small([2 ** 22])],
    tenon: (a) => a.sort(),
    torch: "a.sort().values",
    numpy: "np.sort(a)",
    jax: (np, a) => np.sort(a),
  },
  product("job matmul_f32", "float32", 1e-5),
  product("job matmul_f64", "float64", 1e-13),
];
