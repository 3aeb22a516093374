import assert from "node:assert/strict";
import { Cpu } from "../../../backends/cpu/mod.ts";
import { referenceBackend } from "../../../backends/reference/mod.ts";
import { backendFor, useBackend } from "../../../dispatch/devices.ts";
import * as tenon from "../../../mod.ts";

const { concat, fuse, memory, ones, scope, stack, tensor } = tenon;
const LONGEST = 2 ** 31 - 1;
const one = ones([]), pair = ones(2), word = tensor(1n), long = (shape, t = one) => t.broadcastTo(shape);

Deno.test("past a limit an op names it and allocates nothing", async () => {
  const calls = {
    zeros: () => tenon.zeros([2 ** 16, 2 ** 15]),
    ones: () => ones(Array(33).fill(1)),
    tensor: () => tensor(Array(2 ** 32 - 1)),
    arange: () => tenon.arange(2 ** 31),
    eye: () => tenon.eye(2 ** 16),
    add: () => long([2 ** 16, 1]).add(long([2 ** 15])),
    concat: () => concat([long([LONGEST]), pair]),
    stack: () => stack([long(Array(32).fill(1))]),
    split: () => long([LONGEST]).split(LONGEST),
    unstack: () => long([LONGEST, 0]).unstack(),
    repeat: () => pair.repeat([LONGEST, 1]),
    tile: () => pair.tile(2 ** 30),
    pad: () => pair.pad(2 ** 30),
    with: () => pair.with(Array(2 ** 32 - 1), 0),
    matmul: () => long([2 ** 16, 1]).matmul(long([1, 2 ** 15])),
    sum: () => long([0, LONGEST, 2]).sum(0),
    toArray: () => long([2 ** 26 + 1]).toArray(),
  };
  const before = memory();
  for (const [name, call] of Object.entries(calls)) {
    await assert.rejects(async () => await call(), RegExp(`^RangeError: Cannot run ${name}: .*limit`));
  }
  assert.deepEqual(memory(), before);
});

Deno.test("toArray counts the inner arrays and bigints, which fill the heap sooner than numbers", async () => {
  for (const t of [long([2 ** 24, 1]), long([2 ** 20, ...Array(31).fill(1)]), long([2 ** 25], word)]) {
    await assert.rejects(t.toArray(), /RangeError: Cannot run toArray: .*limit/);
  }
});

async function assertRunsOutOfMemory() {
  const t = ones([300, 301]), values = new Float32Array(2 ** 15), ids = t.astype("int32").flatten();
  const calls = {
    add: () => t.add(1),
    tensor: () => tensor(values),
    softmax: () => t.softmax(),
    flatten: () => t.transpose().flatten(),
    take: () => fuse(() => t.take(ids))(),
    data: () => t.transpose().data(),
    unique: () => t.unique(),
  };
  const { live } = memory(), real = ArrayBuffer;
  globalThis.ArrayBuffer = new Proxy(real, {
    construct(_, [length]) {
      if (length > 2 ** 16) throw new RangeError("Array buffer allocation failed");
      return new real(length);
    },
  });
  try {
    for (const [name, call] of Object.entries(calls)) {
      const message = `Cannot run ${name}: the host is out of memory`;
      await assert.rejects(async () => await call(), { name: "RangeError", message });
    }
  } finally {
    globalThis.ArrayBuffer = real;
  }
  assert.ok(memory().live <= live);
  assert.equal(await t.sum().item(), 90_300);
}

// The CPU needs buffers only for what its arena cannot hold.
for (const backend of [referenceBackend, new Cpu({ heapBytes: 2 ** 16 })]) {
  Deno.test(`without memory for a buffer, the op says so and leaks nothing (${backend.device})`, async () => {
    const usual = backendFor();
    useBackend(backend);
    await assertRunsOutOfMemory().finally(() => useBackend(usual));
  });
}

Deno.test("lists may be longer than the engine's limit on arguments", async () => {
  const list = Array(150_000).fill(pair);
  assert.equal(await concat(list).sum().item(), 300_000);
  assert.equal(await fuse((parts) => stack(parts).sum())(list).item(), 300_000);
});

Deno.test("an op that waits rejects bad arguments, and outlives the scope that started it", async () => {
  await assert.rejects(tenon.unique([1]), /TypeError: Cannot run unique: expected a tensor/);
  const { pending } = scope(() => ({ pending: tensor([4, 5]).repeat(tensor([1n, 2n])) }));
  assert.deepEqual(await (await pending).toArray(), [4, 5, 5]);
});
