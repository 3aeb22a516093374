import assert from "node:assert/strict";
import { callStub, defineStub, registerKernel } from "../../../dispatch.ts";
import { encodeNpy, fuse, keep, ones, tensor, vmap } from "../../../mod.ts";
import { assertLeavesNothing, assertValues, scopedTest } from "../gradient/support.ts";

scopedTest("axes may be given for whole arguments or for their parts", async () => {
  const m = tensor([[1, 2, 3], [4, 5, 6]]), v = tensor([10, 20]);
  const fn = ({ column, shared }, k, list) => ({ sum: column.add(shared).mul(k), shared, first: list[0], k });
  const mapped = vmap(fn, {
    inAxes: [{ column: -1, shared: null }, 0, 1],
    outAxes: { sum: -1, shared: null, first: 0, k: 0 },
  });
  const result = mapped({ column: m, shared: v }, 2, [m]);
  assert.notEqual(result.shared, v);
  await assertValues(result, {
    sum: [[22, 24, 26], [48, 50, 52]],
    shared: [10, 20],
    first: [[1, 4], [2, 5], [3, 6]],
    k: 2,
  });
  await assertValues(vmap(() => v)(m), [[10, 20], [10, 20]]);
  assertLeavesNothing(() => mapped({ column: m, shared: v }, 2, [m]));
});

scopedTest("the function runs once, on one entry's shapes, as one kernel for each op", () => {
  const seen = [], fn = (x, w) => (seen.push(x.shape, Deno.inspect(x)), w.matmul(x).sort());
  const { kernels } = fuse(vmap(fn, { inAxes: [0, null] })).explain(ones([100, 3]), ones([5, 3]));
  assert.deepEqual(seen, [[3], "Tensor<float32>[3] on cpu (batched)"]);
  assert.equal(kernels.length, 2);
});

scopedTest("an inner function may close over an outer batch", async () => {
  await assertValues(vmap((x) => vmap((y) => x.mul(10).add(y))(tensor([1, 2, 3])))(tensor([1, 2])), [[
    11,
    12,
    13,
  ], [21, 22, 23]]);
});

scopedTest("a user's stub is called for each entry", async () => {
  const stub = defineStub("first");
  registerKernel(stub, "cpu", ({ inputs: [input], outputs: [output] }) => {
    new Float32Array(output.storage.memory)[0] = new Float32Array(input.storage.memory)[input.offset];
  });
  const first = vmap((x) => callStub(stub, { inputs: [x], outputs: [{ dtype: "float32", shape: [] }] })[0]);
  await assertValues([first(tensor([[1, 2], [3, 4]])), first(ones([0, 2]))], [[1, 3], []]);
});

scopedTest("an entry's index out of range does not reach the next entry", () => {
  const count = vmap((ids) => ids.bincount({ length: 2 }));
  for (const id of [2n, -1n]) {
    assert.throws(() => count(tensor([[id], [id - id]])), /out of range for an axis of length 2/);
  }
});

scopedTest("bad use names its cause", () => {
  const x = ones([2, 3]), same = (t) => t, escaped = [];
  vmap((t) => void escaped.push(t, keep(t.neg())))(x);
  for (
    const [name, message, mistake] of [
      [
        "RangeError",
        /vmap: the batch axes differ in length: 2 in argument 0, and 3 in argument 1\.b/,
        () => vmap(same)(x, { b: ones(3) }),
      ],
      ["RangeError", /argument 0 has shape \[\], and so no axis 0/, () => vmap(same)(tensor(1))],
      ["RangeError", /axis 2 is out of range/, () => vmap(same, { outAxes: 2 })(x)],
      [
        "RangeError",
        /outAxes is null at the root, but the result there depends/,
        () => vmap(same, { outAxes: null })(x),
      ],
      [
        "TypeError",
        /inAxes at the root is \[0, 0\], which does not match/,
        () => vmap(same, { inAxes: [0, 0] })(x),
      ],
      ["TypeError", /inAxes must hold whole numbers or null/, () => vmap(same, { inAxes: "0" })],
      ["TypeError", /no argument is a tensor with a batch axis/, () => vmap(same, { inAxes: null })(x)],
      ["TypeError", /vmap: the function must not be async/, () => vmap(async (t) => await t)(x)],
      ["TypeError", /item: a tensor in vmap stands for a whole batch/, () => vmap((t) => t.sum().item())(x)],
      ["TypeError", /unique: a tensor in vmap/, () => vmap((t) => t.unique())(x)],
      ["TypeError", /encodeNpy: a tensor in vmap/, () => vmap((t) => encodeNpy(t))(x)],
      [
        "TypeError",
        /add: the operands are on/,
        () => vmap((t) => ones(2, { device: "reference" }).add(t))(ones(2)),
      ],
      ["TypeError", /add: a batched tensor is used after its vmap/, () => escaped[0].add(1)],
      ["TypeError", /sum: a batched tensor is used after its vmap/, () => escaped[1].sum()],
      ["RangeError", /past the limit/, () => vmap((t) => t.broadcastTo([2 ** 30]))(ones(4))],
    ]
  ) assert.throws(mistake, { name, message });
  escaped[1].dispose();
});
