// What the benchmark measures. A new piece of work is one entry in ROWS.
import { type DType, fuse, type Tensor } from "../mod.ts";
import { FFT_ROWS } from "./fft_rows.ts";
import { GRADIENT_ROWS } from "./gradient_rows.ts";
import type { InputSpec } from "./inputs.ts";
import { GPU_JOB_ROWS } from "./job_rows.ts";
import type { Layers } from "./libraries/peer_layers.ts";
import { LINALG_ROWS } from "./linalg_rows.ts";
import { MOVEMENT_ROWS } from "./movement_rows.ts";
import { GPU_TABLE_ROWS } from "./table_rows.ts";
import { GPU_SCATTER_ROWS } from "./scatter_rows.ts";

/** A JavaScript peer's functions by name: jax-js's `numpy` and `nn`, or TensorFlow.js's `tf`. */
export type PeerFunctions<T> = Readonly<Record<string, (...operands: unknown[]) => T>>;
export type PeerCall = <T>(functions: PeerFunctions<T>, ...inputs: T[]) => T;

/** One piece of work, in each library's words. A peer without an entry sits the row out. */
export interface Row {
  readonly name: string;
  readonly inputs: readonly InputSpec[];
  /** It must leave no tensor behind but its result: put several ops in `scope` or `fuse`. */
  readonly tenon: (...inputs: Tensor[]) => Tensor;
  /** Work that a program does before its first call, such as cutting up its weights. `tenon` does it if need be. */
  readonly setUp?: (...inputs: Tensor[]) => void;
  /** A Python expression in `torch`, `F`, `jobs` and the inputs `a` to `e`. */
  readonly torch?: string;
  /** Whether PyTorch's expression goes through `torch.compile`. */
  readonly compile?: boolean;
  /** Whether PyTorch replays it as a CUDA graph. */
  readonly graph?: boolean;
  /** A Python expression in `np` and the inputs. */
  readonly numpy?: string;
  /** The work as one would write it by hand over typed arrays: see libraries/loop.ts. */
  readonly loop?: string;
  readonly jax?: PeerCall;
  readonly tfjs?: PeerCall;
  /** For both of those: `setUp` runs once, outside `jit`, and gives the operands of each `call`. */
  readonly model?: {
    setUp<T>(layers: Layers<T>, ...inputs: T[]): T[];
    call<T>(layers: Layers<T>, ...operands: T[]): T;
  };
  /** "read" awaits all of each result on the host. "upload" times the first input's way to the device. */
  readonly transfer?: "read" | "upload";
  /** Whether Tenon runs on core WebGPU alone, which emulates the 64-bit types. */
  readonly portable?: boolean;
  /** Whether the row is too large for the reference or a software adapter. It is checked against "cpu". */
  readonly heavy?: boolean;
  /** The largest size to run at. */
  readonly maxSize?: number;
  /** The error allowed, as a share of the largest value checked. Without it results must be equal. */
  readonly tolerance?: number;
  /** The bytes that count as moved, given those of the inputs and the result. By default their sum. */
  readonly bytes?: (inputs: number, result: number) => number;
}

const OPS = {
  add: { torch: "+", jax: "add", tfjs: "add" },
  mul: { torch: "*", jax: "multiply", tfjs: "mul" },
  div: { torch: "/", jax: "trueDivide", tfjs: "div" },
  remainder: { torch: "%", jax: "remainder", tfjs: "mod" },
  floorDivide: { torch: "//", jax: "floorDivide", tfjs: "floorDiv" },
  lt: { torch: "<", jax: "less", tfjs: "less" },
} as const;
type Op = keyof typeof OPS;

const any = (dtype: DType, shape?: InputSpec["shape"]): InputSpec => ({ dtype, values: "any", shape });

export function withTensor(op: Op, dtype: DType, shape?: InputSpec["shape"]): Row {
  const { torch, jax, tfjs } = OPS[op];
  return {
    name: `${op} ${dtype}${shape === "row" ? " by row" : ""}`,
    inputs: [any(dtype, shape === "row" ? undefined : shape), { dtype, values: "divisor", shape }],
    tenon: (a, b) => a[op](b),
    torch: `a ${torch} b`,
    jax: (np, a, b) => np[jax](a, b),
    // On two int32 tensors TensorFlow.js's div is its floorDiv.
    tfjs: op === "div" && dtype === "int32"
      ? (tf, a, b) => tf.div(tf.cast(a, "float32"), b)
      : (tf, a, b) => tf[tfjs](a, b),
  };
}

function withScalar(op: Op, dtype: DType, scalar: number): Row {
  const { torch, jax, tfjs } = OPS[op];
  return {
    name: `${op} ${dtype} by scalar`,
    inputs: [any(dtype)],
    tenon: (a) => a[op](scalar),
    torch: `a ${torch} ${scalar}`,
    jax: (np, a) => np[jax](a, scalar),
    tfjs: (tf, a) => tf[tfjs](a, tf.scalar(scalar, dtype)),
  };
}

