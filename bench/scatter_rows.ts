// The rows of the ops that write or pick by index, and of the running extremes.
import { scope } from "../mod.ts";
import type { InputSpec } from "./inputs.ts";
import type { Row } from "./rows.ts";

const KEYS = 1_000_000;
/** PyTorch finds a maximum by retrying, which takes very long where all updates collide. */
const FEW_COLLISIONS = 2 ** 18;

function scattering(
  combine: "set" | "max",
  dtype: "float32" | "int64",
  keys: "one key" | "a million keys",
): Row {
  return {
    name: `table scatter ${combine} ${dtype} ${keys}`,
    inputs: [
      { dtype, values: "any", shape: [KEYS] },
      { dtype: "int64", values: keys === "one key" ? "same" : "key", whole: true },
      // PyTorch does not say which of equal indices wins, so they all bring one value.
      { dtype, values: combine === "set" ? "same" : "any", whole: true },
    ],
    tenon: (a, b, c) => a.scatter(b, c, { combine }),
    torch: combine === "set"
      ? "a.scatter(0, b.view(-1), c.view(-1))"
      : "a.scatter_reduce(0, b.view(-1), c.view(-1), 'amax')",
    numpy: combine === "set"
      ? "(r := a.copy(), r.__setitem__(b.ravel(), c.ravel()))[0]"
      : "(r := a.copy(), np.maximum.at(r, b.ravel(), c.ravel()))[0]",
    maxSize: 2 ** 24,
  };
}

function cummax(over: "all" | "rows" | "columns"): Row {
  const axis = { all: undefined, rows: 1, columns: 0 }[over];
  return {
    name: `table cummax float32 ${over}`,
    inputs: [{ dtype: "float32", values: "any", whole: over !== "rows" }],
    tenon: (a) => a.cummax(axis),
    torch: axis === undefined ? "a.view(-1).cummax(0).values" : `a.cummax(${axis}).values`,
    numpy: axis === undefined ? "np.maximum.accumulate(a.ravel())" : `np.maximum.accumulate(a, ${axis})`,
    maxSize: 2 ** 24,
  };
}

const MATRIX: InputSpec = { dtype: "float32", values: "any", whole: true };

const PICKING: readonly Row[] = [{
  name: "table slice by two tensors",
  inputs: [
    { dtype: "float32", values: "any", shape: [KEYS, 24] },
    { dtype: "int64", values: "key" },
    { dtype: "int64", values: "hour" },
  ],
  tenon: (a, b, c) => a.slice(b, c),
  torch: "a[b, c]",
  numpy: "a[b, c]",
  maxSize: 2 ** 24,
}, {
  name: "table slice by rows and columns",
  inputs: [MATRIX, { dtype: "int64", values: "permutation", shape: "column" }],
  tenon: (a, b) => scope(() => a.slice(b.expandDims(1), b)),
  torch: "a[b[:, None], b]",
  numpy: "a[b[:, None], b]",
}, {
  name: "table with rows by a tensor",
  inputs: [MATRIX, { dtype: "int64", values: "permutation", shape: "column" }, {
    ...MATRIX,
    values: "small",
  }],
  tenon: (a, b, c) => a.with(b, c),
  torch: "a.index_put((b,), c)",
  numpy: "(r := a.copy(), r.__setitem__(b, c))[0]",
}, {
  name: "table putAlongAxis",
  inputs: [MATRIX, { dtype: "int64", values: "permutation", shape: "row" }, { ...MATRIX, values: "small" }],
  tenon: (a, b, c) => scope(() => a.putAlongAxis(b.broadcastTo(a.shape), c)),
  torch: "a.scatter(1, b.expand(a.shape), c)",
  numpy: "(r := a.copy(), np.put_along_axis(r, np.broadcast_to(b, a.shape), c, 1))[0]",
}];

function rows(hotMaximum: (row: Row) => Row[]): Row[] {
  return [
    ...(["float32", "int64"] as const).flatMap((dtype) => [
      scattering("set", dtype, "one key"),
      scattering("set", dtype, "a million keys"),
      ...hotMaximum(scattering("max", dtype, "one key")),
      scattering("max", dtype, "a million keys"),
    ]),
    ...PICKING,
    ...(["all", "rows", "columns"] as const).map(cummax),
  ];
}

export const CPU_SCATTER_ROWS: readonly Row[] = rows((row) => [row]);
export const GPU_SCATTER_ROWS: readonly Row[] = rows((row) => [
  { ...row, maxSize: FEW_COLLISIONS },
  { ...row, name: `${row.name}, long`, torch: undefined, numpy: undefined },
]);
