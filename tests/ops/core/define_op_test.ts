import assert from "node:assert/strict";
import { callStub, defineStub, registerKernel } from "../../../dispatch.ts";
import * as tenon from "../../../mod.ts";
import { defineAsyncOp, defineOp } from "../../../ops/core/define_op.ts";
import { captureContext } from "../../../dispatch/context.ts";

const { add, fuse, gelu, memory, scope, tensor } = tenon;
const t = tensor([1, 2]), wrong = () => t.add(tensor([1, 2, 3]));
const noMemory = () => new ArrayBuffer(2 ** 52);

Deno.test("the outermost op names an error, and the name ends with it", () => {
  assert.throws(defineOp("outer", defineOp("inner", wrong)), /Cannot run outer: shapes/);
  assert.throws(wrong, /Cannot run add: shapes/);
});

Deno.test("the ops in a user's callback name themselves", () => {
  for (const run of [fuse(wrong), () => scope(wrong)]) {
    assert.throws(run, /Cannot run add: shapes/);
    assert.throws(defineOp("outer", run), /Cannot run add: shapes/);
  }
});

Deno.test("a node that runs later keeps the name under which it was recorded", () => {
  const stray = tensor([5n]), pick = defineOp("pick", (x) => x.take(stray));
  assert.throws(() => fuse((x) => pick(x).add(1))(t), /Cannot run pick: index 5 is out of range/);
});

Deno.test("a failure to allocate names the op, but not where the user's own code failed", async () => {
  const message = "Cannot run greedy: the host is out of memory";
  assert.throws(defineOp("greedy", noMemory), { name: "RangeError", message });
  await assert.rejects(defineAsyncOp("greedy", () => Promise.resolve().then(noMemory)), { message });
  for (const run of [fuse(noMemory), () => scope(noMemory)]) assert.throws(run, /^RangeError: Array buffer/);
});

Deno.test("no message is rewritten", () => {
  const stub = defineStub("stubborn"), message = "Cannot run mine: as I wrote it";
  registerKernel(stub, "cpu", () => {
    throw new RangeError(message);
  });
  assert.throws(() => callStub(stub, { inputs: [], outputs: [{ dtype: "int8", shape: [1] }] }), { message });
});

Deno.test("asynchronous ops that overlap keep their own names, and lend them to no other", async () => {
  const late = (name) =>
    defineAsyncOp(name, async () => {
      const resume = captureContext();
      await t.data();
      return resume(wrong);
    });
  const pending = ["first", "second"].map((name) =>
    assert.rejects(late(name)(), RegExp(`Cannot run ${name}: `))
  );
  assert.throws(wrong, /Cannot run add: /);
  await Promise.all(pending);
});

Deno.test("surplus arguments", async () => {
  const further = (op) => RegExp(`TypeError: Cannot run ${op}: it takes no further argument, but got 3`);
  assert.equal([t, t].map(gelu).length, 2);
  assert.deepEqual(await [t, t, t].reduce(add).toArray(), [3, 6]);
  assert.equal(Array.from(["float16"], tenon.finfo)[0].bits, 16);
  assert.equal(await [t].map(tenon.sum)[0].item(), 3);
  for (const name of ["sum", "softmax", "sort", "cumsum", "flip"]) {
    assert.throws(() => t[name](0, 3), further(name));
  }
  assert.throws(() => tenon.zeros([2], undefined, undefined, 3), further("zeros"));
  assert.throws(() => t.max(0, [0]), /it takes no further argument/);
  assert.throws(() => t.mean(0, { keepdims: true }), /unknown option "keepdims"; it takes none/);
  assert.throws(() => t.add(1, 3), further("add"));
  assert.throws(() => t.astype("int8", {}, 3, []), further("astype"));
  await assert.rejects(t.unique(3), further("unique"));
  assert.throws(() => t.reshape(2, 3), /the shape must be an array/);
  using turned = tenon.ones([2, 3]).transpose();
  const before = memory().live;
  assert.throws(() => turned.reshape([6], {}, 3), further("reshape"));
  assert.ok(memory().live <= before);
});

Deno.test("each method is named, and is an op of the package or a read", () => {
  const own = ["constructor", "dispose", "toString", "bytes", "data", "item", "toArray", "to"];
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(tenon.Tensor.prototype))) {
    if (!value || own.includes(name)) continue;
    assert.equal(value.name, name);
    assert.ok(name in tenon, name);
  }
});
