// Small heaps reach the paths that gigabytes would. large_test.ts runs every kind of op past the heap's size.
import assert from "node:assert/strict";
import { runPending } from "../../../dispatch/scope.ts";
import { TENSOR_OWNERSHIP } from "../../../ops/core/ownership.ts";
import { OUTSIDE } from "../../../backends/cpu/runtime/block.ts";
import { callStub, defineStub, registerKernel } from "../../../dispatch.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { arange, full, fuse, init, memory, ones, scope, tensor } from "../../../mod.ts";
import { Random } from "../../support/random.ts";
import { newCpu, withProperty } from "./support.ts";

const KIB = 2 ** 10;
const filled = (bytes, value) => full([bytes / 4], value, { dtype: "int32" });

async function assertFilled(t, value) {
  assert.deepEqual(new Set(await t.data()), new Set([value]));
}

function withHeap(name, heapBytes, fn) {
  for (const portable of [false, true]) {
    Deno.test(`${name}${portable ? ", portable" : ""} (cpu)`, async () => {
      const cpu = newCpu({ heapBytes }, { portable });
      useBackend(cpu);
      // An op's scope, unlike a user's, leaves nothing to the collector however much it owns.
      await scope(() => runPending(async () => await fn(cpu), TENSOR_OWNERSHIP));
      assert.equal(cpu.arena?.heap.held ?? 0, 0);
    });
  }
}

function withoutBuffers(fn) {
  const refusing = new Proxy(ArrayBuffer, {
    construct(real, [length]) {
      if (length > 4 * KIB) throw new RangeError("Array buffer allocation failed");
      return new real(length);
    },
  });
  return withProperty(globalThis, "ArrayBuffer", refusing, fn);
}

withHeap("the longest unused block leaves, and returns with its bytes", 192 * KIB, (cpu) => {
  const blocks = [0, 1, 2, 3].map(() => cpu.allocate(64 * KIB));
  const inside = () => blocks.flatMap(({ address }, i) => address === OUTSIDE ? [] : i);
  blocks.forEach((block, i) => cpu.write(block, new Uint8Array(64 * KIB).fill(i)));
  assert.deepEqual(inside(), [1, 2, 3]);
  cpu.admit([blocks[1]]);
  cpu.admit([blocks[0]]);
  assert.deepEqual(inside(), [0, 1, 3]);
  assert(!cpu.admit(blocks));
  blocks.forEach((block, i) => assert.deepEqual(new Set(cpu.readNow(block, 0, 64 * KIB)), new Set([i])));
  for (const block of blocks) cpu.free(block);
});

withHeap("an operand in the middle of the heap makes way for its own launch", 192 * KIB, (cpu) => {
  const [first, middle, large] = [64, 64, 128].map((size) => cpu.allocate(size * KIB));
  for (const block of [first, middle]) cpu.write(block, new Uint8Array(64 * KIB).fill(7));
  cpu.free(first);
  assert(cpu.admit([middle, large, middle]));
  assert(middle.address !== OUTSIDE && large.address !== OUTSIDE);
  assert.deepEqual(new Set(cpu.bytesOf(middle)), new Set([7]));
  for (const block of [middle, large]) cpu.free(block);
});

withHeap("tensors of all sizes keep their values through random use", 256 * KIB, async (cpu) => {
  const random = new Random(3), held = [];
  for (let step = 0; step < 3000; step++) {
    const slot = random.between(0, 39), old = held[slot];
    if (old && random.oneIn(4)) await assertFilled(old.t, old.value);
    held[slot] = old && !random.oneIn(3)
      ? { t: old.t.add(old.t.flip()).sub(old.value - 1), value: old.value + 1 }
      : { t: filled(4 * Math.ceil(2 ** (17 * random.fraction())), step), value: step };
    if (random.oneIn(2)) old?.t.dispose();
    if (random.oneIn(500)) cpu.rest();
  }
  for (const { t, value } of held) await assertFilled(t, value);
});

withHeap("a heap full of live tensors is not collected at every op", 2 ** 26, async (cpu) => {
  const { heap } = cpu.arena, { collect } = heap;
  let collections = 0;
  heap.collect = () => (collections++, collect.call(heap));
  const all = Array.from({ length: 1200 }, (_, i) => filled(64 * KIB, i).add(1));
  assert(collections <= 30, `${collections} collections`);
  for (const i of [0, 600, 1199]) await assertFilled(all[i], i + 1);
});

withHeap("small tensors outlast many rounds of the nursery", 64 * KIB, async () => {
  const all = Array.from({ length: 1000 }, (_, i) => filled(4 * KIB, i));
  await assertFilled(all.reduce((sum, t) => sum.add(t)), 999 * 500);
});

