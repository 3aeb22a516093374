// A compiled step repeats its launches on the CPU. Whatever may differ in a later call must still show.
import assert from "node:assert/strict";
import { Recorder } from "../../../backends/cpu/runtime/recorder.ts";
import { compile, fft, full, fuse, linalg, memory, random, scope, tensor } from "../../../mod.ts";
import { CPU } from "../../support/backends.ts";

const normal = (shape, seed) => random.normal(shape, { seed });

function test(name, fn) {
  Deno.test(`${name} (cpu)`, async () => {
    const cpu = await CPU.use();
    await scope(() => fn(cpu));
  });
}

/** Each call gives the bits of `fuse`, which plans every time. */
async function assertAsFused(fn, calls) {
  using compiled = compile(fn);
  for (const args of calls) assert.deepEqual(await compiled(...args).data(), await fuse(fn)(...args).data());
}

test("only the first call plans its launches, and no temporary outlives a call", async () => {
  using step = compile((a, b) => linalg.solve(a.matmul(b).tanh(), b).sum());
  const [a, b] = [1, 2].map((seed) => normal([70, 70], seed));
  const { add } = Recorder.prototype, counts = { recorded: 0 };
  Recorder.prototype.add = function (...args) {
    counts.recorded++;
    add.apply(this, args);
  };
  try {
    const first = await step(a, b).item(), { recorded } = counts, { live } = memory();
    for (let i = 0; i < 5; i++) assert.equal(await scope(() => step(a, b).item()), first);
    assert(recorded > 3);
    assert.deepEqual([counts.recorded, memory().live], [recorded, live]);
  } finally {
    Recorder.prototype.add = add;
  }
});

test("later calls read their own tensors, also after one tensor came twice", async () => {
  const [a, b, c] = [1, 2, 3].map((seed) => normal([40, 40], seed));
  await assertAsFused((x, y) => x.matmul(y).sub(x.mul(y)), [[a, a], [a, b], [c, a], [b, b], [b, c]]);
});

test("values that take a kernel another way do so in any call", async () => {
  const usual = normal([5000], 1), alike = full([5000], 2), huge = usual.mul(1e30), tiny = usual.mul(1e-30);
  const odd = usual.with([17], NaN);
  for (
    const order of [[usual, alike, huge, odd, tiny, usual], [alike, huge, usual, tiny, alike, odd, usual]]
  ) {
    const calls = order.map((t) => [t]);
    for (
      const fn of [
        (t) => t.sort(),
        (t) => t.norm(),
        (t) => t.max(),
        (t) => t.mean(),
        (t) => fft.rfft(t).abs(),
      ]
    ) {
      await assertAsFused(fn, calls);
    }
  }
});

test("a fault in a later call is reported, and the next call is sound", async () => {
  using pick = compile((table, ids) => table.take(ids).add(1));
  const table = tensor([5, 6, 7]), call = (...ids) => pick(table, tensor(ids, { dtype: "int32" }));
  for (let i = 0; i < 5; i++) {
    assert.deepEqual(await call(0, 2).toArray(), [6, 8]);
    assert.throws(() => call(1, 3), /RangeError: Cannot run take/);
  }
});

test("a call follows the device's settings, and finds tensors that have left the arena", async (cpu) => {
  const fn = (a) => a.matmul(a).exp(), a = normal([50, 50], 1).mul(0.1);
  using compiled = compile(fn);
  for (const portable of [false, false, true, true, false]) {
    await CPU.use({ portable });
    assert.deepEqual(await compiled(a).data(), await fuse(fn)(a).data());
    cpu.rest();
  }
});
