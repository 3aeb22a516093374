// How to draw the arguments of each synchronous op on tensors, for random programs.
import { type DType, isFloat } from "../../dispatch/dtype.ts";
import type { Shape, SliceSpec, SliceWindow, Tensor } from "../../mod.ts";
import { OP_TABLE, type OpRow } from "./op_table.ts";
import type { Random } from "./random.ts";

export type OpName = OpRow["name"];

/** What a program under construction offers to a call. */
export interface Supply {
  readonly random: Random;
  length(): number;
  dtype(): DType;
  scalar(dtype: DType): number | boolean;
  /** An earlier value or a new input. */
  operand(shape: Shape): Tensor;
  /** A new input of integers from `low` to below `end`. */
  indices(shape: Shape, low: number, end: number): Tensor;
  sorted(dtype: DType): Tensor;
  /** Adds a step. */
  call(op: OpName, ...args: unknown[]): Tensor;
}

/** The arguments of a call on `x`. The op may refuse them, and then others are drawn. */
type Call = (x: Tensor, supply: Supply, random: Random) => unknown[];

function shuffled<T>(random: Random, items: readonly T[]): T[] {
  const left = [...items];
  return items.map(() => left.splice(random.between(0, left.length - 1), 1)[0]);
}

const anAxis = (random: Random, rank: number): number => rank && random.between(-rank, rank - 1);
const allAxes = (random: Random, x: Tensor): number[] => shuffled(random, [...x.shape.keys()]);
const someAxes = (random: Random, x: Tensor): number[] => allAxes(random, x).slice(random.between(0, x.ndim));
const axes = (random: Random, x: Tensor): number | number[] | undefined =>
  random.pick([undefined, anAxis(random, x.ndim), anAxis(random, x.ndim), someAxes(random, x)]);
const lengths = (supply: Supply, most: number): number[] =>
  Array.from({ length: supply.random.between(0, most) }, () => supply.length());

/** A shape that broadcasts to `shape`. */
function within(random: Random, shape: Shape): Shape {
  if (random.oneIn(2)) return shape;
  return shape.slice(random.between(0, shape.length)).map((length) => random.oneIn(3) ? 1 : length);
}

/** A shape that `shape` broadcasts to. */
function around(supply: Supply, shape: Shape): Shape {
  return [...lengths(supply, 1), ...shape.map((length) => length === 1 ? supply.length() : length)];
}

function meeting(supply: Supply, shape: Shape): Shape {
  return within(supply.random, supply.random.oneIn(3) ? around(supply, shape) : shape);
}

function tensorOrScalar(supply: Supply, shape: Shape, dtype: DType): unknown {
  return supply.random.oneIn(4) ? supply.scalar(dtype) : supply.operand(shape);
}

const SPECS = [":", ":", "::-1", "1:", ":-1", "::2", "-2::-2", 0, -1, null, "1:2"];

function specs(supply: Supply, x: Tensor): (SliceSpec | SliceWindow | Tensor)[] {
  const { random } = supply, own = x.shape.map(() => random.pick(SPECS));
  const picked = random.oneIn(3) ? lengths(supply, 2) : undefined;
  let axis = 0;
  return own.map((spec) => {
    if (spec === null) return spec;
    const whole = x.shape[axis++];
    if (picked && whole > 0 && random.oneIn(2)) return supply.indices(within(random, picked), -whole, whole);
    if (!random.oneIn(3)) return spec;
    const length = random.between(random.oneIn(8) ? 0 : Math.min(whole, 1), whole), last = whole - length;
    return { start: random.oneIn(5) ? random.between(0, last) : supply.indices([], 0, last + 1), length };
  });
}

