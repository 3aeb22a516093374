// Random programs in which assemblies, products and takes stand among elementwise ops, and what they must give fused.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sizeOf } from "../../dispatch/layout.ts";
import { compile, concat, fuse, scope, stack, tensor, where } from "../../mod.ts";
import { evaluate, searchForFault } from "../support/check.ts";
import { findDifference } from "../support/compare.ts";
import { RUNS, SEED } from "../support/effort.ts";
import { Random } from "../support/random.ts";

const DTYPES = ["float32", "float32", "float32", "int32", "uint8", "float16", "float64", "int64"];

function filled(random, shape, dtype) {
  const values = Float32Array.from({ length: sizeOf(shape) }, () => 1 + 9 * random.fraction());
  return tensor(values, { shape }).astype(dtype);
}

const axisOf = (random, t) => random.between(0, t.ndim - 1);

function windowOf(random, { shape }) {
  return shape.map((length) => {
    const start = random.between(0, Math.min(3, length - 1)), stop = random.between(start + 1, length);
    return random.oneIn(3)
      ? ":"
      : { start, stop: random.oneIn(2) ? length : stop, step: random.oneIn(12) ? 2 : 1 };
  });
}

/** Each takes a tensor, and a way to get more inputs of its dtype. */
const ELEMENTWISE = [
  (t) => t.add(3),
  (t, _random, input) => t.mul(input(t.shape)),
  (t, random, input) => t.sub(input(t.shape.map((length) => random.oneIn(2) ? 1 : length))),
  (t, _random, input) => where(input(t.shape.toReversed()).transpose().gt(5), t, 1),
  (t) => t.mul(t.gt(6)),
  (t, random) => t.clip(0, 100).astype(random.pick(DTYPES)),
];

const VIEWS = [
  (t) => t.transpose(),
  (t, random) => t.slice(...windowOf(random, t)),
  (t, random) => t.flip(axisOf(random, t)),
  (t) => t.reshape([-1, t.shape.at(-1)]),
  (t) => t.reshape([t.shape[0], -1]),
];

export const ASSEMBLIES = [
  (t, random) => t.roll(random.between(-3, 3), axisOf(random, t)).add(t.roll(1, axisOf(random, t))),
  (t, random) => t.pad(t.shape.map(() => [random.between(0, 2), random.between(0, 2)]), { value: 7 }).add(1),
  (t) => {
    const padded = t.pad(t.shape.map(() => [1, 1]));
    return padded.slice(...t.shape.map(() => "2:")).sub(padded.slice(...t.shape.map(() => ":-2")));
  },
  (t, random, input) => concat([t.add(1), input(t.shape).mul(2), t], axisOf(random, t)),
  (t, random, input) => stack([t, input(t.shape)], axisOf(random, t)).slice(0).mul(2),
  (t, random, input) => {
    const specs = windowOf(random, t), old = t.slice(...specs);
    const values = [
      () => old.mul(2),
      () => input(old.shape).add(1),
      () => input(old.shape.slice(-1)).add(1),
      () => 4,
    ];
    return input(t.shape).with(specs, random.pick(values)()).add(t.with(specs, random.pick(values)()));
  },
  (t, random) => t.with(windowOf(random, t), 2),
  (t, random) => {
    const specs = windowOf(random, t);
    return t.with(specs, t.roll(1, 0).slice(...specs).add(1));
  },
];

export const PRODUCTS = [
  (t, random, input) => t.matmul(input([t.shape.at(-1), random.pick([1, 3, 8, 20])])),
  (t, random, input) => {
    const depth = random.pick([16, 33, 300, 1100]), [rows, columns] = t.shape.slice(-2);
    return t.add(input([...t.shape.slice(0, -2), rows, depth]).matmul(input([columns, depth]).transpose()));
  },
  (t, _random, input) => input([1, t.shape.at(-2)]).matmul(t),
];

