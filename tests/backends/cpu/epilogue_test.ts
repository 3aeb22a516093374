// Elementwise work within a matrix product gives the bits of its ops, and takes no launch of its own.
import assert from "node:assert/strict";
import { useBackend } from "../../../dispatch/devices.ts";
import { DTYPE_NAMES } from "../../../dispatch/dtype.ts";
import { compile, fuse, random, scope, where } from "../../../mod.ts";
import { checkJoinedPrograms, PRODUCTS } from "../../transforms/joined_programs.ts";
import { insistOnSharing, shared, useAllThreads } from "./sharing.ts";
import { assertSameResults, newCpu, resultsOn } from "./support.ts";

insistOnSharing(3);

const single = newCpu({}, { threads: 1 }), portable = newCpu({}, { portable: true });

/** Floats whose sums depend on their order, and integers that wrap. */
function drawn(shape, dtype = "float32", seed = shape.length + shape[0]) {
  if (dtype.includes("float")) return random.normal(shape, { seed }).astype(dtype);
  const values = random.integers(shape, { seed, low: 0, high: 100, dtype: "int32" });
  return dtype === "bool" ? values.lt(5) : values.astype(dtype);
}

const turned = (shape, dtype) => drawn(shape.toReversed(), dtype).transpose();

function launchesOf(cpu, work) {
  const { run } = cpu;
  let launches = 0;
  cpu.run = (...args) => (launches++, run.apply(cpu, args));
  try {
    work();
  } finally {
    delete cpu.run;
  }
  return launches;
}

/**
 * `factors` makes the two, and `others` the tensors that `epilogue` takes after the product. Gives how many more
 * launches they take together than the product alone.
 */
function check(cpu, where, factors, others, epilogue) {
  useBackend(cpu);
  return scope(async () => {
    const [a, b] = factors(), args = [a, b, ...others(a.matmul(b))];
    const fn = (a, b, ...rest) => [epilogue(a.matmul(b), ...rest)].flat();
    const expected = await resultsOn(cpu, () => fn(...args));
    using compiled = compile(fn);
    for (const joined of [fuse(fn), compiled, compiled]) {
      assertSameResults(await resultsOn(cpu, () => joined(...args)), expected, where);
    }
    return launchesOf(cpu, () => compiled(...args)) - launchesOf(cpu, () => a.matmul(b));
  });
}

const SHAPES = {
  "ragged tiles": [[53, 263], [263, 67]],
  "several tiles": [[487, 9], [9, 263]],
  "few columns": [[131, 31], [31, 3]],
  "batches": [[5, 1, 23, 41], [3, 41, 29]],
  "batches that become rows": [[3, 11, 41], [41, 29]],
  "a split inner axis": [[7, 6151], [6151, 19]],
  "batches with a split inner axis": [[2, 5, 4099], [2, 4099, 9]],
  "a vector on the right": [[301, 1031], [1031]],
  "a vector on the left": [[1031], [1031, 301]],
  "two vectors": [[200_003], [200_003]],
  "tiny matrices": [[9, 3, 70], [9, 70, 4]],
};

/** After these, costly work gets a pass of its own. Any arithmetic in float16 is that. */
const WITH_IDLE_LANES = ["few columns", "a vector on the right", "two vectors", "tiny matrices"];

const bias = ({ shape, dtype }) => [drawn(shape.length ? shape.slice(-1) : [1], dtype)];
const alike = ({ shape, size, dtype }) => [drawn([size], dtype).reshape(shape)];
const layer = (product, x) => product.add(x).maximum(x);

