// The one table of ops. It drives the suites in tests/system/agreement, `deno task verify` and `deno task verify:browser`.
import { type DType, DTYPE_NAMES, isFloat } from "../../dispatch/dtype.ts";
import * as tenon from "../../mod.ts";
import { ofOne, ofTwo } from "../../ops/elementwise/define.ts";
import { chainRule } from "../../ops/elementwise/variants.ts";
import { accumulation, drawLike } from "./accumulate_cases.ts";
import type { Tested } from "./backends.ts";
import type { Tolerance } from "./compare.ts";
import { cast, elementwise, type Family, type Variant } from "./families.ts";
import { fourier, signals } from "./fft_cases.ts";
import { LINALG_OPS, matrices } from "./linalg_cases.ts";
import { attention, convolution, network } from "./network_cases.ts";
import { product } from "./product_cases.ts";
import { Random } from "./random.ts";
import { moving, sliceAt, withAt } from "./movement_cases.ts";
import { type Bound, BOUNDS } from "./reduction_bounds.ts";
import { reduction } from "./reduction_cases.ts";
import { sorting } from "./sorting_cases.ts";
import { table, TABLE_OPS } from "./table_cases.ts";
import { type Domain, INTEGERS } from "./values.ts";

/** What mod.ts exports, functions for the namespace `random`, for windows, layers and gelu's other form, and the stub that only gradients call. */
const OPS = {
  ...tenon,
  ...LINALG_OPS,
  ...TABLE_OPS,
  random: drawLike,
  sliceAt,
  withAt,
  convolution,
  attention,
  fourier,
  chainRule: ofTwo("chainRule", chainRule),
  geluTanh: ofOne("geluTanh", (t) => t.gelu({ approximate: "tanh" })),
};

export interface OpRow {
  /** The function that `callOp` calls. */
  readonly name: keyof typeof OPS;
  /** The number of operands. */
  readonly arity: number;
  /** The operand dtypes that it takes. */
  readonly dtypes: readonly DType[];
  /** How far a GPU result may lie from the reference: "exact", or ulp by result dtype. */
  readonly tolerance: Tolerance;
  /** For a reduction: the error allowed in a float result, which depends on the terms. */
  readonly bound?: Bound;
  /** What makes its cases. The default is `elementwise`. */
  readonly family?: Family;
  /** For each operand, a range that random values would seldom hit. */
  readonly domains?: readonly (Domain | undefined)[];
  /** For each operand, a dtype that it always has, as a condition has bool. */
  readonly fixed?: readonly (DType | undefined)[];
  /** It takes any scalar and any pair of dtypes. */
  readonly compares?: boolean;
  /** It computes in the float dtype, so integers only meet a cast. */
  readonly floats?: boolean;
  /** Its rule treats a scalar apart, so each dtype meets both a tensor and a scalar. */
  readonly preparesScalars?: boolean;
  /** The op that gives the same with the operands swapped. */
  readonly reflection?: keyof typeof tenon;
  /** It refuses some operands that are past the binding limit, so tests that shrink the limit leave it room. */
  readonly bindsWhole?: boolean;
  /** The stubs that it reaches, if not just the one of its name. */
  readonly stubs?: readonly string[];
}

const ALL = DTYPE_NAMES;
const NUMERIC = ALL.filter((dtype) => dtype !== "bool");
const BITS = ALL.filter((dtype) => !isFloat(dtype));

const ULPS: Tolerance = { float16: 1, bfloat16: 1, float32: 4, float64: 4 };

/** The row of a function that is not exact. It has one domain for each operand. */
function inexact(name: OpRow["name"], ...domains: Domain[]): OpRow {
  return { name, arity: domains.length, dtypes: ALL, tolerance: ULPS, floats: true, domains };
}

/** The row of a reduction. One that is made of other ops names no stubs, and meets fewer dtypes. */
function reducing(name: OpRow["name"], stubs?: string[]): OpRow {
  const bound = (BOUNDS as Record<string, Bound>)[name];
  return { name, arity: 1, dtypes: ALL, tolerance: "exact", bound, family: reduction(stubs ? 13 : 3), stubs };
}

/** The row of an op that sorts or searches. One that is made of other ops names no stubs, and meets fewer dtypes. */
function ordering(name: OpRow["name"], arity: number, stubs?: []): OpRow {
  return {
    name,
    arity,
    dtypes: ALL,
    bindsWhole: true,
    tolerance: "exact",
    family: sorting(stubs ? 13 : 4),
    stubs,
  };
}

/** The row of an op on tables or signals. */
function tabular(name: OpRow["name"], arity: number, dtypes = ALL): OpRow {
  return { name, arity, dtypes, tolerance: "exact", family: table, stubs: [], bindsWhole: true };
}

