// The keyword arguments and scalars that the array API standard allows.
import assert from "node:assert/strict";
import { arange, asarray, fuse, isin, memory, scope, tensor, zeros } from "../../mod.ts";
import { onEachDevice } from "../support/each_backend.ts";

async function assertHolds(t, dtype, values) {
  assert.deepEqual([t.dtype, await t.toArray()], [dtype, values]);
}

const matrix = () => arange(6).reshape([2, 3]);

onEachDevice("sums and products cast to their dtype first, and give it", async () => {
  const bytes = tensor([200, 100, 3], { dtype: "uint8" }), floats = tensor([[1.5, 2.5], [2 ** 24, 1]]);
  await assertHolds(bytes.sum({ dtype: "float64" }), "float64", 303);
  await assertHolds(bytes.sum({ dtype: "uint8" }), "uint8", 47);
  await assertHolds(bytes.sum({ dtype: "int64" }), "int64", 303n);
  await assertHolds(bytes.prod({ dtype: "int16", keepdims: true }), "int16", [-5536]);
  await assertHolds(bytes.cumsum({ dtype: "uint8", includeInitial: true }), "uint8", [0, 200, 44, 47]);
  await assertHolds(bytes.cumprod({ dtype: "float32" }), "float32", [200, 20000, 60000]);
  await assertHolds(floats.sum({ axis: 1, dtype: "int32" }), "int32", [3, 2 ** 24 + 1]);
  await assertHolds(floats.cumsum({ axis: 1, dtype: "int32" }), "int32", [[1, 3], [2 ** 24, 2 ** 24 + 1]]);
  await assertHolds(tensor([1, -1]).sum({ dtype: "bool" }), "bool", true);
  await assertHolds(zeros([0]).prod({ dtype: "int8" }), "int8", 1);
  await assertHolds(fuse((t) => t.add(1).sum({ dtype: "uint8" }))(bytes), "uint8", 50);
});

onEachDevice("the sorts take stable, and isin a scalar first", async () => {
  const t = tensor([2, 1, 2], { dtype: "uint8" });
  for (const stable of [true, false]) {
    await assertHolds(t.sort({ stable }), "uint8", [1, 2, 2]);
    await assertHolds(t.argsort({ stable, descending: true }), "int32", [0, 2, 1]);
  }
  const cases = [[1, t, true], [257, t, false], [1.5, t, false], [NaN, tensor([NaN]), false], [
    0,
    zeros([0]),
    false,
  ]];
  for (const [scalar, test, found] of cases) {
    await assertHolds(isin(scalar, test), "bool", found);
    await assertHolds(isin(scalar, test, { invert: true }), "bool", !found);
  }
});

onEachDevice("clip and arange take their optional operands by name", async () => {
  const t = tensor([-5, 1, 5]);
  await assertHolds(t.clip({ min: 0, max: tensor(2) }), "float32", [0, 1, 2]);
  await assertHolds(t.clip({ max: 2 }), "float32", [-5, 1, 2]);
  await assertHolds(t.clip({ min: 0, max: null }), "float32", [0, 1, 5]);
  await assertHolds(arange(5, { step: 2 }), "int32", [0, 2, 4]);
  await assertHolds(arange(1, 2, { step: 0.5 }), "float32", [1, 1.5]);
  await assertHolds(arange(3, { stop: 0, step: -2, dtype: "int8" }), "int8", [3, 1]);
});

onEachDevice("copy says whether the result has memory of its own", async (device) => {
  const ops = [(t, o) => t.astype("int32", o), (t, o) => asarray(t, o), (t, o) => t.reshape([-1], o)];
  for (const op of ops) {
    for (const copy of [true, false, undefined]) {
      for (const run of [op, fuse(op)]) {
        const before = memory(device).live, part = scope(() => run(arange(4096).slice("1:3"), { copy }));
        assert.equal(memory(device).live - before < 4096, copy === true, `${op} with ${copy}`);
        await assertHolds(part, "int32", [1, 2]);
      }
    }
  }
  await assertHolds(matrix().transpose().reshape([6], { copy: true }), "int32", [0, 3, 1, 4, 2, 5]);
  await assertHolds(tensor([1.5]).astype("int32", { copy: false }), "int32", [1]);
  await assertHolds(asarray([1], { copy: true, dtype: "int8" }), "int8", [1]);
});

