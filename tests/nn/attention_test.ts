import assert from "node:assert/strict";
import * as fc from "fast-check";
import {
  arange,
  compile,
  full,
  grad,
  init,
  memory,
  nn,
  ones,
  random,
  scope,
  stack,
  tensor,
  vmap,
  zeros,
} from "../../mod.ts";
import { BACKENDS, CPU, REFERENCE, WEBGPU } from "../support/backends.ts";
import { modesOf, onEachDevice, testOn } from "../support/each_backend.ts";
import { RUNS, SEED } from "../support/effort.ts";
import { assertMatches, normals } from "./against_definition.ts";

const TOLERANCES = { float32: 1e-5, float64: 1e-13, float16: 2e-3, bfloat16: 2e-2 };

function definition(
  q,
  k,
  v,
  { mask, causal, scale = q.shape.at(-1) ** -0.5, keyLength = k.shape.at(-2) } = {},
) {
  const shared = (t) => t.ndim > 2 ? t.repeat(q.shape.at(-3) / t.shape.at(-3), { axis: -3 }) : t;
  const queries = q.shape.at(-2),
    [rows, columns] = [queries, k.shape.at(-2)].map((count) => arange(count, { device: q.device }));
  let scores = q.matmul(shared(k).matrixTranspose()).mul(scale);
  if (mask) scores = mask.dtype === "bool" ? mask.where(scores, -Infinity) : scores.add(mask);
  scores = (causal ? columns.le(rows.expandDims(1).add(keyLength - queries)) : columns.lt(keyLength)).where(
    scores,
    -Infinity,
  );
  const isEmpty = scores.eq(-Infinity).all({ axis: -1, keepdims: true });
  return isEmpty.where(0, isEmpty.where(0, scores).softmax()).matmul(shared(v));
}

const between = (min, max) => fc.integer({ min, max });
const length = (max) => fc.oneof(between(1, 5), between(1, max));
const CASE = fc.record({
  sizes: fc.tuple(
    between(1, 2),
    between(1, 2),
    between(1, 3),
    length(70),
    length(150),
    length(80),
    length(80),
  ),
  dtype: fc.constantFrom("float32", "float32", "float64", "float16", "bfloat16"),
  causal: fc.boolean(),
  mask: fc.constantFrom(undefined, "bool", "float"),
  maskAxes: fc.array(fc.boolean(), { minLength: 4, maxLength: 4 }),
  filled: fc.option(between(0, 8), { freq: 2, nil: undefined }),
  isTensor: fc.boolean(),
  isTurned: fc.boolean(),
});

function checkCase(device, drawn) {
  const {
    sizes: [count, heads, group, queries, keys, width, valueWidth],
    dtype,
    causal,
    mask,
    maskAxes,
    filled,
  } = drawn;
  const keyLength = filled === undefined ? undefined : Math.round(keys * filled / 8);
  const scores = [count, heads * group, queries, keys].map((length, axis) => maskAxes[axis] ? length : 1);
  const laid = (t) => drawn.isTurned ? t.matrixTranspose() : t;
  const call = (attend, keyLength) => (q, k, v, added) => {
    const seen = mask === "bool" ? random.bernoulli(scores, { seed: 5, p: 0.6, device: q.device }) : added;
    return attend(laid(q), laid(k), laid(v), { mask: seen, causal, keyLength });
  };
  return scope(() => {
    const operands = [[heads * group, queries, width], [heads, keys, width], [heads, keys, valueWidth]]
      .map(([own, ...matrix], i) =>
        normals([count, own, ...drawn.isTurned ? matrix.reverse() : matrix], i, dtype)
      );
    if (mask === "float") operands.push(normals(scores, 4, dtype));
    const given = drawn.isTensor && keyLength !== undefined
      ? tensor(keyLength, { dtype: "int32" })
      : keyLength;
    return assertMatches(
      device,
      call(nn.attention, given),
      call(definition, keyLength),
      operands,
      TOLERANCES[dtype],
    );
  });
}

