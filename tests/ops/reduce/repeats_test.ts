// A statistic that is called again with the same layout runs from a kept plan. Under `fuse` it never does.
import assert from "node:assert/strict";
import { fuse, memory, scope, tensor } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";

const CALLS = [
  (t) => t.variance({ axis: 1 }),
  (t) => t.variance({ axis: 0 }),
  (t) => t.variance({ axis: 1, correction: 1 }),
  (t) => t.variance({ axis: 1, keepdims: true }),
  (t) => t.std({ axis: 1 }),
  (t) => t.softmax(),
  (t) => t.softmax({ axis: 0 }),
];

const VIEWS = [
  (t) => t.slice(":4"),
  (t) => t.slice("1:"),
  (t) => t.slice(":4").matrixTranspose(),
];

const valuesOf = (round) => Array.from({ length: 20 }, (_, i) => (i * i + round * (i + 3)) % 11);

onEachDevice("a repeated statistic follows its values, view and options", async () => {
  for (let round = 0; round < 4; round++) {
    const whole = tensor(valuesOf(round)).reshape([5, 4]);
    for (const view of VIEWS) {
      for (const call of CALLS) {
        assert.deepEqual(await call(view(whole)).toArray(), await fuse(call)(view(whole)).toArray());
      }
    }
    assert.deepEqual([...await whole.data()], valuesOf(round));
  }
});

onEachDevice("a repeated statistic holds no memory, and leaves earlier results alone", async () => {
  const { live } = memory();
  await scope(async () => {
    const results = [1, 2, 3, 4].map((n) => tensor([[0, 2 * n, 0, 2 * n]]).variance({ axis: 1 }));
    assert.deepEqual(await Promise.all(results.map((t) => t.item())), [1, 4, 9, 16]);
  });
  assert.equal(memory().live, live);
});