for (const [name, shapes] of Object.entries(SHAPES)) {
  const factors = (dtype, make = drawn) => () => shapes.map((shape) => make(shape, dtype));

  Deno.test(`a light epilogue takes no launch after ${name} (cpu)`, async () => {
    for (const dtype of DTYPE_NAMES) {
      const more = await check(single, dtype, factors(dtype), bias, (product, x) => product.add(x));
      assert.equal(more, Number(dtype === "float16" && WITH_IDLE_LANES.includes(name)), dtype);
    }
    const several = (product, x) => [product, product.gt(x), product.astype("float64").mul(3)];
    for (const cpu of [single, portable]) {
      assert.equal(await check(cpu, "a layer", factors(), bias, layer), 0);
      assert.equal(await check(cpu, "several results", factors(), alike, several), 0);
    }
    scope(() => {
      const [a, b] = factors()(), fused = fuse((x) => layer(a.matmul(b), x));
      assert.equal(fused.explain(...bias(a.matmul(b))).kernels.length, 1);
    });
  });

  Deno.test(`any epilogue keeps the bits of ${name} (cpu)`, async () => {
    const others = ({ shape }) => [
      shape.length ? turned(shape, "float64") : drawn([1]),
      ...alike({ shape, size: shape.reduce((a, b) => a * b, 1) }).map((t) => t.flip()),
      drawn([...shape.slice(-2, -1), 1], "bool"),
    ];
    const epilogues = [
      (product) => product.gelu(),
      (product, across) => [product, product.add(across)],
      (product, _, flipped) => product.sub(flipped),
      (product, _, __, mask) => where(mask, 2, product),
    ];
    for (const make of [drawn, turned]) {
      for (const dtype of ["float16", "float32"]) {
        for (const epilogue of epilogues) {
          await check(single, `${dtype} ${epilogue}`, factors(dtype, make), others, epilogue);
        }
      }
    }
  });
}

Deno.test("an epilogue gets its own pass only where that is quicker, or keeps the order of sums (cpu)", async () => {
  const gelu = (product) => product.gelu(), across = ({ shape }) => [turned(shape)];
  const cases = [
    [0, () => [drawn([40, 20]), drawn([20, 64])], bias, gelu],
    [0, () => [drawn([70]), drawn([70, 64])], bias, gelu],
    [0, () => [drawn([16, 20]), turned([20, 70])], bias, layer],
    [1, () => [drawn([16, 20]), turned([20, 70])], alike, layer],
    [1, () => [drawn([40, 20]), drawn([20, 64])], across, layer],
    [1, () => [drawn([40, 20]), drawn([20, 3])], bias, gelu],
    [1, () => [drawn([64, 70]), drawn([70])], bias, gelu],
    [1, () => [drawn([30, 2, 20]), drawn([20, 8])], () => [drawn([2, 8])], layer],
    // The largest view leads a reduction, and here that is no factor.
    [1, () => [drawn([1, 400]).broadcastTo([300, 400]), drawn([400])], bias, (t) => t.astype("float64")],
  ];
  for (const [i, [more, ...rest]] of cases.entries()) {
    assert.equal(await check(single, `case ${i}`, ...rest), more, `case ${i}`);
  }
});

Deno.test("a replayed epilogue takes each call's scalars and offsets (cpu)", () => {
  useBackend(single);
  return scope(async () => {
    const x = drawn([60, 50]), fn = (a, b, c, rate) => a.matmul(b).mul(rate).add(c), fused = fuse(fn);
    for (const [rows, columns] of [[9, 20], [1, 20], [20, 1]]) {
      for (const start of [0, 3, 7]) {
        const part = (down, along) => x.slice({ start, stop: start + down }, { start, stop: start + along });
        const args = [part(rows, 33), part(33, columns), part(rows, columns), start + 0.5];
        assert.deepEqual(await fused(...args).bytes(), await fn(...args).bytes());
      }
    }
  });
});

Deno.test("an epilogue gives the same bits on any number of threads (cpu)", async () => {
  const threaded = newCpu();
  useBackend(threaded);
  useAllThreads(threaded);
  const { jobs } = shared;
  for (const [name, shapes] of Object.entries(SHAPES)) {
    const on = (cpu, transform) =>
      resultsOn(cpu, () => {
        const [a, b] = shapes.map((shape) => drawn(shape));
        return transform((x) => layer(a.matmul(b), x))(...bias(a.matmul(b)));
      });
    assertSameResults(await on(threaded, fuse), await on(single, (fn) => fn), name);
  }
  assert(shared.jobs > jobs);
});

Deno.test("an epilogue follows a product for which the arena has no room (cpu)", async () => {
  // The first has room for some of the products alone, and the second for none.
  for (const heapBytes of [2 ** 20, 2 ** 16]) {
    const cpu = newCpu({ heapBytes }, { threads: 1 });
    for (const name of ["several tiles", "a split inner axis", "a vector on the right"]) {
      const factors = () => SHAPES[name].map((shape) => drawn(shape));
      await check(cpu, name, factors, alike, layer);
      await check(cpu, name, factors, alike, (product, x) => [product, layer(product, x)]);
    }
  }
});

Deno.test("products among elementwise ops keep their bits (cpu)", () => {
  useBackend(single);
  return checkJoinedPrograms("cpu", PRODUCTS, 300);
});
