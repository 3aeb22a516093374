// A backend from outside, which knows only the two public entry points. It adds int32 tensors and nothing else.
import assert from "node:assert/strict";
import { arrayBufferBackend, referenceKernels } from "../../backends/reference/mod.ts";
import { planIteration, registerBackend, registerKernel } from "../../dispatch.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { describeDevice, init, memory, scope, tensor } from "../../mod.ts";

const allocated = new Set(), opened = [];
let lastInputs;

function open() {
  const backend = {
    device: "abacus",
    description: "beads on wires",
    maxBytes: 1024,
    allocate(byteLength) {
      const handle = { words: new Int32Array(Math.ceil(byteLength / 4)) };
      allocated.add(handle);
      return handle;
    },
    write: ({ words }, bytes) => new Uint8Array(words.buffer).set(bytes),
    read: ({ words }, start, length) =>
      Promise.resolve(new Uint8Array(words.buffer.slice(start, start + length))),
    free: (handle) => assert.ok(allocated.delete(handle)),
  };
  opened.push(backend);
  return backend;
}

registerBackend("abacus", { open });
registerKernel("add", "abacus", ({ inputs, outputs }) => {
  lastInputs = inputs;
  const operands = [...outputs, ...inputs].map((operand) =>
    operand.kind === "view"
      ? { ...operand, words: operand.storage.memory.words }
      : { shape: [], strides: [], offset: 0, words: [operand.value] }
  );
  const { shape, walks } = planIteration(operands), [out, a, b] = operands.map(({ words }) => words);
  const visit = (axis, places) => {
    if (axis === shape.length) out[places[0]] = a[places[1]] + b[places[2]];
    else {for (let i = 0; i < shape[axis]; i++) {
        visit(
          axis + 1,
          places.map((at, k) => at + i * walks[k].strides[axis]),
        );
      }}
  };
  visit(0, walks.map(({ offset }) => offset));
});

const ints = (values, device) => tensor(values, { dtype: "int32", device });

function abacusTest(name, body) {
  Deno.test(name, async () => {
    assert.equal(await init("abacus"), "abacus");
    await scope(body);
    assert.equal(allocated.size, 0);
  });
}

abacusTest("it gets broadcasting, scalars, views and lifetimes for free", async () => {
  const sum = ints([[10], [20]]).add(ints([1, 2, 3]).slice("::-1")).add(100);
  assert.deepEqual(await sum.toArray(), [[113, 112, 111], [123, 122, 121]]);
  assert.deepEqual([sum.device, describeDevice()], ["abacus", "beads on wires"]);
  assert.deepEqual(memory("abacus"), { live: 8 + 12 + 24 + 24, pooled: 0 });
});

abacusTest("a missing kernel names the op, the dtype and the device", () => {
  const message = "Cannot run mul: no kernel for mul of int32 is registered on device abacus";
  assert.throws(() => ints([1]).mul(2), { name: "TypeError", message });
  assert.throws(() => ints([1]).add(0.5), /run add: no kernel for astype of int32 .* abacus/);
});

abacusTest("a 0-d CPU tensor joins it as a scalar, and keeps its dtype", async () => {
  const sum = ints([4, 5], "cpu").slice(1).add(ints([1, 2]));
  assert.deepEqual([sum.device, await sum.toArray()], ["abacus", [6, 7]]);
  assert.deepEqual(lastInputs[0], { kind: "scalar", dtype: "int32", value: 5 });
  assert.throws(() => ints([1]).add(tensor(1n, { dtype: "uint64", device: "cpu" })), /both int32 and uint64/);
});

abacusTest("other tensors must be moved first", async () => {
  const here = ints([1, 2]), there = ints([10, 20], "cpu");
  const message = "Cannot run add: the operands are on abacus and cpu; move one with await t.to(device)";
  assert.throws(() => here.add(there), { name: "TypeError", message });
  assert.throws(() => ints(1).add(there), { name: "TypeError", message });
  assert.deepEqual(await here.add(await there.to("abacus")).toArray(), [11, 22]);
  assert.deepEqual(await there.mul(await here.to("cpu")).toArray(), [10, 40]);
});

abacusTest("a tensor survives a later init, and stays with its own instance", async () => {
  const early = ints([1]);
  await init("cpu");
  assert.deepEqual([ints([1]).device, early.add(1).device], ["cpu", "abacus"]);
  await init("abacus");
  assert.equal(await early.add(ints([2])).item(), 3);
  await init("abacus", { portable: true });
  assert.throws(() => early.add(ints([2])), { name: "TypeError", message: /two instances of abacus/ });
});

abacusTest("a tensor past the backend's limit is refused", () => {
  const message = "Cannot run tensor: 1028 bytes are more than the limit of 1024 for one tensor on abacus";
  assert.throws(() => tensor(new Int32Array(257)), { name: "RangeError", message });
});

abacusTest("a lost device is opened anew, once", async () => {
  const before = opened.length;
  for (const backend of opened) backend.lost = true;
  await Promise.all([init("abacus"), init("abacus")]);
  assert.equal(opened.length, before + 1);
});

abacusTest("a device that fails to open changes nothing, and can be tried again", async () => {
  let ready = false;
  registerBackend("late", { open: () => ready ? { ...open(), device: "late" } : assert.fail("not ready") });
  assert.throws(() => ints([1], "late"), {
    name: "TypeError",
    message: /not open; call await init\("late"\)/,
  });
  await assert.rejects(init("late"), /not ready/);
  ready = true;
  assert.equal((await ints([1]).to("late")).device, "late");
  assert.equal(ints([1]).device, "abacus");
});

Deno.test("variance and norm need none of the stubs that only guard their range", async () => {
  const guards = ["unitScale", "rootSumOfSquares"];
  registerBackend("older", { open: () => arrayBufferBackend("older", "the reference, less two kernels") });
  for (const [name, kernel] of Object.entries(referenceKernels)) {
    if (!guards.includes(name)) registerKernel(stubs[name] ?? name, "older", kernel);
  }
  await init("older");
  const t = tensor([3, -4]);
  assert.deepEqual([await t.std().item(), await t.norm().item()], [3.5, 5]);
});
