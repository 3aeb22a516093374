// Random poolings and their gradients on each backend, against loops over the windows.
import assert from "node:assert/strict";
import { fuse, grad, nn, scope, tensor, vjp, zeros } from "../../mod.ts";
import { BACKENDS, CPU, REFERENCE } from "../support/backends.ts";
import { modesOf, onEachDevice, testOn } from "../support/each_backend.ts";
import { RUNS, SEED } from "../support/effort.ts";
import { Random } from "../support/random.ts";
import { assertClose } from "./pinned.ts";

const range = (length, fn = (i) => i) => Array.from({ length }, (_, i) => fn(i));

function drawPooling(random, kind) {
  const rank = random.between(1, 2), abuts = random.oneIn(3), each = (fn) => range(rank, fn);
  const size = each(() => random.between(1, abuts ? 30 / rank ** 2 | 0 : 4));
  const stride = abuts ? size : each(() => random.between(1, 5)),
    padding = each((i) => random.between(0, size[i] >> 1));
  const lengths = each((i) => Math.max(size[i] - 2 * padding[i], 1) + random.between(0, 8));
  const options = {
    stride,
    padding,
    ceilMode: random.oneIn(2),
    ...kind === "avg" && { countIncludePad: random.oneIn(2) },
  };
  return { kind, shape: [random.between(1, 2), 2, ...lengths], size, options };
}

/** Each window as its elements' flat indices in row-major order, and how many places it has within the padding. */
function windowsOf({ shape, size, options: { stride, padding, ceilMode } }) {
  return size.reduce((outer, size, i) => {
    const length = shape[2 + i], end = length + padding[i], starts = [];
    for (let start = -padding[i]; start < length; start += stride[i]) {
      if (start + size - (ceilMode ? stride[i] - 1 : 0) <= end) starts.push(start);
    }
    return outer.flatMap(({ indices, places }) =>
      starts.map((start) => {
        const own = range(size, (k) => start + k).filter((at) => at >= 0 && at < length);
        return {
          indices: indices.flatMap((index) => own.map((at) => index * length + at)),
          places: places * Math.min(size, end - start),
        };
      })
    );
  }, range(shape[0] * shape[1], (plane) => ({ indices: [plane], places: 1 })));
}

function byLoops(pooling, values, cotangent) {
  const gradient = values.map(() => 0);
  const result = windowsOf(pooling).map(({ indices, places }, at) => {
    const [used, divisor] = pooling.kind === "max"
      ? [[indices.reduce((best, index) => values[index] > values[best] ? index : best)], 1]
      : [indices, pooling.options.countIncludePad ? places : indices.length];
    for (const index of used) gradient[index] += cotangent(at) / divisor;
    return used.reduce((sum, index) => sum + values[index], 0) / divisor;
  });
  return [result, gradient];
}

function checkPooling(pooling, random, transform = (fn) => fn) {
  return scope(async () => {
    const { kind, shape, size, options } = pooling, cotangent = (at) => at % 7 - 3;
    // Few values, so that most windows have a tie.
    const values = range(shape.reduce((a, b) => a * b), () => random.between(-3, 0));
    const outputs = transform((x) => {
      const [y, pullback] = vjp((x) => nn[`${kind}Pool${size.length}d`](x, size, options), x);
      return [y, ...pullback(tensor(range(y.size, cotangent)).reshape(y.shape))];
    })(tensor(values).reshape(shape));
    for (const [i, wanted] of byLoops(pooling, values, cotangent).entries()) {
      await assertClose(
        outputs[i],
        wanted,
        kind === "max" ? 0 : 1e-6,
        `output ${i} of ${JSON.stringify(pooling)}`,
      );
    }
  });
}

for (const tested of [REFERENCE, ...BACKENDS]) {
  testOn(tested, "random poolings and their gradients equal loops", async () => {
    const random = new Random(SEED), { compilesSlowly } = tested;
    for (const portable of modesOf(tested, 1)) {
      await tested.use({ portable });
      for (let run = 0; run < (compilesSlowly ? 8 : 80) * RUNS; run++) {
        await checkPooling(
          drawPooling(random, run % 2 ? "avg" : "max"),
          random,
          compilesSlowly || run % 4 < 2 ? fuse : undefined,
        );
      }
    }
  });
}

Deno.test("poolings that are large enough to store their choices equal loops", async () => {
  await CPU.use();
  for (const [kind, size, padding] of [["max", 2, 0], ["max", 3, 1], ["avg", 2, 0]]) {
    const options = { stride: [2, 2], padding: [padding, padding] };
    await checkPooling({ kind, shape: [2, 8, 64, 65], size: [size, size], options }, new Random(SEED), fuse);
  }
});

onEachDevice("max pooling gives NaN, and its gradient goes there", async () => {
  const x = tensor([[1, NaN, -Infinity, -Infinity]]);
  assert.deepEqual(await nn.maxPool1d(x, 2).toArray(), [[NaN, -Infinity]]);
  assert.deepEqual(await grad((x) => nn.maxPool1d(x, 2).sum())(x).toArray(), [[0, 1, 1, 0]]);
});

Deno.test("the kernels of a pooling whose windows abut do not grow with the window", async () => {
  await CPU.use();
  for (const pool of [nn.maxPool2d, nn.avgPool2d]) {
    for (const size of [2, 4, 12]) {
      using x = zeros([1, 2, 24, 24]);
      assert.equal(fuse((x) => pool(x, size)).explain(x).kernels.length, 1);
      assert.ok(fuse(grad((x) => pool(x, size).square().sum())).explain(x).kernels.length <= 4);
    }
  }
});