/** Every op on two matrices, then some by a scalar and some by a broadcast row. */
function arithmetic(dtype: DType, byScalar: readonly Op[], byRow: readonly Op[], scalar = 7): Row[] {
  return [
    ...(Object.keys(OPS) as Op[]).map((op) => withTensor(op, dtype)),
    ...byScalar.map((op) => withScalar(op, dtype, scalar)),
    ...byRow.map((op) => withTensor(op, dtype, "row")),
  ];
}

function emulated(op: Op, dtype: DType): Row {
  return { ...withTensor(op, dtype), name: `${op} ${dtype} emulated`, portable: true };
}

function unary(op: "exp" | "log" | "tanh" | "sin" | "sqrt", values: InputSpec["values"]): Row {
  return {
    name: `${op} float32`,
    inputs: [{ dtype: "float32", values }],
    tenon: (a) => a[op](),
    torch: `torch.${op}(a)`,
    jax: (np, a) => np[op](a),
    tfjs: (tf, a) => tf[op](a),
    tolerance: op === "sqrt" ? undefined : 1e-6,
  };
}

/** A reduction of a float32 matrix. `peers` is its name in PyTorch, jax-js and TensorFlow.js. */
function reduction(
  op: "sum" | "max" | "argmax" | "variance" | "logsumexp" | "softmax",
  over: "all" | "rows" | "columns",
  [torch, jax, tfjs]: readonly (string | undefined)[],
): Row {
  const axis = { all: undefined, rows: 1, columns: 0 }[over];
  const options = `${axis === undefined ? "" : `, dim=${axis}`}${op === "variance" ? ", correction=0" : ""}`;
  return {
    name: `${op} float32 ${over}`,
    inputs: [{
      dtype: "float32",
      values: /exp|soft/.test(op) ? "small" : "positive",
      whole: over !== "rows",
    }],
    tenon: (a) => (a[op] as (axis?: number) => Tensor)(axis),
    torch: `torch.${torch}(a${options})`,
    jax: jax ? (np, a) => np[jax](a, axis) : undefined,
    // Without an axis, its argMax would search the first.
    tfjs: tfjs ? (tf, a) => tf[tfjs](axis === undefined ? tf.reshape(a, [-1]) : a, axis) : undefined,
    tolerance: op === "max" || op === "argmax" ? undefined : 1e-5,
  };
}

/** The right operand is read whole for each row of the result. */
function product(name: string, left: InputSpec["shape"], right: InputSpec["shape"], maxSize?: number): Row {
  return {
    name: `matmul float32${name}`,
    inputs: [
      { dtype: "float32", values: "small", shape: left },
      { dtype: "float32", values: "small", shape: right, whole: true },
    ],
    tenon: (a, b) => a.matmul(b),
    torch: "a @ b",
    numpy: "a @ b",
    jax: (np, a, b) => np.matmul(a, b),
    tfjs: (tf, a, b) => tf.dot(a, b),
    tolerance: 1e-4,
    maxSize,
  };
}

const SUM = ["sum", "sum", "sum"];

/** The best speed that any library reaches here counts as the device's copy bandwidth. */
export const COPY: Row = {
  name: "copy",
  inputs: [any("int32")],
  tenon: (a) => a.add(0),
  torch: "a.clone()",
};

const SMALL_ADD = withTensor("add", "float32", [1024]);

/** Each use of a jax-js array consumes a reference. */
const again = (array: unknown): unknown => (array as { ref: unknown }).ref;

const CHAIN: Row = {
  name: "fused chain",
  inputs: [any("float32"), { dtype: "float32", values: "divisor" }],
  tenon: fuse((x, y) => x.remainder(7).lt(3).where(x.floorDivide(2), x.mul(y).add(1))),
  torch: "torch.where(a % 7 < 3, a // 2, a * b + 1)",
  jax: (np, a, b) =>
    np.where(
      np.less(np.remainder(again(a), 7), 3),
      np.floorDivide(again(a), 2),
      np.add(np.multiply(a, b), 1),
    ),
  tfjs: (tf, a, b) => tf.where(tf.less(tf.mod(a, 7), 3), tf.floorDiv(a, 2), tf.add(tf.mul(a, b), 1)),
};

/** Sorts a float32 matrix in rows of `length`, or as one row. With `k`, it takes the largest of each row. */
function sorted(op: "sort" | "argsort" | "topk", length?: number, k?: number): Row {
  const shape = (a: unknown): number[] => length ? [-1, Math.min(length, (a as Tensor).size)] : [-1];
  const rows = length ? `a.reshape(-1, min(${length}, a.numel()))` : "a.reshape(-1)";
  return {
    name: `${op}${k ? ` ${k}` : ""} float32${length ? ` rows of ${length}` : ""}`,
    inputs: [{ dtype: "float32", values: "any", whole: true }],
    tenon: fuse((a) => op === "topk" ? a.reshape(shape(a)).topk(k!).values : a.reshape(shape(a))[op]()),
    torch: {
      sort: `torch.sort(${rows}, stable=True).values`,
      argsort: `torch.argsort(${rows}, stable=True).int()`,
      topk: `torch.topk(${rows}, ${k}).values`,
    }[op],
    jax: op === "sort" ? (np, a) => np.sort(np.reshape(a, shape(a))) : undefined,
    tfjs: k ? (tf, a) => (tf.topk(tf.reshape(a, shape(a)), k) as { values: typeof a }).values : undefined,
    maxSize: 2 ** 24,
  };
}