/** The row of an op that only moves elements. */
function movement(name: OpRow["name"], stubs: string[] = []): OpRow {
  return { name, arity: 1, dtypes: ALL, tolerance: "exact", family: moving(stubs.length > 0), stubs };
}

// deno-fmt-ignore
export const OP_TABLE: readonly OpRow[] = [
  { name: "add",         arity: 2, dtypes: ALL,     tolerance: "exact", reflection: "add" },
  { name: "sub",         arity: 2, dtypes: NUMERIC, tolerance: "exact" },
  { name: "mul",         arity: 2, dtypes: ALL,     tolerance: "exact", reflection: "mul" },
  { name: "div",         arity: 2, dtypes: ALL,     tolerance: "exact", floats: true },
  { name: "floorDivide", arity: 2, dtypes: NUMERIC, tolerance: "exact", preparesScalars: true },
  { name: "remainder",   arity: 2, dtypes: NUMERIC, tolerance: "exact", preparesScalars: true },
  { name: "fmod",        arity: 2, dtypes: NUMERIC, tolerance: "exact", preparesScalars: true },
  { name: "eq",          arity: 2, dtypes: ALL,     tolerance: "exact", compares: true, reflection: "eq" },
  { name: "ne",          arity: 2, dtypes: ALL,     tolerance: "exact", compares: true, reflection: "ne" },
  { name: "lt",          arity: 2, dtypes: ALL,     tolerance: "exact", compares: true, reflection: "gt" },
  { name: "le",          arity: 2, dtypes: ALL,     tolerance: "exact", compares: true, reflection: "ge" },
  { name: "gt",          arity: 2, dtypes: ALL,     tolerance: "exact", compares: true, reflection: "lt" },
  { name: "ge",          arity: 2, dtypes: ALL,     tolerance: "exact", compares: true, reflection: "le" },
  { name: "astype",      arity: 1, dtypes: ALL,     tolerance: "exact", family: cast },
  { name: "square",      arity: 1, dtypes: ALL,     tolerance: "exact" },
  { name: "sqrt",        arity: 1, dtypes: ALL,     tolerance: "exact", floats: true },
  { name: "neg",         arity: 1, dtypes: NUMERIC, tolerance: "exact" },
  { name: "abs",         arity: 1, dtypes: ALL,     tolerance: "exact" },
  { name: "sign",        arity: 1, dtypes: NUMERIC, tolerance: "exact" },
  { name: "copysign",    arity: 2, dtypes: ALL,     tolerance: "exact", floats: true },
  { name: "signbit",     arity: 1, dtypes: ALL,     tolerance: "exact" },
  { name: "floor",       arity: 1, dtypes: ALL,     tolerance: "exact", domains: [[-9, 9]] },
  { name: "ceil",        arity: 1, dtypes: ALL,     tolerance: "exact", domains: [[-9, 9]] },
  { name: "trunc",       arity: 1, dtypes: ALL,     tolerance: "exact", domains: [[-9, 9]] },
  { name: "round",       arity: 1, dtypes: ALL,     tolerance: "exact", domains: [[-9, 9]] },
  { name: "nextafter",   arity: 2, dtypes: ALL,     tolerance: "exact", floats: true },
  { name: "isNaN",       arity: 1, dtypes: ALL,     tolerance: "exact" },
  { name: "isInf",       arity: 1, dtypes: ALL,     tolerance: "exact" },
  { name: "isFinite",    arity: 1, dtypes: ALL,     tolerance: "exact" },
  { name: "maximum",     arity: 2, dtypes: ALL,     tolerance: "exact", reflection: "maximum" },
  { name: "minimum",     arity: 2, dtypes: ALL,     tolerance: "exact", reflection: "minimum" },
  { name: "clip",        arity: 3, dtypes: ALL,     tolerance: "exact" },
  { name: "where",       arity: 3, dtypes: ALL,     tolerance: "exact", fixed: ["bool"] },
  { name: "bitwiseAnd",  arity: 2, dtypes: BITS,    tolerance: "exact", reflection: "bitwiseAnd" },
  { name: "bitwiseOr",   arity: 2, dtypes: BITS,    tolerance: "exact", reflection: "bitwiseOr" },
  { name: "bitwiseXor",  arity: 2, dtypes: BITS,    tolerance: "exact", reflection: "bitwiseXor" },
  { name: "bitwiseNot",  arity: 1, dtypes: BITS,    tolerance: "exact" },
  { name: "leftShift",   arity: 2, dtypes: INTEGERS, tolerance: "exact", domains: [undefined, [-2, 66]] },
  { name: "rightShift",  arity: 2, dtypes: INTEGERS, tolerance: "exact", domains: [undefined, [-2, 66]] },
  { name: "logicalAnd",  arity: 2, dtypes: ALL,     tolerance: "exact", compares: true, stubs: [] },
  { name: "logicalOr",   arity: 2, dtypes: ALL,     tolerance: "exact", compares: true, stubs: [] },
  { name: "logicalXor",  arity: 2, dtypes: ALL,     tolerance: "exact", compares: true, stubs: [] },
  { name: "logicalNot",  arity: 1, dtypes: ALL,     tolerance: "exact", stubs: [] },
  { name: "reciprocal",  arity: 1, dtypes: ALL,     tolerance: "exact", floats: true, stubs: [] },
  { name: "relu",        arity: 1, dtypes: ALL,     tolerance: "exact", stubs: [] },
  { name: "isClose",     arity: 2, dtypes: ALL,     tolerance: "exact", floats: true, stubs: [] },
  { name: "allClose",    arity: 2, dtypes: ALL,     tolerance: "exact", floats: true, stubs: [] },
  { name: "pow",         arity: 2, dtypes: NUMERIC, tolerance: ULPS, domains: [[-2, 12], [-12, 12]] },
  inexact("exp", [-110, 110]),
  inexact("expm1", [-4, 4]),
  inexact("log", [0, 4]),
  inexact("log1p", [-1, 3]),
  inexact("log2", [0, 4]),
  inexact("log10", [0, 4]),
  inexact("sin", [-20, 20]),
  inexact("cos", [-20, 20]),
  inexact("tan", [-20, 20]),
  inexact("asin", [-1, 1]),
  inexact("acos", [-1, 1]),
  inexact("atan", [-4, 4]),
  inexact("atan2", [-20, 20], [-20, 20]),
  inexact("sinh", [-20, 20]),
  inexact("cosh", [-20, 20]),
  inexact("tanh", [-4, 4]),
  inexact("asinh", [-4, 4]),
  inexact("acosh", [1, 4]),
  inexact("atanh", [-1, 1]),
  inexact("hypot", [-20, 20], [-20, 20]),
  inexact("rsqrt", [0, 4]),
  inexact("sigmoid", [-20, 20]),
  inexact("erf", [-6, 6]),
  inexact("logaddexp", [-20, 20], [-20, 20]),
  inexact("softplus", [-20, 20]),
  inexact("gelu", [-16, 8]),
  inexact("geluTanh", [-12, 8]),
  inexact("silu", [-20, 20]),
  reducing("sum"),
  reducing("prod"),
  reducing("mean"),
  reducing("min"),
  reducing("max"),
  reducing("argmin"),
  reducing("argmax"),
  reducing("any", []),
  reducing("all", []),
  reducing("countNonzero", []),
  reducing("variance", ["unitScale"]),
  reducing("std", []),
  reducing("logsumexp", []),
  reducing("softmax", []),
  reducing("logSoftmax", []),
  movement("take", ["gather"]),
  movement("takeAlongAxis"),
  movement("with", ["assemble"]),
  movement("flatten", ["astype"]),
  { ...movement("tril"), stubs: ["iota"] },
  movement("pad"),
  movement("roll"),
  movement("tile"),
  ordering("sort", 1),
  ordering("argsort", 1),
  ordering("topk", 1),
  ordering("searchsorted", 2),
  ordering("isin", 2, []),
  ordering("uniqueAll", 1, []),
  ordering("median", 1, []),
  ordering("quantile", 1, []),
  reducing("norm", ["rootSumOfSquares"]),
  { name: "cumsum",      arity: 1, dtypes: ALL,     tolerance: "exact", family: accumulation(4), bindsWhole: true },
  { name: "cumprod",     arity: 1, dtypes: ALL,     tolerance: "exact", family: accumulation(7), bindsWhole: true },
  { name: "nonzero",     arity: 1, dtypes: ALL,     tolerance: "exact", family: accumulation(13), stubs: ["findSteps"], bindsWhole: true },
  { name: "maskedSelect", arity: 2, dtypes: ALL,    tolerance: "exact", family: accumulation(13), stubs: [], bindsWhole: true },
  { name: "bincount",    arity: 1, dtypes: INTEGERS, tolerance: "exact", family: accumulation(3), stubs: ["sumByIndex"], bindsWhole: true },
  { name: "scatterAdd",  arity: 3, dtypes: ALL,     tolerance: "exact", family: accumulation(4), stubs: ["sumByIndex"], bindsWhole: true },
  { name: "random",      arity: 1, dtypes: ALL,     tolerance: "exact", family: accumulation(7), stubs: ["randomWords"] },
  { name: "matmul",      arity: 2, dtypes: ALL,     tolerance: "exact", family: product },
  { name: "dot",         arity: 2, dtypes: ALL,     tolerance: "exact", family: product, stubs: [] },
  { name: "outer",       arity: 2, dtypes: ALL,     tolerance: "exact", family: product, stubs: [] },
  { name: "tensordot",   arity: 2, dtypes: ALL,     tolerance: "exact", family: product, stubs: [] },
  { name: "vecdot",      arity: 2, dtypes: ALL,     tolerance: "exact", family: product, stubs: [] },
  { name: "chainRule",   arity: 2, dtypes: ALL,     tolerance: "exact", floats: true },
  movement("sliceAt", ["sliceFrom"]),
  movement("withAt", ["withFrom"]),
  { name: "convolution", arity: 2, dtypes: ALL.filter(isFloat), tolerance: "exact", family: network, stubs: ["convolve"], bindsWhole: true },
  { name: "attention",   arity: 3, dtypes: ALL.filter(isFloat), tolerance: "exact", family: network, stubs: ["attention", "attentionGradient"], bindsWhole: true },
  { name: "eliminations", arity: 1, dtypes: ["float32", "float64"], tolerance: "exact", family: matrices, stubs: ["linalg.solve", "linalg.solveTriangular", "linalg.pivots", "linalg.cholesky"], bindsWhole: true },
  { name: "spectra",     arity: 1, dtypes: ["float32", "float64"], tolerance: "exact", family: matrices, stubs: ["linalg.qr", "linalg.eigh", "linalg.svd"], bindsWhole: true },
  { name: "fourier",     arity: 1, dtypes: ["float32", "float64"], tolerance: "exact", family: signals, stubs: ["fft", "interleave"], bindsWhole: true },
  tabular("skippingNaN", 1, ALL.filter(isFloat)),
  tabular("nanToNum", 1, ALL.filter(isFloat)),
  tabular("slidingWindow", 1),
  tabular("diag", 1),
  tabular("histogram", 1),
  // These two run all the kernels of `correlate` and `cov` as well.
  tabular("convolve", 2),
  tabular("einsumOfTwo", 2),
  tabular("lexsortOfTwo", 2),
  tabular("interp", 3),
  { name: "scatter",     arity: 3, dtypes: ALL,     tolerance: "exact", family: accumulation(2), bindsWhole: true },
  { name: "putAlongAxis", arity: 3, dtypes: ALL,    tolerance: "exact", family: accumulation(7), stubs: [], bindsWhole: true },
  { name: "cummax",      arity: 1, dtypes: ALL,     tolerance: "exact", family: accumulation(5), bindsWhole: true },
  { name: "cummin",      arity: 1, dtypes: ALL,     tolerance: "exact", family: accumulation(7), bindsWhole: true },
];

