// Views against a model that knows no strides: a shape, and a function from an index to a value.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fromBytes, memory, scope, tensor } from "../../../mod.ts";

const range = (length) => Array.from({ length }, (_, i) => i);
const indicesOf = (shape) =>
  shape.reduce((all, n) => all.flatMap((i) => range(n).map((j) => [...i, j])), [[]]);
const valuesOf = ({ shape, at }) => indicesOf(shape).map(at);
const filled = (shape, values) => ({
  shape,
  at: (index) => values[index.reduce((n, i, k) => n * shape[k] + i, 0)],
});

/** The indices of Python's `range(length)[start:stop:step]`, by trying each one. */
function picked(length, { start, stop, step }) {
  const [from, to] = [start, stop].map((end) => end !== null && end < 0 ? end + length : end);
  const inside = (step ?? 1) > 0
    ? range(length).filter((i) => i >= (from ?? 0) && i < (to ?? length))
    : range(length).reverse().filter((i) => i <= (from ?? length) && i > (to ?? -1));
  return inside.filter((_, n) => n % (step ?? 1) === 0);
}

const end = () => fc.option(fc.integer({ min: -6, max: 6 }), { freq: 2 });
const ranges = () =>
  fc.record({ start: end(), stop: end(), step: fc.constantFrom(null, 1, 2, 3, 9, -1, -2) });

/** Each draws its arguments, and returns the new tensor and the new model. */
const STEPS = [
  function transposed(draw, t, { shape, at }) {
    const axes = draw(fc.shuffledSubarray, range(shape.length), { minLength: shape.length });
    const model = {
      shape: axes.map((a) => shape[a]),
      at: (i) => at(shape.map((_, a) => i[axes.indexOf(a)])),
    };
    return [t.transpose(axes.map((axis) => draw(fc.boolean) ? axis : axis - shape.length)), model];
  },
  function reshaped(draw, t, model) {
    const shape = [];
    let left = t.size;
    for (let n = draw(fc.nat, 3); n > 0; n--) {
      shape.push(draw(fc.constantFrom, ...[1, 2, 3, 4, 6].filter((length) => left % length === 0)));
      left /= shape.at(-1);
    }
    return [t.reshape([...shape, draw(fc.boolean) ? left : -1]), filled([...shape, left], valuesOf(model))];
  },
  function broadcast(draw, t, { shape, at }) {
    const wider = [1, ...shape].map((length) => length === 1 ? draw(fc.constantFrom, 1, 2) : length);
    return [t.broadcastTo(wider), { shape: wider, at: (i) => at(shape.map((n, a) => i[a + 1] % n)) }];
  },
  function sliced(draw, t, { shape, at }) {
    const specs = shape.map(() => draw(ranges)), kept = specs.map((spec, a) => picked(shape[a], spec));
    const written = specs.map((s) => draw(fc.boolean) ? { ...s } : [s.start, s.stop, s.step].join(":"));
    return [t.slice(...written), {
      shape: kept.map((k) => k.length),
      at: (i) => at(kept.map((k, a) => k[i[a]])),
    }];
  },
  function lastIndexedAndAxisAdded(draw, t, { shape, at }) {
    const length = shape.at(-1);
    if (!length) return [t, { shape, at }];
    const index = draw(fc.integer, { min: -length, max: length - 1 });
    const model = {
      shape: [1, ...shape.slice(0, -1)],
      at: (i) => at([...i.slice(1), range(length).at(index)]),
    };
    return [t.slice(null, "...", index), model];
  },
];

Deno.test("any chain of views reads, and computes, as the index model says", async () => {
  const shapes = fc.array(fc.integer({ min: 1, max: 4 }), { maxLength: 4 });
  const dtypes = fc.constantFrom("uint8", "int16", "bfloat16", "float32", "int64");
  const chains = fc.array(fc.constantFrom(...STEPS), { maxLength: 4 });
  const numbers = async (t) => Array.from(await t.data(), Number);
  await fc.assert(
    fc.asyncProperty(shapes, dtypes, chains, fc.gen(), (shape, dtype, steps, draw) =>
      scope(async () => {
        const values = range(indicesOf(shape).length);
        let t = tensor(values, { shape, dtype }), model = filled(shape, values);
        for (const step of steps) [t, model] = step(draw, t, model);
        const expected = valuesOf(model);
        assert.deepEqual(t.shape, model.shape);
        assert.deepEqual(await numbers(t), expected);
        assert.deepEqual(await numbers(t.astype("int32").add(1)), expected.map((value) => value + 1));
        const dense = tensor(expected, { shape: model.shape, dtype });
        assert.deepEqual(await numbers(t.eq(dense)), expected.map(() => 1));
      })),
    { seed: 1, numRuns: 1500 },
  );
});

Deno.test("specs that are left out take the whole axis", async () => {
  const t = tensor(range(12), { shape: [2, 2, 3] });
  assert.deepEqual(await t.slice(1).toArray(), [[6, 7, 8], [9, 10, 11]]);
  assert.deepEqual(await t.slice(-1, "...", "1:").toArray(), [[7, 8], [10, 11]]);
  assert.deepEqual(await t.slice(0, 1, {}).toArray(), [3, 4, 5]);
  assert.equal(await t.slice(1, 0, 2, "...").toArray(), 8);
  assert.deepEqual(t.slice().shape, [2, 2, 3]);
  assert.deepEqual(t.transpose().shape, [3, 2, 2]);
});

Deno.test("a view copies only where no strides can say it", () => {
  scope(() => {
    const t = tensor(range(24), { shape: [2, 3, 4] }), before = memory().live;
    t.reshape([6, 4]).slice("::-1", "::2").transpose().broadcastTo([1000, 2, 6]);
    t.transpose([2, 0, 1]).reshape([2, 2, 6]);
    t.astype("float32");
    assert.equal(memory().live, before);
    t.transpose().reshape([24]);
    assert.equal(memory().live, before + 96);
  });
});

Deno.test("copying a view keeps the payload of a NaN", async () => {
  for (const [dtype, width] of [["float16", 2], ["bfloat16", 2], ["float32", 4], ["float64", 8]]) {
    const nan = (payload) => [0x80 + payload, ...Array(width - 1).fill(0xff)];
    const t = fromBytes(new Uint8Array([...nan(1), ...nan(2)]), { dtype });
    assert.deepEqual([...await t.slice("::-1").bytes()], [...nan(2), ...nan(1)]);
  }
});