const INDEX_DTYPES = ["int32", "int32", "int64", "int8", "uint8", "int16", "uint32", "uint64"];

/** Indices into an axis of `length`, which count from the end too if their dtype can. */
function indicesInto(length, shape, random, input) {
  const dtype = random.pick(INDEX_DTYPES), reach = Math.min(length, 100);
  const spread = input(shape).astype("float32").mul(1009).astype("int32");
  return (dtype.startsWith("u") ? spread.remainder(reach) : spread.remainder(2 * reach).sub(reach)).astype(
    dtype,
  );
}

export const TAKES = [
  (t, random, input) => t.take(indicesInto(t.shape[0], [random.pick([1, 6, 19])], random, input), 0),
  (t, random, input) => {
    const axis = axisOf(random, t), own = random.pick(VIEWS.slice(1, 3))(t, random);
    return own.take(indicesInto(own.shape[axis], [3, 2], random, input).transpose(), axis);
  },
  (t, random, input) => input([50]).take(indicesInto(50, t.shape, random, input)).add(t),
  (t, random, input) => {
    const table = input([9, t.shape.at(-1)]), own = random.oneIn(3) ? table.flip(0) : table;
    return t.sub(own.take(indicesInto(9, t.shape.slice(0, -1), random, input), 0));
  },
  (t, random, input) => {
    const axis = axisOf(random, t), shape = t.shape.map((length) => random.oneIn(3) ? 1 : length);
    return t.takeAlongAxis(indicesInto(t.shape[axis], shape, random, input), axis);
  },
];

/** The program that a seed stands for. `input` gives it its next tensor. It returns some of its steps. */
function run(seed, featured, input) {
  const random = new Random(seed), kept = [];
  const shape = [
    ...random.oneIn(3) ? [random.between(1, 3)] : [],
    random.pick([1, 5, 8, 18]),
    random.pick([4, 7, 20, 36]),
  ];
  let t = input(shape, random.pick(DTYPES));
  for (let i = random.between(1, 3); i > 0 && t.size < 5000; i--) {
    for (
      const kinds of [featured, ...random.oneIn(4) ? [VIEWS] : [], ...random.oneIn(4) ? [] : [ELEMENTWISE]]
    ) {
      const { dtype } = t;
      t = random.pick(kinds)(t, random, (own) => input(own, dtype));
      if (random.oneIn(6)) kept.push(t);
    }
  }
  // Siblings of the same work, on tensors of other shapes.
  const siblings = random.oneIn(3) ? [t, input([9], t.dtype), input([2, 6], t.dtype).transpose()] : [];
  return [...new Set([...kept, t]), ...siblings.map((own) => own.mul(own).add(2))];
}

async function checkProgram(seed, featured) {
  const values = new Random(seed + 1), inputs = [];
  const first = run(seed, featured, (shape, dtype) => inputs[inputs.push(filled(values, shape, dtype)) - 1]);
  const expected = await evaluate(() => first);
  const fn = (own) => {
    const waiting = [...own];
    return run(seed, featured, () => waiting.shift());
  };
  using compiled = compile(fn, { donate: [0] });
  const donate = () => compiled(inputs.map((t) => t.astype(t.dtype, { copy: true })));
  for (const call of [() => fuse(fn)(inputs), donate, donate]) {
    const actual = await evaluate(call);
    const difference = expected.map((wanted, i) => findDifference(actual[i], wanted, "exact")).find(Boolean);
    if (difference) return `program ${seed}: ${difference.message}`;
  }
}

/** On the default device, they give the bits of their ops: fused, and compiled with their inputs donated. */
export async function checkJoinedPrograms(name, featured, runs) {
  const findFault = (seed) => scope(() => checkProgram(seed, featured));
  const fault = await searchForFault(name, fc.nat(), findFault, { seed: SEED, runs: runs * RUNS });
  assert.ok(!fault, fault);
}