onEachDevice("astype and asarray move a tensor whose values are at hand", async (device) => {
  for (const home of ["cpu", "reference", device]) {
    const t = arange(6, { device: home }).reshape([2, 3]);
    for (const view of [t, t.transpose(), t.slice(1), t.slice(1, 1), t.slice(":0")]) {
      for (const moved of [view.astype("float32", { device }), asarray(view, { dtype: "float32", device })]) {
        assert.equal(moved.device, device);
        await assertHolds(moved, "float32", await view.toArray());
      }
    }
  }
  const here = tensor([1, 2]), move = (t) => t.astype("int32", { device });
  await assertHolds(fuse(move)(here), "int32", [1, 2]);
  const joined = fuse((t) => move(t.add(1)))(tensor(2, { device: "cpu" }));
  assert.deepEqual([joined.device, await joined.item()], [device, 3]);
  if (device !== "webgpu") return;
  const message = /the tensor is on webgpu, .* await t\.to\(device\)/;
  assert.throws(() => here.astype("int8", { device: "cpu" }), { name: "TypeError", message });
  assert.throws(() => asarray(here, { device: "cpu" }), { name: "TypeError", message });
});

onEachDevice("toArray checks the number of axes that it is given", async () => {
  assert.equal((await matrix().toArray(2))[1][2], 5);
  assert.equal(await tensor(7).toArray(0), 7);
  const message = "Cannot run toArray: shape [2, 3] does not have 1 axis";
  await assert.rejects(matrix().toArray(1), { name: "RangeError", message });
  await assert.rejects(matrix().toArray("2"), /toArray: the number of axes must be a number/);
});

const onCpu = () => tensor([1, 2], { device: "cpu" });

const REFUSALS = [
  [TypeError, /sum: "int" is not a dtype/, () => matrix().sum({ dtype: "int" })],
  [TypeError, /cumprod: null is not a dtype/, () => matrix().cumprod({ dtype: null })],
  [TypeError, /mean: unknown option "dtype"/, () => matrix().mean({ dtype: "float32" })],
  [TypeError, /argsort: stable must be true or false/, () => matrix().argsort({ stable: 1 })],
  [TypeError, /isin: at least one operand must be a tensor/, () => isin(1, [1])],
  [TypeError, /clip: unknown option "low"/, () => matrix().clip({ low: 0 })],
  [TypeError, /clip: it takes no further argument/, () => matrix().clip({ min: 0 }, 1)],
  [TypeError, /arange: step is given both/, () => arange(0, 4, 1, { step: 2 })],
  [TypeError, /arange: stop is given both/, () => arange(0, 4, { stop: 2 })],
  [TypeError, /astype: copy must be true or false/, () => matrix().astype("int8", { copy: 1 })],
  [TypeError, /astype: the options must be a plain object/, () => matrix().astype("int8", true)],
  [RangeError, /astype: there is no device "tpu"/, () => matrix().astype("int8", { device: "tpu" })],
  [
    TypeError,
    /astype: .*fused .* await t\.to/,
    () => fuse((t) => t.astype("int8", { device: "reference" }))(onCpu()),
  ],
  [RangeError, /reshape: copy is false, but/, () => matrix().transpose().reshape([6], { copy: false })],
  [RangeError, /asarray: copy is false, but making/, () => asarray([1], { copy: false })],
  [RangeError, /asarray: copy is false, but a cast/, () => asarray(matrix(), { copy: false, dtype: "int8" })],
  [
    RangeError,
    /asarray: copy is false, but a move/,
    () => asarray(onCpu(), { copy: false, device: "reference" }),
  ],
];

Deno.test("the standard's options are checked", () => {
  for (const [{ name }, message, call] of REFUSALS) assert.throws(call, { name, message }, String(call));
});
