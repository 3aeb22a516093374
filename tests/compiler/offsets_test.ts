// One plan serves a program at every offset that its kernels can follow.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { arange, fuse, scope, zeros } from "../../mod.ts";
import { RUNS, SEED } from "../support/effort.ts";
import { Random } from "../support/random.ts";
import { openHostDevice, ROOMY } from "./host_device.ts";

async function assertSame(fn, ...args) {
  await scope(async () => assert.deepEqual(await fuse(fn)(...args).toArray(), await fn(...args).toArray()));
}

const window = (t, start, length) => t.slice({ start, stop: start + length });

const MOVING = {
  "a slice of an input": (x, at) => x.slice(at).mul(3).sum(),
  "a slice of a computed value": (x, at) => x.transpose().mul(x.slice(0, ":12")).transpose().slice(at).neg(),
  "a moving and a fixed slice": (x, at) => x.slice(at).sub(x.slice(0)),
  "a row written into a cache": (x, at) => zeros([12, 20], { dtype: "int32" }).with(at, x.slice(at).neg()),
};

for (const [name, fn] of Object.entries(MOVING)) {
  Deno.test(`${name} is planned once`, async () => {
    const device = await openHostDevice(ROOMY), x = arange(240).reshape([12, 20]), before = device.plans;
    fuse(fn)(x, 1);
    assert.equal(device.plans, before + 1);
    const fused = [2, 3, 11, 7].map((at) => fuse(fn)(x, at));
    assert.equal(device.plans, before + 1);
    for (const [i, at] of [2, 3, 11, 7].entries()) {
      assert.deepEqual(await fused[i].toArray(), await fn(x, at).toArray());
    }
  });
}

Deno.test("offsets that a plan cannot follow get one of their own, which is kept too", async () => {
  const device = await openHostDevice(ROOMY), column = arange(4).reshape([4, 1]), row = arange(5);
  const fn = (at) => window(column.mul(row).flatten(), at, 3).neg(), before = device.plans;
  const results = [1, 6, 4, 9, 2].map((at) => fuse(fn)(at));
  assert.equal(device.plans, before + 2);
  for (const [i, at] of [1, 6, 4, 9, 2].entries()) {
    assert.deepEqual(await results[i].toArray(), await fn(at).toArray());
  }
});

Deno.test("slices of slices give the right values wherever they move", async () => {
  await openHostDevice(ROOMY);
  const x = arange(7).reshape([7, 1]), y = arange(60).square().reshape([6, 10]).slice(":", 0);
  const property = fc.asyncProperty(fc.integer(), async (seed) => {
    const random = new Random(seed), cuts = [0, 1, 2].map(() => random.between(1, 12));
    const fn = (starts) =>
      cuts.reduce((t, cut, i) => {
        const [a, b] = starts[i].map((start) => window(t, start, t.size - cut));
        return a.mul(3).sub(i === 1 ? b.flip() : b);
      }, x.sub(y).flatten());
    for (let run = 0; run < 8; run++) {
      await assertSame(fn, cuts.map((cut) => [0, 1].map(() => random.between(0, cut))));
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: 150 * RUNS });
});
