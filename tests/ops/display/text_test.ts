// The expected values are NumPy's `repr`, with its prefix and suffix exchanged for ours.
import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";
import { arange, fuse, init, memory, picture, take, tensor, zeros } from "../../../mod.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { onFreshGpu, tamperOnce } from "../../backends/webgpu/gpu_support.ts";

const values = (t) => Deno.inspect(t).replace(/^Tensor\(/, "").replace(/,\s+dtype=.*$/, "");
const display = (value) => value[Symbol.for("Jupyter.display")]();

Deno.test("values come first, then dtype, shape and device", () => {
  assert.equal(
    Deno.inspect(tensor([[1, -2.5], [30, 0.125]])),
    "Tensor([[ 1.   , -2.5  ],\n        [30.   ,  0.125]], dtype=float32, shape=[2, 2], device=cpu)",
  );
  assert.equal(Deno.inspect(tensor(7n)), "Tensor(7, dtype=int64, shape=[], device=cpu)");
  assert.equal(Deno.inspect(zeros([0, 3])), "Tensor([], dtype=float32, shape=[0, 3], device=cpu)");
});

Deno.test("numbers are as short as their dtype allows, and line up", () => {
  assert.equal(values(tensor([0.1, 1 / 3])), "[0.1       , 0.33333334]");
  assert.equal(values(tensor([0.1, 1 / 3], { dtype: "float16" })), "[0.1   , 0.3333]");
  assert.equal(values(tensor([Math.PI, 2], { dtype: "float64" })), "[3.14159265, 2.        ]");
  assert.equal(values(tensor([1e-5, 1.5, -2e10])), "[ 1.0e-05,  1.5e+00, -2.0e+10]");
  assert.equal(values(tensor([1e300, 1], { dtype: "float64" })), "[1.e+300, 1.e+000]");
  assert.equal(values(tensor([NaN, -Infinity, -0, 1])), "[ nan, -inf,  -0.,   1.]");
  assert.equal(values(tensor([true, false])), "[ true, false]");
  assert.equal(
    values(tensor([2n ** 64n - 1n, 0n], { dtype: "uint64" })),
    "[18446744073709551615,                    0]",
  );
});

Deno.test("no digit is made up, and a tie goes to the even one", () => {
  assert.equal(values(tensor([32768], { dtype: "float16" })), "[3.277e+04]");
  assert.equal(values(tensor([67108872])), "[6.710887e+07]");
  assert.equal(values(tensor([67108872], { dtype: "float64" })), "[67108872.]");
  assert.equal(values(tensor([307.25, 307.75], { dtype: "float16" })), "[307.2, 307.8]");
  assert.equal(values(tensor([1e-5, 1 / 3])), "[9.9999997e-06, 3.3333334e-01]");
});

const ABRIDGED = `[[   0,    1,    2, ...,   97,   98,   99],
        [ 100,  101,  102, ...,  197,  198,  199],
        [ 200,  201,  202, ...,  297,  298,  299],
        ...,
        [1700, 1701, 1702, ..., 1797, 1798, 1799],
        [1800, 1801, 1802, ..., 1897, 1898, 1899],
        [1900, 1901, 1902, ..., 1997, 1998, 1999]]`;
const counting = (...shape) => arange(shape.reduce((a, b) => a * b), { dtype: "int32" }).reshape(shape);

Deno.test("a large tensor is abridged, a long row wraps, and blocks stand apart", () => {
  assert.equal(values(counting(20, 100)), ABRIDGED);
  assert.equal(values(counting(2, 1, 2)), "[[[0, 1]],\n\n        [[2, 3]]]");
  assert.equal(
    values(counting(20)),
    "[ 0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11, 12, 13, 14, 15,\n        16, 17, 18, 19]",
  );
  assert.equal(values(tensor(1n).broadcastTo([2 ** 31 - 1])), "[1, 1, 1, ..., 1, 1, 1]");
  assert.equal(values(tensor(1).broadcastTo(Array(20).fill(2))), "<too many axes to show>");
});

Deno.test("printing frees what it makes, and says when there are no values", () => {
  const t = counting(20, 100).transpose(), before = memory().live;
  Deno.inspect(t);
  assert(memory().live <= before);
  fuse((x) => assert.equal(values(x.add(1)), "<not computed yet>"))(t);
  t.dispose();
  assert.equal(Deno.inspect(t), "Tensor<int32>[100, 20] on cpu (disposed)");
});

Deno.test("a notebook gets a table", async () => {
  const { "text/html": small, "text/plain": plain } = await display(tensor([[1, 2.5]]));
  assert.equal(plain, Deno.inspect(tensor([[1, 2.5]])));
  assert.equal(
    small,
    '<table><caption style="white-space: nowrap">float32 [1, 2] on cpu</caption>' +
      "<thead><tr><th></th><th>0</th><th>1</th></tr></thead>" +
      "<tbody><tr><th>0</th><td>1.</td><td>2.5</td></tr></tbody></table>",
  );
  const large = (await display(counting(2, 20, 100)))["text/html"];
  assert.match(large, /<th>1, 19<\/th><td>3900<\/td>.*<td>…<\/td>.*<td>3999<\/td><\/tr><\/tbody>/);
  assert.equal(large.match(/<tr>/g).length, 1 + 2 * 11);
});

Deno.test("a picture is a PNG of the tensor's pixels", async () => {
  const shown = await picture(tensor([[[0, 0.5, 1], [2, -1, NaN]]])), { png } = shown;
  assert.deepEqual([...png.subarray(16, 26)], [0, 0, 0, 2, 0, 0, 0, 1, 8, 2]);
  assert.deepEqual([...inflateSync(png.subarray(41, -16))], [0, 0, 128, 255, 255, 0, 0]);
  assert.deepEqual([...png.subarray(-4)], [0xae, 0x42, 0x60, 0x82]);
  assert.equal(display(shown)["image/png"], btoa(String.fromCharCode(...png)));
  await assert.rejects(picture(zeros([2, 2, 5])), { name: "RangeError", message: /picture.*\[2, 2, 5\]/ });
});

onFreshGpu(
  "a GPU tensor prints where the early read allows, and a notebook always shows it",
  async (gpu, { portable }) => {
    const t = counting(20, 100).add(0), copyOut = gpu.queue.copyOut;
    let fetched = 0;
    gpu.queue.copyOut = (...args) => (fetched += args[2], copyOut.apply(gpu.queue, args));
    assert.equal(values(t), portable ? "<await toArray() for the values>" : ABRIDGED);
    assert.equal(fetched, portable ? 0 : 36 * 4);
    assert((await display(t))["text/plain"].includes(ABRIDGED));
  },
);

gpuTest("a GPU fault never prints as values", async () => {
  await init("webgpu");
  const t = tensor([5, 6, 7]);
  assert.equal(values(take(t, tensor([2], { dtype: "int32" }))), "[7.]");
  assert.equal(values(take(t, tensor([3], { dtype: "int32" })).add(1)), "<await toArray() for the values>");
});

onFreshGpu("nor does the result of a failed batch", (gpu) => {
  tamperOnce(gpu.queue.device, "createBindGroup", (group) => ({ ...group, entries: [] }));
  const broken = tensor([1, 2]).add(1);
  gpu.queue.flush();
  assert.equal(values(broken), "<await toArray() for the values>");
});
