// Each way through the planner and the kernels, against the definition or the reference.
import assert from "node:assert/strict";
import { TableCache } from "../../../compiler/fft/table_cache.ts";
import { compile, fft, init, scope } from "../../../mod.ts";
import { CPU, REFERENCE, WEBGPU } from "../../support/backends.ts";
import { testEachBackend, testOn } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { assertClose, BOUNDS, complexes, pointOf, reals, valuesOf } from "./definition.ts";

const DTYPES = ["float32", "float64"];

/** Checks up to about a hundred points of the last of some rows. */
function assertTransforms(name, rows, n, dtype) {
  return scope(async () => {
    const z = complexes([rows, n], dtype, n), isForward = name === "fft";
    const result = fft[name](z, { norm: isForward ? "backward" : "forward" });
    const [x, y] = await Promise.all([z, result].map((t) => valuesOf(t.slice(-1))));
    const count = Math.min(n, n > 10_000 ? 24 : 100),
      points = Array.from({ length: count }, (_, i) => i * 7919 % n);
    const expected = points.flatMap((k) => pointOf(x, k, isForward ? -1 : 1));
    assertClose(
      points.flatMap((k) => [y[2 * k], y[2 * k + 1]]),
      expected,
      BOUNDS[dtype],
      `${name} ${n} ${dtype}`,
    );
  });
}

for (const [tested, portable] of [[REFERENCE, false], [CPU, false], [CPU, true]]) {
  testOn(tested, `lengths of every kind follow the definition${portable ? ", portable" : ""}`, async () => {
    await tested.use({ portable });
    const short = Array.from({ length: 36 }, (_, i) => i + 1);
    for (const n of [...short, 67, 143, 257, 360, 1024, 1031, 2187, 4096, 4290, 17 * 512, 2 ** 15]) {
      for (const [i, dtype] of DTYPES.entries()) {
        await assertTransforms((n + i) % 2 ? "fft" : "ifft", 1 + n % 5, n, dtype);
      }
    }
  });
}

/** Each costs a shader or more, so they take turns. */
const inTurn = (list, count) =>
  RUNS > 1 ? list : list.filter((_, i) => (i + SEED) % Math.ceil(list.length / count) === 0);

testOn(WEBGPU, "lengths of every kind follow the definition", async () => {
  await WEBGPU.use();
  // One stage, several, stages that leave threads idle, a convolution, and two passes.
  for (const [rows, n] of [[3, 1], [70, 3], [5, 1024], [9, 60], [3, 17], [1, 8192]]) {
    await assertTransforms("fft", rows, n, "float32");
  }
  for (const n of inTurn([64, 143, 23, 2187, 4096], 1)) await assertTransforms("ifft", 3, n, "float64");
  await WEBGPU.use({ unroll: true });
  await assertTransforms("ifft", 33, 32, "float32");
  await WEBGPU.use({ portable: true });
  await assertTransforms("ifft", 2, 4096, "float32");
  for (const n of inTurn([256, 12, 7], 1)) await assertTransforms("fft", 3, n, "float64");
});

async function assertAsReference(tested, settings, dtype, work, what) {
  await REFERENCE.use();
  const expected = await scope(() => valuesOf(work()));
  await tested.use(settings);
  assertClose(await scope(() => valuesOf(work())), expected, BOUNDS[dtype], what);
}

/** Of shape [3, n, 5]. */
const LAYOUTS = {
  dense: (make, n) => make([3, n, 5]),
  reversed: (make, n) => make([3, n + 1, 5]).slice("::-1", ":0:-1", "::-1"),
  transposed: (make, n) => make([5, 3, n]).transpose([1, 2, 0]),
  broadcast: (make, n) => make([n, 1]).broadcastTo([3, n, 5]),
  spaced: (make, n) => make([4, 2 * n, 11]).slice("1:", "1::2", "1::2"),
};

testEachBackend("any layout and axis, cut or filled, real or complex", async (tested) => {
  for (const dtype of tested.compilesSlowly ? ["float32"] : DTYPES) {
    for (const length of tested.compilesSlowly ? [6] : [6, 19, 40]) {
      for (const [layout, lay] of Object.entries(LAYOUTS)) {
        for (const name of ["ifft", "rfft", "hfft"]) {
          const input = () => lay((shape) => (name === "rfft" ? reals : complexes)(shape, dtype), length);
          const choices = tested.compilesSlowly
            ? [{ axis: 1, n: 8 }, { axis: 0, n: 8 }]
            : [{ axis: 1 }, { axis: 1, n: length - 1 }, { axis: 0, n: length }, { n: length + 1 }];
          for (const options of choices) {
            await assertAsReference(
              tested,
              {},
              dtype,
              () => fft[name](input(), options),
              `${name} ${layout} ${length}`,
            );
          }
        }
      }
    }
  }
});

testEachBackend("several passes, along an inner axis, from real points and to them", async (tested) => {
  for (const n of tested.compilesSlowly ? [4096] : [5000, 4099]) {
    const options = { axis: 1, n };
    await assertAsReference(
      tested,
      {},
      "float32",
      () => fft.rfft(reals([2, 3000, 3], "float32"), options),
      "rfft",
    );
    await assertAsReference(
      tested,
      {},
      "float32",
      () => fft.irfft(complexes([2, 2000, 3], "float32"), options),
      "irfft",
    );
  }
});

