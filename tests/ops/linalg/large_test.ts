// Sizes at which the kernels work in blocks of blocks, strips and bands. The reference would take too long.
import assert from "node:assert/strict";
import { eye, linalg, memory, random, scope } from "../../../mod.ts";
import { WEBGPU } from "../../support/backends.ts";
import { testEachBackend, testOn } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { DTYPES, Matrices } from "./matrices.ts";
import * as check from "./residuals.ts";

const CASES = [
  ["solve in blocks", check.solves, 530],
  ["cholesky in strips", check.cholesky, 1060],
  ["qr in blocks", check.qr, 270, 170],
  ["qr in bands", check.qr, 5003, 9, ["reduced"]],
  ["eigh of many merges", check.eigh, 270],
  ["svd of many merges", check.svd, 150, 263],
];

for (const [i, [name, fn, ...shape]] of CASES.entries()) {
  testEachBackend(`${name} leaves small residuals`, async (tested) => {
    await tested.use();
    // One dtype's shaders serve all cases.
    const dtypes = RUNS > 1 ? DTYPES : [DTYPES[(SEED + (tested.compilesSlowly ? 0 : i)) % 4]];
    for (const dtype of dtypes) await scope(() => fn(new Matrices(dtype, tested.device, i), ...shape));
  });
}

const OF_BATCHES = {
  solve: (a) => [linalg.solve(a, a.flip(-1))],
  cholesky: (a) => [linalg.cholesky(a.matmul(a.matrixTranspose()))],
  qr: linalg.qr,
  eigh: linalg.eigh,
  svd: linalg.svd,
};

const bitsOf = (results) => Promise.all(Object.values(results).map((t) => t.data()));

testEachBackend("a batch past the binding limit gives the same bits in parts", async (tested) => {
  const run = async (settings) => {
    await tested.use(settings);
    return await scope(async () => {
      const a = random.normal([100, 7, 7], { seed: SEED }).add(eye(7).mul(9)), all = [];
      for (const op of Object.values(OF_BATCHES)) all.push(await bitsOf(op(a)));
      return all;
    });
  };
  assert.deepEqual(await run({ maxBindingBytes: 2 ** 15 }), await run());
});

testOn(WEBGPU, "a matrix past the binding limit is refused, and leaves nothing behind", async () => {
  await WEBGPU.use({ maxBindingBytes: 2 ** 15 });
  using a = eye(100);
  const before = memory("webgpu").live;
  for (const name of ["inv", "cholesky", "qr", "eigh", "svd"]) {
    assert.throws(() => linalg[name](a), RegExp(`^RangeError: Cannot run linalg.${name}: .* binding limit`));
  }
  assert(memory("webgpu").live <= before);
});