const alone: Call = (x) => [x];
const alongAxis: Call = (x, _, random) => [x, { axis: anAxis(random, x.ndim) }];
const alongAxes: Call = (x, _, random) => [x, { axis: axes(random, x) }];
const permuting: Call = (x, _, random) => [x, allAxes(random, x)];
const triangle: Call = (x, _, random) => [x, random.between(-2, 2)];
const sorting: Call = (x, _, random) => [x, { axis: anAxis(random, x.ndim), descending: random.oneIn(2) }];
const scanning: Call = (
  x,
  _,
  random,
) => [x, { axis: anAxis(random, x.ndim), includeInitial: random.oneIn(3) }];
const reduced = (random: Random, x: Tensor) => ({ axis: axes(random, x), keepdims: random.oneIn(2) });
const reducing: Call = (x, _, random) => [x, reduced(random, x)];
const skipped = (random: Random, x: Tensor) => ({ ...reduced(random, x), skipNaN: random.oneIn(2) });
const skipping: Call = (x, _, random) => [x, skipped(random, x)];
const spreading: Call = (x, _, random) => [x, { ...skipped(random, x), correction: random.between(0, 1) }];
const locating: Call = (x, _, random) => [x, {
  axis: random.oneIn(4) ? undefined : anAxis(random, x.ndim),
  keepdims: random.oneIn(2),
  skipNaN: random.oneIn(2),
}];
const convolving: Call = (x, supply, random) => [
  ...shuffled(random, [x, supply.operand([supply.length()])]),
  { mode: random.pick(["full", "same", "valid"]) },
];
const ofVariables: Call = (x, supply, random) => [
  x,
  ...random.oneIn(3) ? [supply.operand(x.shape)] : [],
  { rowvar: random.oneIn(2) },
];

/** Up to three operands. Axes of one length may share a label, in one operand too. */
const summingProducts: Call = (x, supply, random) => {
  const other = (): Tensor =>
    supply.operand(shuffled(random, [...x.shape, supply.length()]).slice(0, random.between(0, 3)));
  const operands = [x, ...Array.from({ length: random.between(0, 2) }, other)];
  const labelOf = (length: number): string => random.pick(["abcdefghijklm", "ABCDEFGHIJKLM"])[length % 13];
  const terms = operands.map(({ shape }) => shape.map(labelOf).join(""));
  const output = shuffled(random, [...new Set(terms.join(""))]).slice(random.between(0, 2)).join("");
  return [random.oneIn(3) ? `${terms}` : `${terms}->${output}`, ...operands];
};

const alongIndices: Call = (x, supply, random) => {
  const axis = anAxis(random, x.ndim), length = x.shape.at(axis);
  if (length === undefined || random.oneIn(5)) return [x, supply.call("argsort", x, { axis }), axis];
  const shape = x.shape.map((own) => own === 1 ? supply.length() : random.oneIn(3) ? 1 : own);
  return [x, supply.indices(shape.with(axis, supply.length()), -length, length), axis];
};

const scattering: Call = (x, supply, random) => {
  const axis = anAxis(random, x.ndim), length = x.shape.at(axis) ?? 0, picked = lengths(supply, 2);
  const shape = within(random, x.shape.toSpliced(axis, 1, ...picked));
  return [x, supply.indices(picked, -length, length), tensorOrScalar(supply, shape, x.dtype), { axis }];
};

function elementwise(arity: number): Call {
  return (x, supply, random) => {
    const other = (): unknown => tensorOrScalar(supply, meeting(supply, x.shape), x.dtype);
    return shuffled(random, [x, ...Array.from({ length: arity - 1 }, other)]);
  };
}