function cumsum(over: "all" | "rows" | "columns"): Row {
  const axis = { all: undefined, rows: 1, columns: 0 }[over];
  return {
    name: `cumsum float32 ${over}`,
    inputs: [{ dtype: "float32", values: "positive", whole: over !== "rows" }],
    tenon: (a) => a.cumsum(axis),
    torch: axis === undefined ? "a.reshape(-1).cumsum(0)" : `a.cumsum(${axis})`,
    tfjs: (tf, a) => axis === undefined ? tf.cumsum(tf.reshape(a, [-1])) : tf.cumsum(a, axis),
    tolerance: 1e-4,
    maxSize: 2 ** 24,
  };
}

function bincount(dtype: DType, length: 24 | 256, weighted = false): Row {
  const call = `torch.bincount(a.reshape(-1), ${weighted ? "b.reshape(-1)" : "None"}, ${length})`;
  return {
    name: `bincount ${dtype} in ${length} bins${weighted ? " weighted" : ""}`,
    inputs: [
      { dtype, values: length === 24 ? "hour" : "any", whole: true },
      ...weighted ? [{ dtype: "float64", values: "positive", whole: true } as const] : [],
    ],
    tenon: (a, weights) => weighted ? a.bincount({ length, weights }) : a.bincount({ length }),
    torch: weighted ? call : `${call}.int()`,
    tolerance: weighted ? 1e-9 : undefined,
  };
}

export const ROWS: readonly Row[] = [
  ...arithmetic("float32", ["add", "div", "remainder", "lt"], ["add", "div"]),
  unary("exp", "small"),
  unary("log", "positive"),
  unary("tanh", "small"),
  unary("sin", "any"),
  unary("sqrt", "positive"),
  ...(["all", "rows", "columns"] as const).flatMap((over) => [
    reduction("sum", over, SUM),
    reduction("max", over, ["amax", "max", "max"]),
    reduction("argmax", over, ["argmax", "argmax", "argMax"]),
  ]),
  reduction("softmax", "rows", ["softmax", "softmax", "softmax"]),
  {
    ...reduction("variance", "rows", ["var", "var_"]),
    tfjs: (tf, a) => (tf.moments(a, 1) as { variance: typeof a }).variance,
  },
  reduction("logsumexp", "rows", ["logsumexp", "logsumexp", "logSumExp"]),
  {
    ...reduction("sum", "all", SUM),
    name: "sum 1024 and read",
    inputs: [{ dtype: "float32", values: "positive", shape: [1024] }],
    transfer: "read",
  },
  product("", undefined, undefined, 4096 ** 2),
  product(" matrix-vector", undefined, "row"),
  product(" vector-matrix", "row", undefined),
  cumsum("all"),
  cumsum("rows"),
  cumsum("columns"),
  bincount("int32", 24),
  bincount("int64", 24),
  bincount("uint8", 256),
  bincount("int32", 24, true),
  sorted("sort"),
  sorted("argsort"),
  sorted("sort", 8),
  sorted("sort", 1024),
  sorted("topk", undefined, 100),
  sorted("topk", 2 ** 16, 10),
  ...MOVEMENT_ROWS,
  ...GPU_SCATTER_ROWS,
  CHAIN,
  { ...CHAIN, name: "fused chain, torch.compile", compile: true, jax: undefined, tfjs: undefined },
  { ...SMALL_ADD, name: "add 1024" },
  { ...SMALL_ADD, name: "add 1024 and read", transfer: "read" },
  { ...withScalar("mul", "float32", 1), name: "upload", transfer: "upload", bytes: (input) => input },
  // A fresh result each time, since a library may keep a tensor's values once it has read them.
  { ...withScalar("mul", "float32", 1), name: "download", transfer: "read", bytes: (input) => input },
  ...arithmetic("float16", ["mul"], ["add"]),
  ...arithmetic("bfloat16", ["mul"], ["add"]),
  ...arithmetic("int32", ["floorDivide", "remainder", "lt"], ["floorDivide"]),
  ...arithmetic("uint8", ["floorDivide", "lt"], ["add"]),
  ...arithmetic("int64", ["floorDivide", "remainder"], ["add"], 3_600_000_000_000),
  emulated("add", "int64"),
  emulated("floorDivide", "int64"),
  ...arithmetic("float64", ["mul"], ["add"]),
  emulated("add", "float64"),
  emulated("mul", "float64"),
  ...GRADIENT_ROWS,
  ...GPU_JOB_ROWS,
  ...GPU_TABLE_ROWS,
  ...FFT_ROWS,
  ...LINALG_ROWS,
];