for (const tested of [REFERENCE, ...BACKENDS]) {
  testOn(tested, "attention and its gradients follow the definition", async () => {
    for (const portable of modesOf(tested, 1)) {
      await tested.use({ portable });
      const numRuns = (tested.compilesSlowly ? 8 : 40) * RUNS;
      await fc.assert(fc.asyncProperty(CASE, (drawn) => checkCase(tested.device, drawn)), {
        seed: SEED + portable,
        numRuns,
        endOnFailure: true,
      });
    }
  });
}

testOn(CPU, "attention of a single query follows the definition", async () => {
  const single = CASE.map((drawn) => ({ ...drawn, sizes: drawn.sizes.with(3, 1) }));
  for (const portable of [false, true]) {
    await CPU.use({ portable });
    const property = fc.asyncProperty(single, (drawn) => checkCase("cpu", drawn));
    await fc.assert(property, { seed: SEED + portable, numRuns: 25 * RUNS, endOnFailure: true });
  }
});

function checkShapes(device, shapes, options) {
  return scope(() =>
    assertMatches(
      device,
      (...all) => nn.attention(...all, options),
      (...all) => definition(...all, options),
      shapes.map((shape, i) => normals(shape, i)),
      1e-5,
    )
  );
}

for (const tested of BACKENDS) {
  testOn(tested, "attention over many heads, many keys, many queries and the widest head", async () => {
    await tested.use();
    await checkShapes(tested.device, [[512, 66, 4], [512, 67, 4], [512, 67, 4]], { causal: true });
    for (const [queries, keys] of [[1, 2500], [9, 2500], [2500, 9]]) {
      await checkShapes(tested.device, [[queries, 8], [keys, 8], [keys, 8]], { causal: true });
    }
    await checkShapes(tested.device, [[40, 1024], [50, 1024], [50, 1024]], { causal: true });
  });

  testOn(tested, "attention keeps no scores, forward or backward", async () => {
    await tested.use();
    await scope(async () => {
      const x = ones([2048, 4]), before = memory();
      const slopes = grad((x) => nn.attention(x, x, x, { causal: true }).sum())(x);
      assert(Math.abs(await slopes.sum().item() - 2048 * 4) < 0.1);
      assert.equal(
        await nn.attention(x.astype("float64"), x, x, { mask: zeros(2048) }).slice(0, 0).item(),
        1,
      );
      const { live, pooled } = memory();
      assert(live + pooled - before.live - before.pooled < 2 ** 22, "the scores would take 16 MiB");
    });
  });
}

testOn(WEBGPU, "attention past the binding limit runs a few heads at a time", async () => {
  await WEBGPU.use({ maxBindingBytes: 2 ** 12 });
  await checkShapes("webgpu", [[3, 4, 20, 8], [3, 2, 30, 8], [3, 2, 30, 8]], { causal: true });
});

testOn(WEBGPU, "a gradient with a mask and a length keeps within the bindings of core WebGPU", async () => {
  await WEBGPU.use({ portable: true });
  const drawn = {
    sizes: [1, 1, 1, 5, 6, 4, 4],
    dtype: "float32",
    mask: "bool",
    maskAxes: [],
    filled: 4,
    isTensor: true,
  };
  await checkCase("webgpu", drawn);
});

onEachDevice("what lies past keyLength is not read, and a length out of range is refused", async () => {
  const cache = full([200, 4], NaN).with([":2"], tensor([[2], [4]])), keyLength = tensor(2n);
  for (const queries of [1, 9]) {
    const attend = (q, k, v, length = keyLength) => nn.attention(q, k, v, { keyLength: length });
    const q = zeros([queries, 4]),
      slopes = grad((...all) => attend(...all).sum(), { argnums: [0, 1, 2] })(q, cache, cache);
    assert.deepEqual(await attend(q, cache, cache).slice(-1).toArray(), [3, 3, 3, 3]);
    assert.deepEqual(await stack(slopes.map((t) => t.sum())).toArray(), [8 * queries, 0, 4 * queries]);
    for (const length of [201n, -1n, 2n ** 32n]) {
      await assert.rejects(
        async () => await attend(q, cache, cache, tensor(length)).data(),
        /nn.attention: keyLength.* is out of range: there are 200 keys/,
      );
    }
  }
});