const CALLS: { readonly [Name in OpName]?: Call } = {
  ...Object.fromEntries(
    OP_TABLE.filter((row) => !row.family).map((row) => [row.name, elementwise(row.arity)]),
  ),
  where: (x, supply, random) => [
    supply.call("gt", supply.operand(meeting(supply, x.shape)), 0.5),
    ...elementwise(2)(x, supply, random),
  ],
  clip: (x, supply, random) => {
    const bound = (): unknown => tensorOrScalar(supply, meeting(supply, x.shape), x.dtype);
    return [x, ...random.oneIn(2) ? [bound(), bound()] : shuffled(random, [bound(), null])];
  },
  divmod: elementwise(2),
  positive: alone,
  real: alone,
  imag: alone,
  conj: alone,
  angle: alone,
  stopGradient: alone,
  astype: (x, supply, random) => [x, supply.dtype(), random.oneIn(2) ? { copy: true } : {}],
  asarray: (x, supply) => [x, { dtype: supply.dtype() }],
  zerosLike: alone,
  onesLike: alone,
  emptyLike: alone,
  fullLike: (x, supply) => [x, supply.scalar(x.dtype)],

  reshape: (x, _, random) => [x, random.pick([shuffled(random, x.shape), [-1], [2, -1], [-1, 1, 3]])],
  flatten: alone,
  transpose: permuting,
  permuteDims: permuting,
  matrixTranspose: alone,
  moveaxis: (x, _, random) => [x, anAxis(random, x.ndim), anAxis(random, x.ndim)],
  swapaxes: (x, _, random) => [x, anAxis(random, x.ndim), anAxis(random, x.ndim)],
  slidingWindow: (x, supply, random) => [x, supply.length(), anAxis(random, x.ndim)],
  diag: triangle,
  expandDims: (x, _, random) => [x, anAxis(random, x.ndim + 1)],
  squeeze: alongAxes,
  flip: alongAxes,
  slice: (x, supply) => [x, ...specs(supply, x)],
  broadcastTo: (x, supply) => [x, around(supply, x.shape)],
  broadcastArrays: (x, supply) => [x, supply.operand(meeting(supply, x.shape))],
  split: (x, _, random) => [x, random.pick([1, 2, 3, [1], [1, 3], [2, 1]]), anAxis(random, x.ndim)],
  unstack: alongAxis,
  meshgrid: (x, supply, random) => [x, supply.operand([supply.length()]), {
    indexing: random.pick(["xy", "ij"]),
  }],

  concat: (x, supply, random) => {
    const axis = anAxis(random, x.ndim);
    const other = supply.operand(x.ndim > 0 ? x.shape.with(axis, supply.length()) : []);
    return [shuffled(random, [x, other, x]).slice(random.between(0, 1)), {
      axis: random.oneIn(5) ? null : axis,
    }];
  },
  stack: (x, supply, random) => [shuffled(random, [x, supply.operand(x.shape)]), anAxis(random, x.ndim + 1)],
  with: (x, supply, random) => {
    const part = specs(supply, x);
    return [x, part, tensorOrScalar(supply, within(random, x.slice(...part).shape), x.dtype)];
  },
  pad: (x, supply, random) => {
    const mode = random.pick(["constant", "edge", "reflect", "symmetric", "wrap"]);
    const widths = x.shape.map(() => [random.pick([0, 1, 4]), random.between(0, 2)]);
    return [x, widths, mode === "constant" ? { mode, value: supply.scalar(x.dtype) } : { mode }];
  },
  roll: (x, _, random) => [x, random.between(-5, 5), { axis: axes(random, x) }],
  tile: (x, supply) => [x, lengths(supply, 3)],
  repeat: (x, supply, random) => {
    const axis = anAxis(random, x.ndim);
    if (x.ndim === 0 || random.oneIn(4)) return [x, supply.length()];
    return [
      x,
      random.oneIn(2) ? 2 : Array.from({ length: x.shape.at(axis)! }, () => random.between(0, 3)),
      axis,
    ];
  },
  tril: triangle,
  triu: triangle,

  take: (x, supply, random) => {
    const axis = x.ndim === 0 || random.oneIn(4) ? undefined : anAxis(random, x.ndim);
    const length = axis === undefined ? x.size : x.shape.at(axis)!;
    return [x, random.oneIn(5) ? [-1, 0, -1] : supply.indices(lengths(supply, 2), -length, length), { axis }];
  },
  takeAlongAxis: alongIndices,
  putAlongAxis: (x, supply, random) => {
    const [, indices, axis] = alongIndices(x, supply, random) as [Tensor, Tensor, number];
    return [x, indices, tensorOrScalar(supply, within(random, indices.shape), x.dtype), axis];
  },
  scatterAdd: scattering,
  // "add" is `scatterAdd`.
  scatter: (x, supply, random) => {
    const args = scattering(x, supply, random), combine = random.pick(["set", "mul", "min", "max"]);
    return args.with(-1, { ...args.at(-1) as object, combine });
  },
  bincount: (x, supply, random) => {
    const length = supply.length(), weights = isFloat(x.dtype) || random.oneIn(2) ? x : undefined;
    return [supply.indices(around(supply, x.shape), 0, length), { length, weights }];
  },

  sum: skipping,
  prod: skipping,
  mean: skipping,
  min: skipping,
  max: skipping,
  any: reducing,
  all: reducing,
  countNonzero: reducing,
  logsumexp: reducing,
  median: skipping,
  argmin: locating,
  argmax: locating,
  variance: spreading,
  std: spreading,
  softmax: alongAxes,
  logSoftmax: alongAxes,
  cumsum: scanning,
  cumprod: scanning,
  cummax: alongAxis,
  cummin: alongAxis,
  diff: (x, supply, random) => {
    const end = (): unknown => random.pick([undefined, undefined, x, supply.scalar(x.dtype)]);
    return [x, { axis: anAxis(random, x.ndim), n: random.between(0, 2), prepend: end(), append: end() }];
  },
  norm: (x, _, random) => {
    const ofMatrices = x.ndim > 1 && random.oneIn(2), ends = [1, Infinity, -Infinity, -1];
    const ord = random.pick(ofMatrices ? [...ends, "fro"] : [...ends, 0, 2, 3, 0.25, 1.5, -2]);
    const axis = ofMatrices ? allAxes(random, x).slice(0, 2) : anAxis(random, x.ndim);
    return [x, { ...reduced(random, x), ...random.oneIn(6) ? {} : { ord, axis } }];
  },

  sort: sorting,
  argsort: sorting,
  topk: (x, _, random) => {
    const axis = anAxis(random, x.ndim);
    return [x, random.between(0, x.shape.at(axis) ?? 0), { axis, largest: random.oneIn(2) }];
  },
  quantile: (x, _, random) => [x, random.pick([0, 0.3, 0.5, 1, [0.75, 0.1, 0.75]]), {
    ...skipped(random, x),
    method: random.pick(["linear", "linear", "lower", "higher", "nearest", "midpoint"]),
  }],
  searchsorted: (x, supply, random) => [
    supply.sorted(random.oneIn(4) ? supply.dtype() : x.dtype),
    random.oneIn(6) ? supply.scalar(x.dtype) : x,
    { side: random.pick(["left", "right"]) },
  ],
  isin: (x, supply, random) => [
    ...shuffled(random, [x, tensorOrScalar(supply, lengths(supply, 2), x.dtype)]),
    { invert: random.oneIn(2) },
  ],

  matmul: (x, supply, random) => {
    const isLeft = random.oneIn(2), depth = x.shape.at(isLeft || x.ndim < 2 ? -1 : -2) ?? 1;
    const matrix = isLeft ? [depth, supply.length()] : [supply.length(), depth];
    const batch = random.oneIn(3)
      ? around(supply, x.shape.slice(0, -2))
      : meeting(supply, x.shape.slice(0, -2));
    const other = supply.operand(random.oneIn(3) ? [depth] : [...batch, ...matrix]);
    return isLeft ? [x, other] : [other, x];
  },
  dot: (x, supply, random) => {
    const depth = x.shape.slice(-1);
    return [x, supply.operand(random.pick([[], depth, [...lengths(supply, 1), ...depth, supply.length()]]))];
  },
  outer: (x, supply) => [x, supply.operand(lengths(supply, 2))],
  tensordot: (x, supply, random) => {
    const own = someAxes(random, x), free = lengths(supply, 1);
    const other = supply.operand([...free, ...own.map((axis) => x.shape[axis])]);
    return [x, other, { axes: [own, own.map((_, i) => free.length + i)] }];
  },
  vecdot: (x, supply, random) => {
    if (random.oneIn(2)) return [x, supply.operand(x.shape), anAxis(random, x.ndim)];
    return [x, supply.operand([...meeting(supply, x.shape.slice(0, -1)), ...x.shape.slice(-1)])];
  },
  einsum: summingProducts,

  nanToNum: alone,
  convolve: convolving,
  correlate: convolving,
  cov: ofVariables,
  corrcoef: ofVariables,
  lexsort: (x, supply, random) => [[x, supply.operand(x.shape)], anAxis(random, x.ndim)],
  histogram: (x, supply, random) => [x, {
    ...random.pick([{ bins: 3 }, { bins: 4, range: [-1.1, 2.3] }, { bins: [-3.3, 0.1, 0.7, 9.1] }]),
    weights: random.oneIn(3) ? undefined : supply.operand(within(random, x.shape)),
  }],
  interp: (x, supply, random) => {
    const knots = supply.sorted(x.dtype);
    return [
      x,
      knots,
      supply.operand(knots.shape),
      random.pick([{}, { left: 2, right: -1 }, { period: 2.7 }]),
    ];
  },
};

/** The ops that random programs are made of. */
export const DRAWN_OPS = Object.keys(CALLS) as readonly OpName[];

export function drawArguments(op: OpName, x: Tensor, supply: Supply): unknown[] {
  return CALLS[op]!(x, supply, supply.random);
}
