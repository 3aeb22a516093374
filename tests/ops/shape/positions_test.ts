// Slices of the form { start, length }. The same start as a number, which gives a view, is the yardstick.
import assert from "node:assert/strict";
import { findKernel } from "../../../dispatch/registry.ts";
import { stubs } from "../../../dispatch/stubs.ts";
import { wholeCuts } from "../../../dispatch/layout.ts";
import { arange, fuse, grad, scope, stack, tensor, vmap, zeros } from "../../../mod.ts";
import { viewOf } from "../../../ops/core/tensor.ts";
import { WEBGPU } from "../../support/backends.ts";
import { onEachDevice, testOn } from "../../support/each_backend.ts";
import { INTEGERS } from "../../support/values.ts";

const at = (value, dtype = "int32", device = undefined) => tensor(value, { dtype, device });
const counting = (shape, dtype = "float32") =>
  arange(shape.reduce((a, b) => a * b)).astype(dtype).reshape(shape);
const OUT_OF_RANGE = /^RangeError: Cannot run (slice|with): (a start|start -?\d+) is out of range/;

async function assertSame(actual, expected) {
  assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape]);
  assert.deepEqual(await actual.data(), await expected.data());
}

/** Runs the kernel of `with` as a donation does: its output is its target. */
function writeInPlace(target, value, start) {
  const view = viewOf(target), { backend } = view.storage;
  findKernel(stubs.withFrom, backend.device)({
    backend,
    inputs: [view, viewOf(value), viewOf(start)],
    outputs: [view],
    attributes: { cuts: wholeCuts(view.shape), spans: [{ axis: 0, length: 1 }] },
  });
}

onEachDevice("a start of any integer dtype reads and replaces a window", async () => {
  const t = tensor([10, 11, 12, 13, 14]);
  for (const start of [2, ...INTEGERS.map((dtype) => at(2, dtype))]) {
    assert.deepEqual(await t.slice({ start, length: 3 }).toArray(), [12, 13, 14]);
    assert.deepEqual(await t.with({ start, length: 2 }, -1).toArray(), [10, 11, -1, -1, 14]);
  }
  assert.equal(viewOf(t.slice({ start: 1, length: 2 })).storage, viewOf(t).storage);
});

onEachDevice("windows mix with other specs, in elements of each width", async () => {
  const specs = (a, b) => [null, { start: a, length: 2 }, -1, "::-2", { start: b, length: 3 }];
  for (const dtype of ["int8", "float16", "float64"]) {
    const t = counting([5, 2, 3, 4], dtype).transpose([3, 1, 2, 0]).flip(0);
    const [moving, fixed] = [specs(at(1), at(2)), specs(1, 2)];
    await assertSame(t.slice(...moving), t.slice(...fixed));
    for (const value of [-3, tensor([[[[[-1, -2.5, -3]]]]]), tensor(-4, { device: "cpu" })]) {
      await assertSame(t.with(moving, value), t.with(fixed, value));
    }
  }
});

onEachDevice("there may be more starts than a GPU has bindings", async () => {
  const t = counting(Array(9).fill(2)),
    specs = (make) => t.shape.map((_, i) => ({ start: make(i % 2), length: 1 }));
  await assertSame(t.slice(...specs(at)), t.slice(...specs(Number)));
  await assertSame(t.with(specs(at), -1), t.with(specs(Number), -1));
});

onEachDevice("a CPU start joins any device, also one that a fused function computes", async () => {
  const step = fuse((t, start) => {
    const next = start.add(1);
    return t.with({ start: next, length: 1 }, t.slice({ start, length: 1 }).mul(10)).add(1);
  });
  for (const device of ["cpu", undefined]) {
    assert.deepEqual(await step(tensor([1, 2, 3]), at(0, "int32", device)).toArray(), [2, 11, 4]);
    assert.deepEqual(await step(tensor([1, 2, 3]), at(1, "int32", device)).toArray(), [2, 3, 21]);
  }
});

onEachDevice(
  "a start out of range is an error, for an empty window too, and spoils nothing else",
  async () => {
    const t = tensor([1, 2, 3]), empty = zeros([3, 0]);
    const strays = [[-1, 1], [3, 1], [4, 0], [-1, 0], [-1, 1, "int8"], [2n ** 32n, 1, "int64"], [
      2n ** 63n,
      1,
      "uint64",
    ]];
    for (const [value, length, dtype] of strays) {
      for (const start of dtype ? [at(value, dtype)] : [at(value), value]) {
        for (const source of [t, empty]) {
          await assert.rejects(async () => await source.slice({ start, length }).data(), OUT_OF_RANGE);
          await assert.rejects(async () => await source.with({ start, length }, 0).data(), OUT_OF_RANGE);
        }
      }
    }
    assert.deepEqual(await t.slice({ start: at(3), length: 0 }).toArray(), []);
    assert.deepEqual(await t.with({ start: at(3), length: 0 }, 9).toArray(), [1, 2, 3]);
  },
);

