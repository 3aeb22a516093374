import assert from "node:assert/strict";
import { fromBytes, Tensor, tensor } from "../../../mod.ts";

const ARRAYS = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Float16Array,
  float32: Float32Array,
  float64: Float64Array,
};

Deno.test("values suggest their dtype", () => {
  const dtypes = [1, 1n, true, [], [[2.5]], [true, 2], [true, 2n], new Uint8ClampedArray(1), [
    new Int16Array(2),
  ]]
    .map((values) => tensor(values).dtype);
  assert.equal(dtypes.join(" "), "float32 int64 bool float32 float32 float32 int64 uint8 int16");
});

Deno.test("a tensor tells its dtype, shape, rank, size and device", () => {
  const facts = ({ dtype, shape, ndim, size, device }) => [dtype, shape, ndim, size, device];
  assert.deepEqual(facts(tensor([[1, 2, 3], [4, 5, 6]])), ["float32", [2, 3], 2, 6, "cpu"]);
  assert.deepEqual(facts(tensor(5n)), ["int64", [], 0, 1, "cpu"]);
  assert.deepEqual(facts(tensor([[], []], { dtype: "int8", device: "cpu" })), ["int8", [2, 0], 2, 0, "cpu"]);
  assert.deepEqual(tensor(new Int8Array(6), { shape: [-1, 2] }).shape, [3, 2]);
  assert.ok(tensor(1) instanceof Tensor);
  assert.equal(`${tensor([[1n, 2n]])}`, "Tensor<int64>[1, 2] on cpu");
});

Deno.test("a typed array, and its bytes, come back as they went in", async () => {
  for (const [dtype, Typed] of Object.entries(ARRAYS)) {
    const bytes = Uint8Array.from({ length: 24 }, (_, i) => 255 - 3 * i), values = new Typed(bytes.buffer);
    for (const t of [tensor(values), fromBytes(bytes, { dtype }), fromBytes(bytes.buffer, { dtype })]) {
      assert.equal(t.dtype, dtype);
      assert.deepEqual(await t.data(), values);
      assert.deepEqual(await t.bytes(), bytes);
    }
  }
});

Deno.test("nothing that the caller holds can change a tensor", async () => {
  const source = new Int32Array([1, 2]), shape = [2, 1];
  const tensors = [tensor(source, { shape }), fromBytes(source, { dtype: "int32", shape })];
  source.fill(9);
  shape.reverse();
  for (const t of tensors) {
    (await t.data()).fill(9);
    (await t.bytes()).fill(9);
    t.add(1);
    assert.throws(() => t.shape.push(1), TypeError);
    assert.throws(() => t.dtype = "int8", TypeError);
    assert.deepEqual(await t.toArray(), [[1], [2]]);
  }
});

Deno.test("only the viewed part of a buffer is copied, aligned or not", async () => {
  const bytes = new Uint8Array([9, 1, 2, 3, 4, 9]);
  assert.deepEqual(await fromBytes(bytes.subarray(1, 5), { dtype: "uint16" }).toArray(), [0x0201, 0x0403]);
  assert.deepEqual(await tensor(bytes.subarray(2, 4)).toArray(), [2, 3]);
});

Deno.test("an integer dtype takes its whole range and nothing else", async () => {
  for (const dtype of Object.keys(ARRAYS).filter((name) => name.includes("int"))) {
    const span = 2n ** BigInt(8 * ARRAYS[dtype].BYTES_PER_ELEMENT);
    const min = dtype[0] === "u" ? 0n : -span / 2n, max = min + span - 1n;
    assert.deepEqual((await tensor([min, max, true, -0], { dtype }).toArray()).map(BigInt), [
      min,
      max,
      1n,
      0n,
    ]);
    for (const value of [min - 1n, max + 1n, Number(max + 1n), 0.5, NaN, Infinity]) {
      assert.throws(() => tensor([value], { dtype }), { name: "RangeError", message: /does not fit/ });
    }
    assert.throws(() => tensor(new Float32Array([0.5]), { dtype }), RangeError);
  }
});

Deno.test("a float dtype rounds once, to nearest even", async () => {
  for (const [dtype, bits] of [["bfloat16", 8], ["float16", 11], ["float32", 24]]) {
    const half = 2 ** -bits, values = [1 + half, 1 + half + 2 ** -52, 1 + 3 * half, -0, 1e39, NaN];
    const rounded = [1, 1 + 2 * half, 1 + 4 * half, -0, Infinity, NaN];
    assert.deepEqual(await tensor(values, { dtype }).toArray(), rounded);
  }
  assert.equal(await tensor(2n ** 60n + 2n ** 36n + 1n, { dtype: "float32" }).item(), 2 ** 60 + 2 ** 37);
});

Deno.test("bool is one byte, 0 or 1, and bfloat16 two", async () => {
  const source = new Uint8Array([0, 1, 200]), flags = fromBytes(source, { dtype: "bool" });
  assert.deepEqual(await flags.data(), new Uint8Array([0, 1, 1]));
  assert.equal(source[2], 200);
  assert.deepEqual(await tensor([0, -0, 2, NaN], { dtype: "bool" }).toArray(), [false, false, true, true]);
  const halves = tensor([1, -2], { dtype: "bfloat16" });
  assert.deepEqual(await halves.bytes(), new Uint8Array([0x80, 0x3f, 0x00, 0xc0]));
  assert.deepEqual(await halves.data(), new Float32Array([1, -2]));
});

Deno.test("item and toArray give numbers, bigints or booleans", async () => {
  assert.equal(await tensor([[2.5]]).item(), 2.5);
  assert.equal(await tensor(7, { dtype: "uint64" }).item(), 7n);
  assert.equal(await tensor([true]).item(), true);
  assert.equal(await tensor(3).toArray(), 3);
  assert.deepEqual(await tensor([[[1n], [2n]], [[3n], [4n]]]).toArray(), [[[1n], [2n]], [[3n], [4n]]]);
});

Deno.test("empty tensors go through ops and reads", async () => {
  const empty = tensor([], { shape: [2, 0, 3] }).add(tensor([1, 2, 3]));
  assert.deepEqual(empty.shape, [2, 0, 3]);
  assert.deepEqual(await empty.toArray(), [[], []]);
  assert.deepEqual(await empty.transpose().lt(1).data(), new Uint8Array());
});

Deno.test("to gives a tensor with a lifetime of its own", async () => {
  const t = tensor([1, 2]), moved = await t.to("cpu");
  t.dispose();
  assert.deepEqual(await moved.toArray(), [1, 2]);
});
