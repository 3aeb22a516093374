// How each primitive runs on a whole batch. The batched inputs, and all results, have the batch as their first axis.
import { typeError } from "../../dispatch/errors.ts";
import { checkLimits, type Cut, cutLayout, rowMajor, type Shape, sizeOf } from "../../dispatch/layout.ts";
import type { ScatterAttributes } from "../../dispatch/stubs.ts";
import { apply, type Input } from "../../ops/core/apply.ts";
import { joinDevice } from "../../ops/core/join_device.ts";
import type { KernelPrimitive, Primitive } from "../../ops/core/primitive.ts";
import { isTensor, type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { filled } from "../../ops/create/filled.ts";
import { solveSystems } from "../../ops/linalg/systems.ts";
import { stack } from "../../ops/shape/joining.ts";
import { type AttributesOf, byPrimitive, type Primitives } from "../primitive_table.ts";
import { scatterEach, searchRows, sumByOwnIndex, sumBySharedIndex } from "./index_rules.ts";
import { sliceFromRule, withFromRule } from "./position_rules.ts";

export interface BatchedCall<Attributes> {
  readonly primitive: Primitive<Attributes>;
  readonly attributes: Attributes;
  readonly inputs: readonly Input[];
  /** Which inputs have the batch axis. At least one has. */
  readonly batched: readonly boolean[];
  readonly size: number;
}

type Rule<Attributes> = (call: BatchedCall<Attributes>) => Tensor[];

/** The rule of a primitive that never gets a tensor in `vmap`. */
const NONE = undefined;

function withBatch(size: number, shape: Shape): Shape {
  const whole = [size, ...shape];
  checkLimits(whole);
  return whole;
}

/** A batched tensor with axes of length 1 after the first, so that its entries have this rank. */
function aligned(t: Input, rank: number): Tensor {
  const own = t as Tensor, missing = rank + 1 - own.ndim;
  return missing > 0 ? own.slice(":", ...Array<null>(missing).fill(null)) : own;
}

/** Each input with the batch axis, which is a repeat of one that lacks it. */
function repeated({ inputs, batched, size }: BatchedCall<unknown>): Tensor[] {
  return (inputs as Tensor[]).map((t, i) => batched[i] ? t : t.broadcastTo(withBatch(size, t.shape)));
}

/** The same primitive on the same inputs, with other attributes. */
function changing<Attributes>(
  change: (attributes: Attributes, size: number) => Partial<Attributes>,
): Rule<Attributes> {
  return ({ primitive, inputs, attributes, size }) =>
    apply(primitive, inputs, { ...attributes, ...change(attributes, size) });
}

function same<Attributes>({ primitive, inputs, attributes }: BatchedCall<Attributes>): Tensor[] {
  return apply(primitive, inputs, attributes);
}

/** For a primitive whose inputs all have the same batch axes in front. */
function asBatchAxis<Attributes>(call: BatchedCall<Attributes>): Tensor[] {
  return same({ ...call, inputs: repeated(call as BatchedCall<unknown>) });
}

function alongAxis<Attributes extends { axis: number }>(call: BatchedCall<Attributes>): Tensor[] {
  return same({ ...call, attributes: { ...call.attributes, axis: call.attributes.axis + 1 } });
}

function reducing<Attributes extends { axes: readonly number[]; shape: Shape }>(
  call: BatchedCall<Attributes>,
): Tensor[] {
  const { attributes, size } = call, axes = attributes.axes.map((axis) => axis + 1);
  return same({ ...call, attributes: { ...attributes, axes, shape: withBatch(size, attributes.shape) } });
}

const all = (size: number): Cut => ({ start: 0, count: size, step: 1 });

export function elementwiseRule(call: BatchedCall<unknown>): Tensor[] {
  const { inputs, batched } = call;
  const rank = Math.max(...inputs.map((input, i) => isTensor(input) ? input.ndim - Number(batched[i]) : 0));
  return same({ ...call, inputs: inputs.map((input, i) => batched[i] ? aligned(input, rank) : input) });
}

/** Nothing is known of a user's stub, so it is called for each entry. */
export function loopRule({ primitive, inputs, attributes, batched, size }: BatchedCall<unknown>): Tensor[] {
  const { backend } = viewOf(inputs[batched.indexOf(true)]).storage;
  const entries = Array.from(
    { length: size },
    (_, entry) =>
      apply(
        primitive,
        inputs.map((input, i) => batched[i] ? (input as Tensor).slice(entry) : input),
        attributes,
      ),
  );
  return (primitive as KernelPrimitive<unknown>).plan([], attributes).outputs.map(({ dtype, shape }, i) =>
    size > 0 ? stack(entries.map((results) => results[i])) : filled([0, ...shape], 0, { dtype, backend })
  );
}

const matmulRule: Rule<{ shape: Shape }> = ({ inputs, batched, attributes, size }) => {
  const [left, right] = inputs as Tensor[], shape = withBatch(size, attributes.shape);
  const ranks = [left, right].map((t, i) => t.ndim - Number(batched[i])), rank = Math.max(2, ...ranks);
  // A batch of vectors beside one matrix is a matrix, and makes one product.
  if (!batched[0] && ranks[1] === 1 && ranks[0] <= 2) return [right.matmul(left.transpose())];
  const matrices = [ranks[0] > 1 ? left : left.expandDims(-2), ranks[1] > 1 ? right : right.expandDims(-1)];
  const [a, b] = matrices.map((t, i) => batched[i] ? aligned(t, rank) : t);
  return [a.matmul(b).reshape(shape)];
};

const scatterRule: Rule<ScatterAttributes> = (call) => {
  const [target, indices, updates] = repeated(call);
  return [scatterEach(call.attributes, target, call.batched[1] ? indices : indices.slice(":1"), updates)];
};

const RULES: { readonly [Name in keyof Primitives]: Rule<AttributesOf<Primitives[Name]>> | typeof NONE } = {
  STOP_GRADIENT: same,
  RESHAPE: changing(({ shape }, size) => ({ shape: withBatch(size, shape) })),
  PERMUTE: changing(({ axes }) => ({ axes: [0, ...axes.map((axis) => axis + 1)] })),
  BROADCAST: ({ inputs, attributes: { shape }, size }) => [
    aligned(inputs[0], shape.length).broadcastTo(withBatch(size, shape)),
  ],
  SLICE: changing(({ cuts }, size) => ({ cuts: [all(size), ...cuts] })),
  SPLIT: alongAxis,
  WINDOWS: alongAxis,
  OVERLAP_ADD: alongAxis,
  DIAGONAL: changing(({ axes }) => ({ axes: axes.map((axis) => axis + 1) })),

  TO_PAIRS: same,
  FROM_PAIRS: same,
  PART: same,
  COMPLEX: elementwiseRule,

  CAST: same,
  COPY: same,
  MOVE: same,
  // Its input is a tensor only where that joins another device.
  FILL: ({ inputs, attributes: { backend } }) => {
    throw typeError(
      `a batch on ${
        (inputs[0] as Tensor).device
      } cannot join ${backend.device}; move it with await t.to(device)`,
    );
  },
  ASSEMBLE: ({ primitive, inputs, batched, attributes, size }) => {
    const whole = rowMajor(attributes.shape), { places } = attributes;
    const parts = inputs.map((input, i) =>
      batched[i] ? aligned(input, cutLayout(whole, places[i]).shape.length) : input
    );
    return apply(primitive, parts, {
      ...attributes,
      shape: withBatch(size, attributes.shape),
      places: places.map((cuts) => [all(size), ...cuts]),
    });
  },
  GATHER: (call) =>
    alongAxis({
      ...call,
      inputs: call.inputs.map((t, i) => call.batched[i] ? t : (t as Tensor).expandDims(0)),
    }),
  SLICE_FROM: sliceFromRule,
  WITH_FROM: withFromRule,
  SUM_BY_INDEX: (call) => {
    const [indices, terms] = call.batched[0] ? repeated(call) : call.inputs as Tensor[];
    return [(call.batched[0] ? sumByOwnIndex : sumBySharedIndex)(indices, terms, call.attributes)];
  },
  SCATTER_SET: scatterRule,
  SCATTER_MUL: scatterRule,
  SCATTER_EXTREME: scatterRule,

  SUM: reducing,
  MEAN: reducing,
  MEAN_OF_PRESENT: reducing,
  PROD: reducing,
  MIN: reducing,
  MAX: reducing,
  ARGMIN: reducing,
  ARGMAX: reducing,
  ROOT_SUM_OF_SQUARES: reducing,
  UNIT_SCALE: reducing,
  VARIANCE: reducing,
  STD: reducing,
  LOGSUMEXP: reducing,
  SOFTMAX: reducing,
  LOG_SOFTMAX: reducing,

  CUMSUM: alongAxis,
  CUMPROD: alongAxis,
  CUMMAX: alongAxis,
  CUMMIN: alongAxis,
  MATMUL: matmulRule,
  CONVOLUTION: asBatchAxis,
  VECTOR_CONVOLUTION: asBatchAxis,
  FFT: alongAxis,
  ATTENTION: asBatchAxis,
  ATTENTION_GRADIENT: asBatchAxis,

  SOLVE: ({ inputs: [a, b], attributes: { triangle } }) => [solveSystems(a as Tensor, b as Tensor, triangle)],
  LEAST_SQUARES: asBatchAxis,
  DET: same,
  COFACTORS: same,
  SLOGDET: same,
  CHOLESKY: same,
  QR: same,
  EIGH: same,
  EIGH_VALUES: same,
  SVD: same,
  SINGULAR_VALUES: same,
  EIG: same,

  SORT: alongAxis,
  ARGSORT: alongAxis,
  TOPK: alongAxis,
  SEARCH_SORTED: (call) => {
    const { inputs: [sorted, given], batched, size, attributes: { right } } = call;
    if (!batched[0]) return same(call);
    const { dtype, storage: { backend } } = viewOf(sorted);
    const values = isTensor(given)
      ? joinDevice(backend, given).astype(dtype)
      : filled([], given.value, { dtype, backend });
    const [rows, whole] = repeated({ ...call, inputs: [sorted, values] });
    return [
      searchRows(rows, whole.reshape([size, sizeOf(whole.shape.slice(1))]), right).reshape(whole.shape),
    ];
  },

  FIND_STEPS: NONE,
  IOTA: NONE,
  // The kernels take a batch of seeds as one vector.
  RANDOM_WORDS: ({ primitive, inputs, attributes }) => {
    const seeds = inputs[0] as Tensor;
    const [words] = apply(primitive, inputs.with(0, seeds.astype("uint64").flatten()), attributes);
    return [words.reshape([...seeds.shape, ...attributes.shape])];
  },
};

export const BATCH_RULES: ReadonlyMap<unknown, Rule<unknown> | undefined> = byPrimitive(RULES);