withHeap(
  "a transposed tensor past the heap takes no more launches than a dense one",
  64 * KIB,
  async (cpu) => {
    const x = arange(2 ** 18, { dtype: "int32" }).reshape([512, 512]), { run } = cpu;
    let launches = 0;
    cpu.run = (...args) => (launches++, run.apply(cpu, args));
    x.add(x);
    const dense = launches, sum = x.add(x.transpose());
    assert(launches <= 2 * dense, `${dense} launches, then ${launches - dense}`);
    assert.equal(await sum.slice(3, 500).item(), 503 * 513);
  },
);

withHeap("when nothing can move out, the op says so and harms no tensor", 192 * KIB, async () => {
  const all = [0, 1, 2].map((i) => filled(64 * KIB, i)), { live } = memory();
  await withoutBuffers(() => {
    const message = "Cannot run add: the host is out of memory";
    assert.throws(() => all[0].add(1), { name: "RangeError", message });
    assert.throws(() => fuse((t) => t.add(1))(all[0]), { name: "RangeError", message });
  });
  assert(memory().live <= live);
  for (const [i, t] of all.entries()) await assertFilled(t.add(1), i + 1);
});

withHeap("a rest without memory to move to throws nothing, and harms no tensor", 192 * KIB, async (cpu) => {
  const t = filled(64 * KIB, 5);
  await withoutBuffers(() => cpu.rest());
  await assertFilled(t.add(1), 6);
});

withHeap("while no new arena can be had, ops go on and fused ones say why not", 192 * KIB, async (cpu) => {
  const t = filled(64 * KIB, 5), twice = fuse((x) => x.add(1).add(1));
  twice(t);
  cpu.rest();
  function refuse() {
    throw new RangeError("could not allocate memory");
  }
  await withProperty(WebAssembly, "Memory", refuse, async () => {
    await assertFilled(t.add(1), 6);
    assert.throws(() => twice(t), /^RangeError: Cannot run add: the host is out of memory/);
  });
  cpu.rest();
  await assertFilled(twice(t), 7);
});

const doubling = defineStub("testDoubling");
registerKernel(doubling, "cpu", ({ inputs: [x], outputs: [y] }) => {
  for (const { storage } of [x, y]) assert(storage.memory instanceof ArrayBuffer);
  const from = new Int32Array(x.storage.memory), to = new Int32Array(y.storage.memory);
  for (let i = 0; i < x.shape[0]; i++) to[i] = 2 * from[x.offset + i * x.strides[0]];
});
const doubled = (t) => callStub(doubling, { inputs: [t], outputs: [{ dtype: t.dtype, shape: t.shape }] })[0];

withHeap("a user's kernel gets real ArrayBuffers, inside fuse too", 192 * KIB, async () => {
  for (const bytes of [16, 32 * KIB, 256 * KIB]) {
    const x = filled(bytes, 3), steps = (t) => doubled(doubled(t.add(1).flip()).add(t)).sub(t);
    for (const run of [steps, fuse(steps)]) await assertFilled(run(x), 19);
  }
});

const seen = [], look = defineStub("look");
registerKernel(look, "cpu", ({ inputs }) => void seen.push(inputs.map(({ storage }) => storage)));
const lookAt = (
  ...inputs
) => (callStub(look, { inputs, outputs: [{ dtype: "int32", shape: [] }] }), seen.pop());

withHeap("a user's kernel sees a tensor's own bytes, and zeros up to a multiple of eight", 192 * KIB, () => {
  for (const length of [1, 3, 4, 2001]) {
    filled(4 * length + 28, 100).add(0).dispose();
    const x = filled(4 * length, 1).add(1), [first, second] = lookAt(x, x);
    assert.equal(first, second);
    assert.deepEqual([...new Int32Array(first.memory)], [
      ...Array(length).fill(2),
      ...Array(length % 2).fill(0),
    ]);
  }
});

withHeap(
  "an input that a user's kernel and ops take in turn is not copied each time",
  192 * KIB,
  async () => {
    const table = filled(64 * KIB, 1).add(1), buffers = new Set();
    for (let turn = 0; turn < 8; turn++) {
      buffers.add(lookAt(table)[0].memory);
      await assertFilled(table.add(turn), 2 + turn);
    }
    assert.equal(buffers.size, 2);
  },
);

Deno.test("a plan serves slices at any offset (cpu)", async () => {
  await init("cpu", { threads: Infinity });
  const x = tensor(Int32Array.from({ length: 40 }, (_, i) => i));
  for (let start = 0; start < 20; start++) {
    const window = x.slice({ start, stop: start + 3 });
    assert.deepEqual(await window.neg().toArray(), [0 - start, -start - 1, -start - 2]);
    assert.equal(await window.sum().item(), BigInt(3 * start + 3));
  }
});

Deno.test("tensors made under different options mix (cpu)", async () => {
  const made = [];
  for (const options of [{}, { portable: true }, { threads: 1 }, { threads: 2 }]) {
    await init("cpu", options);
    made.push(ones(2 ** 16), tensor([1]));
    await assertFilled(made.reduce((sum, t) => sum.add(t)), made.length);
    await assertFilled(fuse((all) => all.reduce((sum, t) => sum.add(t)))(made), made.length);
  }
});