onEachDevice("scores of any size keep their softmax, and NaN stays in its row", async () => {
  const v = tensor([[2], [4]]), lowest = full([2], -(2 - 2 ** -23) * 2 ** 127);
  for (const copies of [1, 3]) {
    const q = tensor([[1e15], [-1e15], [NaN]]).tile([copies, 1]);
    assert.deepEqual(await nn.attention(q, v, v).slice(":3", 0).toArray(), [4, 2, NaN]);
    assert.equal(await nn.attention(q.zerosLike(), v, v, { mask: lowest }).slice(0).item(), 3);
  }
});

onEachDevice("attention nests with vmap and compile, with a length for each entry", async (device) => {
  const [q, k] = await Promise.all(
    [normals([3, 2, 1, 8], 1), normals([3, 2, 20, 8], 2)].map((t) => t.to(device)),
  );
  const lengths = tensor([20, 0, 7], { dtype: "int32" }),
    attend = (q, k, keyLength) => nn.attention(q, k, k, { keyLength, causal: true });
  using batched = compile(vmap(attend));
  const looped = stack([0, 1, 2].map((i) => attend(q.slice(i), k.slice(i), lengths.slice(i))));
  assert.deepEqual(await batched(q, k, lengths).toArray(), await looped.toArray());
});

testOn(CPU, "second derivatives of attention are those of its definition", async () => {
  await CPU.use();
  await scope(async () => {
    const operands = [[4, 5, 3], [2, 6, 3], [2, 6, 2], [5, 6]].map((shape, i) =>
      normals(shape, i, "float64")
    );
    for (const argnums of [0, 1, 2, 3]) {
      const slope = (attend, keyLength) =>
        grad((q, k, v, mask) => attend(q, k, v, { mask, causal: true, keyLength }).sin().sum(), { argnums });
      await assertMatches("cpu", slope(nn.attention, tensor(4n)), slope(definition, 4), operands, 1e-12);
    }
  });
});

testOn(CPU, "attention has the same bits on any number of threads", async () => {
  const runs = [];
  for (const threads of [1, 4]) {
    await init("cpu", { threads });
    runs.push(
      await scope(() =>
        grad((x) => nn.attention(x, x, x, { causal: true }).square().sum())(
          random.normal([300, 16], { seed: 1 }),
        ).bytes()
      ),
    );
  }
  assert.deepEqual(runs[0], runs[1]);
});

testOn(CPU, "attention that does not fit says why", async () => {
  await CPU.use();
  scope(() => {
    const x = ones([4, 5, 8]), wide = ones([1, 1025]);
    const refusals = [
      [
        () => nn.attention(x, ones([4, 5, 7]), x),
        /nn.attention: the widths of q and k differ: q has shape \[4, 5, 8\] and should be \[\.\.\., heads, queries, width\]; k has shape \[4, 5, 7\]/,
      ],
      [() => nn.attention(x, x, ones([4, 6, 8])), /the lengths of k and v differ/],
      [() => nn.attention(x, x.slice(":3"), x.slice(":3")), /4 heads do not share 3 equally/],
      [() => nn.attention(wide, wide, wide), /from 1 to 1024 wide/],
      [() => nn.attention(x, x, x, { mask: ones([5, 4]) }), /the mask does not broadcast/],
      [
        () => nn.attention(x, x, x, { mask: ones(5, { dtype: "int32" }) }),
        /mask must be a bool or float tensor, not int32/,
      ],
      [() => nn.attention(x, x, x, { keyLength: 6 }), /keyLength 6 is out of range/],
      [() => nn.attention(x, x, x, { scale: NaN }), /scale must be finite/],
    ];
    for (const [call, error] of refusals) assert.throws(call, error);
  });
});