testEachBackend("the spectrum of real points is exactly real at its start and its middle", async (tested) => {
  await tested.use();
  for (const n of tested.compilesSlowly ? [30, 34] : [6, 17, 30, 34, 1024, 2 * 3 ** 8, 2 ** 13]) {
    await scope(async () => {
      const spectrum = fft.rfft(reals([3, n], "float32")), ends = spectrum.take([0, n % 2 ? 0 : n / 2], 1);
      assert.deepEqual(await ends.imag().data(), new Float32Array(6), `${n}`);
    });
  }
});

testOn(CPU, "rows and columns that are moved in whole registers, to the end of a tile or not", async () => {
  const shapes = [[21, 8], [5, 256], [3, 1000], [2, 40, 4], [3, 12, 20], [1, 600], [3, 4200], [1, 4200, 4]];
  for (const dtype of DTYPES) {
    for (const shape of shapes) {
      for (const [name, make] of [["fft", reals], ["ifft", complexes], ["irfft", complexes]]) {
        const work = () => fft[name](make(shape, dtype), { axis: 1, n: shape[1] });
        await assertAsReference(CPU, {}, dtype, work, `${name} ${shape} ${dtype}`);
      }
    }
  }
});

testOn(CPU, "three passes, and the same bits at any number of threads", async () => {
  const results = [];
  for (const threads of [1, 2]) {
    await init("cpu", { threads });
    results.push(await scope(() => fft.fft2(complexes([300, 1031], "float32")).bytes()));
  }
  assert.ok(results[0].every((byte, i) => byte === results[1][i]));
  await scope(async () => {
    // The transform of a unit impulse at 1 is the roots of unity.
    const n = 5 * 2 ** 20, y = await valuesOf(fft.fft(reals([2], "float32").onesLike().with([0], 0), { n }));
    const points = Array.from({ length: 999 }, (_, i) => i * 104_729 % n), angle = -2 * Math.PI / n;
    const expected = points.flatMap((k) => [Math.cos(k * angle), Math.sin(k * angle)]);
    assertClose(points.flatMap((k) => [y[2 * k], y[2 * k + 1]]), expected, BOUNDS.float32);
  });
});

testOn(
  WEBGPU,
  "a batch past the binding limit goes in parts, and a transform past it is refused",
  async () => {
    const settings = { maxBindingBytes: 2048, maxWorkgroups: 2 };
    for (const shape of [[70, 4, 2], [3, 4, 150]]) {
      await assertAsReference(
        WEBGPU,
        settings,
        "float32",
        () => fft.fft(complexes(shape, "float32"), { axis: 1 }),
      );
    }
    await assertAsReference(
      WEBGPU,
      settings,
      "float32",
      () => fft.fft(complexes([300, 4], "float32").slice("::9")),
    );
    assert.throws(
      () => scope(() => fft.fft(reals([300], "float32"))),
      /^RangeError: Cannot run fft.fft: a transform of 300 points needs 2400 bytes .* binding limit of 2048/,
    );
  },
);

testOn(WEBGPU, "a table that is just within the binding limit is not bound past it", async () => {
  const settings = { maxBindingBytes: 2 ** 15 - 256 }, gpu = await WEBGPU.use(settings), lengths = [];
  const { launch } = gpu;
  gpu.launch = (
    own,
  ) => (lengths.push(...own.bindings.map(({ byteLength }) => byteLength)), launch.call(gpu, own));
  try {
    await assertAsReference(WEBGPU, settings, "float32", () => fft.fft(complexes([4000], "float32")));
  } finally {
    delete gpu.launch;
  }
  assert.equal(Math.max(...lengths), settings.maxBindingBytes);
});

testEachBackend("a compiled function keeps its tables when the cache drops them", async (tested) => {
  await tested.use();
  const { get } = TableCache.prototype, caches = new Set();
  TableCache.prototype.get = function (...args) {
    caches.add(this);
    return get.apply(this, args);
  };
  try {
    await scope(async () => {
      using compiled = compile(fft.fft);
      for (let seed = 0; seed < 3; seed++) {
        const z = complexes([3, 17], "float32", seed);
        assert.deepEqual(await compiled(z).data(), await fft.fft(z).data());
        assert.equal(caches.size, 1);
        for (const cache of caches) {
          for (let i = 0; i < 300; i++) {
            cache.get("float32", `filler ${seed} ${i}`, () => [new Float64Array(64).fill(9)]);
          }
          cache.finish();
          cache.finish();
        }
      }
    });
  } finally {
    TableCache.prototype.get = get;
  }
});

Deno.test("the cache of tables is bounded, but for those of the latest transform", () => {
  const held = new Set(), upload = () => [...held.add({})].at(-1);
  const cache = new TableCache({ upload, free: (table) => held.delete(table) });
  const use = (name, bytes) => cache.get("float64", name, () => [new Float64Array(bytes / 8)]);
  const first = use("first", 8);
  for (let i = 0; i < 1000; i++) {
    use(`small ${i}`, 8);
    assert.equal(use("first", 8), first);
    cache.finish();
  }
  assert.equal(held.size, 256);
  const huge = use("huge", 2 ** 26 + 8);
  cache.finish();
  assert.deepEqual([...held], [huge]);
  const next = use("next", 8);
  cache.finish();
  assert.ok(held.size === 1 && held.has(next));
});
