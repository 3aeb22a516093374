// Checks the sorting ops against `Array.prototype.sort`, which is stable.
import assert from "node:assert/strict";
import { DTYPES } from "../../../dispatch/dtype.ts";
import { fromBytes, scope } from "../../../mod.ts";
import { Random } from "../../support/random.ts";
import { drawSortable } from "../../support/sorting_cases.ts";
import { encodeValues } from "../../support/values.ts";

function compare(a, b) {
  return a < b ? -1 : a > b ? 1 : Number(a !== a) - Number(b !== b);
}

function assertSame(actual, expected, what) {
  assert.equal(actual.length, expected.length, what);
  const at = expected.findIndex((value, i) => actual[i] !== value);
  assert.equal(at, -1, `${what}: entry ${at} is ${actual[at]}, not ${expected[at]}`);
}

const drawBytes = (random, dtype, count) => encodeValues(random, dtype, drawSortable(random, dtype, count));

/** Sorts a drawn matrix on the default device. Values must come out with the very bits that went in. */
export function checkRows(dtype, [rows, length], ks, seed, draw = drawBytes) {
  return scope(async () => {
    const random = new Random(seed), descending = seed % 2 === 1, width = DTYPES[dtype].bytes;
    const bytes = draw(random, dtype, rows * length);
    const t = fromBytes(bytes, { dtype, shape: [rows, length] }), data = await t.data();
    const orders = Array.from({ length: rows }, (_, row) =>
      Array.from({ length }, (_, i) => i)
        .sort((i, j) => compare(data[row * length + i], data[row * length + j]) * (descending ? -1 : 1)));
    async function check(op, { values, indices }, k) {
      const what = `${op} of ${t}, k ${k}, seed ${seed}`, kept = orders.flatMap((order) => order.slice(0, k));
      assertSame(await indices.data(), kept, what);
      const expected = new Uint8Array(kept.length * width).map((_, at) => {
        const i = Math.floor(at / width);
        return bytes[(Math.floor(i / k) * length + kept[i]) * width + at % width];
      });
      assertSame(await values.bytes(), expected, what);
    }
    await check("sort", { values: t.sort({ descending }), indices: t.argsort({ descending }) }, length);
    for (const k of ks) await check("topk", t.topk(k, { largest: descending }), k);
  });
}