/** The rows of the elementwise ops of two operands. */
export const BINARY_OPS: readonly OpRow[] = OP_TABLE.filter((row) => row.arity === 2 && !row.family);

export function variantsOf(row: OpRow, dtype: DType, seed: number, everything: boolean): ReturnType<Family> {
  const turn = OP_TABLE.indexOf(row) + seed % 1009;
  return (row.family ?? elementwise)(row, dtype, turn, everything);
}

/** How many variants an op gets in each dtype beyond the rotation's, where compiling is quick. */
const MORE_VARIANTS = { elementwise: 2, cast: 12, other: 1 };

/** The rotation's variants. A backend that compiles quickly gets a share of all the others too, in every dtype. */
export function variantsFor(
  tested: Tested,
  row: OpRow,
  dtype: DType,
  seed: number,
  everything: boolean,
): Variant[] {
  const usual = variantsOf(row, dtype, seed, everything);
  if (everything || tested.compilesSlowly) return usual;
  const nameOf = ({ form, layout, portable }: Variant): string => `${form}, ${layout}, ${portable}`;
  const taken = new Set(usual.map(nameOf));
  const others = variantsOf(row, dtype, seed, true).filter((variant) => !taken.has(nameOf(variant)));
  const random = new Random(seed + 1009 * OP_TABLE.indexOf(row) + row.dtypes.indexOf(dtype));
  const count = MORE_VARIANTS[!row.family ? "elementwise" : row.family === cast ? "cast" : "other"];
  const drawOne = (): Variant => others.splice(random.between(0, others.length - 1), 1)[0];
  return [...usual, ...Array.from({ length: Math.min(count, others.length) }, drawOne)];
}

/** Calls an op by name. It gives a tensor or several, or a promise of that. */
export function callOp(name: OpRow["name"], ...args: unknown[]): unknown {
  return (OPS[name] as (...args: unknown[]) => unknown)(...args);
}