Deno.test("a bad window is refused at once", () =>
  scope(() => {
    const t = tensor([1, 2, 3]);
    for (
      const [spec, error] of [
        [{ start: at(0), length: 4 }, /RangeError.*length 4 does not fit axis 0 of length 3/],
        [{ start: 0, length: -1 }, /RangeError.*length cannot be negative/],
        [{ start: tensor(0), length: 1 }, /TypeError.*start must have an integer dtype, not float32/],
        [{ start: at([0]), length: 1 }, /RangeError.*start must be a 0-d tensor/],
        [{ start: 0, length: 1, step: 2 }, /TypeError.*unknown option "step"/],
        [{ length: 1 }, /TypeError.*start must be a number/],
        [{ start: at(0) }, /TypeError.*only { start, length } takes a tensor/],
      ]
    ) assert.throws(() => t.slice(spec), error);
    assert.throws(() => t.with({ start: at(0), length: 2 }, t), RangeError);
  }));

onEachDevice("with writes in place when its output is its target", async (device) => {
  for (const dtype of ["uint8", "float16", "float32"]) {
    const cache = counting([3, 3], dtype).astype(dtype, { copy: true }), row = tensor([[9, 9, 9]], { dtype });
    writeInPlace(cache, row, at(1));
    assert.deepEqual(await cache.toArray(), [[0, 1, 2], [9, 9, 9], [6, 7, 8]]);
    if (device === "webgpu") {
      writeInPlace(cache, row, at(3));
      // Without the fault, the read shows what the memory holds.
      viewOf(cache).storage.memory.faults = [];
    } else assert.throws(() => writeInPlace(cache, row, at(3)), RangeError);
    assert.deepEqual(await cache.toArray(), [[0, 1, 2], [9, 9, 9], [6, 7, 8]]);
  }
});

testOn(WEBGPU, "a window takes one dispatch, to read or to write in place", async () => {
  const { stats } = await WEBGPU.use();
  scope(() => {
    for (const dtype of ["uint8", "float16", "float32"]) {
      const cache = zeros([1000, 3], { dtype }), start = at(7), before = stats.dispatches;
      writeInPlace(cache, cache.slice({ start, length: 1 }), start);
      assert.equal(stats.dispatches - before, 2);
    }
  });
});

onEachDevice("windows have gradients of the first and second order", async () => {
  const spec = { start: at(1), length: 2 }, x = tensor([1, 2, 3, 4]);
  const cubes = (t) => t.slice(spec).pow(3).sum();
  assert.deepEqual(await grad(cubes)(x).toArray(), [0, 12, 27, 0]);
  assert.deepEqual(await grad((t) => grad(cubes)(t).sum())(x).toArray(), [0, 12, 18, 0]);
  const [byTarget, byValue] = grad(([t, value]) => t.with(spec, value).mul(x).sum())([x, tensor(5)]);
  assert.deepEqual([await byTarget.toArray(), await byValue.item()], [[1, 0, 0, 4], 5]);
});

onEachDevice("vmap takes any of the source, the value and the starts, and nests", async () => {
  const batches = [counting([2, 4, 3]), counting([2, 2]).neg(), at([2, 0]), at([0, 1], "uint8")];
  const both = (t, value, a, b) => {
    const specs = [{ start: a, length: 2 }, { start: b, length: 2 }];
    return stack([t.with(specs, value), t.slice(...specs).pad([[1, 1], [0, 1]])]);
  };
  for (let subset = 1; subset < 16; subset++) {
    const merged = (entries) => batches.map((batch, i) => subset >> i & 1 ? entries[i] : batch.slice(0));
    const looped = stack([0, 1].map((entry) => both(...merged(batches.map((batch) => batch.slice(entry))))));
    await assertSame(vmap((...entries) => both(...merged(entries)))(...batches), looped);
  }
  const t = counting([3, 3]),
    corner = (a, b) => t.slice({ start: a, length: 1 }, { start: b, length: 1 }).sum();
  const table = vmap((a) => vmap((b) => corner(a, b))(at([2, 0])))(at([1, 2]));
  assert.deepEqual(await table.toArray(), [[5, 3], [8, 6]]);
});

onEachDevice("vmap checks every start", async () => {
  const t = tensor([1, 2, 3]);
  for (const length of [0, 2]) {
    for (const use of [(start) => t.slice({ start, length }), (start) => t.with({ start, length }, 0)]) {
      for (const stray of [-1, 4 - length]) {
        await assert.rejects(async () => await vmap(use)(at([0, stray])).data(), OUT_OF_RANGE);
      }
      assert.deepEqual(vmap(use)(at([])).shape, [0, ...use(0).shape]);
      await assertSame(vmap(use)(at([1, 0])), stack([use(1), use(0)]));
    }
  }
});
