// The rows of a default run on the CPU, with their hand-written loops and their NumPy expressions.
import { FFT_ROWS } from "./fft_rows.ts";
import { GRADIENT_ROWS } from "./gradient_rows.ts";
import { CPU_JOB_ROWS } from "./job_rows.ts";
import { LINALG_ROWS } from "./linalg_rows.ts";
import { type Row, ROWS, withTensor } from "./rows.ts";
import { CPU_TABLE_ROWS } from "./table_rows.ts";
import { CPU_SCATTER_ROWS } from "./scatter_rows.ts";

const KNOWN: readonly Row[] = [
  ...ROWS,
  withTensor("lt", "uint64"),
  withTensor("remainder", "uint64"),
  {
    name: "add int32 and float32",
    inputs: [{ dtype: "int32", values: "divisor" }, { dtype: "float32", values: "any" }],
    tenon: (a, b) => a.add(b),
    torch: "a + b",
    jax: (np, a, b) => np.add(a, b),
    tfjs: (tf, a, b) => tf.add(a, b),
  },
];

function row(name: string, numpy: string, loop?: string): Row {
  const known = KNOWN.find((row) => row.name === name);
  if (!known) throw new Error(`no row is named "${name}"`);
  return { ...known, numpy, loop };
}

/** A loop that stores `result`, in which `x` and `y` are the inputs' elements. */
function each(result: string, before = ""): string {
  const second = /\by\b/.test(before + result) ? ", y = b[i]" : "";
  return `for (let i = 0; i < size; i++) { const x = a[i]${second}; ${before}; out[i] = ${result}; }`;
}

/** A reduction over all, rows and columns. `step` takes `x`, at `index`, into `value` and perhaps `found`. */
function reductions(op: string, start: string, step: string, result = "value"): Row[] {
  const along = (results: string, length: string): string => `
    for (let row = 0; row < ${results}; row++) {
      let value = ${start}, found = 0;
      for (let index = 0, at = row * ${length}; index < ${length}; index++) { const x = a[at + index]; ${step} }
      out[row] = ${result};
    }`;
  const across = `
    const values = new Float64Array(columns).fill(${start});
    for (let index = 0; index < rows; index++) {
      for (let i = 0, at = index * columns; i < columns; i++) {
        const x = a[at + i];
        ${step.replaceAll("value", "values[i]").replaceAll("found", "out[i]")}
      }
    }
    ${result === "value" ? "out.set(values);" : ""}`;
  return [
    row(`${op} all`, `a.${op.split(" ")[0]}()`, along("1", "size")),
    row(`${op} rows`, `a.${op.split(" ")[0]}(1)`, along("rows", "columns")),
    row(`${op} columns`, `a.${op.split(" ")[0]}(0)`, across),
  ];
}

const floorDivide64 = (y: string): string =>
  each(`q * ${y} !== x && x < 0n !== ${y} < 0n ? q - 1n : q`, `const q = x / ${y}`);
const remainder = (zero: string): string =>
  each(`r !== ${zero} && r < ${zero} !== y < ${zero} ? r + y : r`, "const r = x % y");
const FLOAT_FLOOR_DIVIDE = each("Math.round((x - r) / y) - (r !== 0 && r < 0 !== y < 0)", "const r = x % y");
const BY_ROW = `
  for (let at = 0; at < size; at += columns) for (let i = 0; i < columns; i++) out[at + i] = a[at + i] + b[i];`;
const BFLOAT16_ADD = `
  const floats = new Float32Array(2), bits = new Int32Array(floats.buffer);
  ${
  each(
    "bits[0] + 0x7fff + (bits[0] >>> 16 & 1) >>> 16",
    "bits[0] = x << 16, bits[1] = y << 16, floats[0] += floats[1]",
  )
}`;

export const CPU_ROWS: readonly Row[] = [
  row("add float32", "a + b", each("x + y")),
  row("add float32 by scalar", "a + 7", each("x + 7")),
  row("add float32 by row", "a + b", BY_ROW),
  row("div float32", "a / b", each("x / y")),
  row("remainder float32", "a % b", remainder("0")),
  row("floorDivide float32", "a // b", FLOAT_FLOOR_DIVIDE),
  row("lt float32", "a < b", each("+(x < y)")),
  row("exp float32", "np.exp(a)", each("Math.exp(x)")),
  row("log float32", "np.log(a)", each("Math.log(x)")),
  row("tanh float32", "np.tanh(a)", each("Math.tanh(x)")),
  row("sqrt float32", "np.sqrt(a)", each("Math.sqrt(x)")),
  row("add int32 and float32", "a.astype('f') + b", each("Math.fround(x) + y")),
  row("add float16", "a + b", each("x + y")),
  { ...row("add bfloat16", "", BFLOAT16_ADD), numpy: undefined },
  row("mul float64", "a * b", each("x * y")),
  row("remainder float64", "a % b", remainder("0")),
  row("add uint8", "a + b", each("x + y")),
  row("mul int32", "a * b", each("Math.imul(x, y)")),
  row("floorDivide int32", "a // b", each("Math.floor(x / y)")),
  row("floorDivide int32 by scalar", "a // 7", each("Math.floor(x / 7)")),
  row("remainder int32 by scalar", "a % 7", each("r + (r >> 31 & 7)", "const r = x % 7")),
  row("add int64", "a + b", each("x + y")),
  row("lt int64", "a < b", each("+(x < y)")),
  row("floorDivide int64", "a // b", floorDivide64("y")),
  row("floorDivide int64 by scalar", "a // 3600000000000", floorDivide64("3600000000000n")),
  row("remainder int64", "a % b", remainder("0n")),
  row("lt uint64", "a < b", each("+(x < y)")),
  row("remainder uint64", "a % b", each("x % y")),
  ...reductions("sum float32", "0", "value += x;"),
  ...reductions("max float32", "-Infinity", "if (x > value) value = x;"),
  ...reductions("argmax float32", "-Infinity", "if (x > value) value = x, found = index;", "found"),
  row("softmax float32 rows", "(e := np.exp(a - a.max(1, keepdims=True))) / e.sum(1, keepdims=True)"),
  row("variance float32 rows", "a.var(1)"),
  row("cumsum float32 all", "a.cumsum(dtype='d').astype('f')"),
  row("matmul float32 matrix-vector", "a @ b"),
  row("matmul float32 vector-matrix", "a @ b"),
  row("fused chain", "np.where(a % 7 < 3, a // 2, a * b + 1)"),
  row("add 1024", "a + b", each("x + y")),
  { ...withTensor("add", "float32", [16]), name: "add 16", numpy: "a + b", loop: each("x + y") },
  ...CPU_SCATTER_ROWS,
  ...CPU_JOB_ROWS,
  ...CPU_TABLE_ROWS,
  ...FFT_ROWS,
  ...LINALG_ROWS,
  ...GRADIENT_ROWS,
];
