import assert from "node:assert/strict";
import { compile, complex, fuse, memory, random, scope, stack, tensor, vmap } from "../../../mod.ts";
import { CPU, REFERENCE, WEBGPU } from "../../support/backends.ts";
import { onEachDevice, testOn } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { assertNear, assertPinned, CALLS, COMPLEX_DTYPES, LAYOUTS, prepare } from "./pinned.ts";

for (const tested of [REFERENCE, CPU]) {
  testOn(tested, "every op gives NumPy's values, in every layout, and leaves nothing behind", async () => {
    await tested.use();
    const before = memory().live;
    for (const [i, call] of CALLS.entries()) {
      for (const [k, layout] of LAYOUTS.entries()) {
        await scope(async () => {
          const dtype = COMPLEX_DTYPES[(i + k + SEED) % 2], [run, inputs] = prepare(call, dtype);
          await assertPinned(await run(...inputs.map(layout)), call, dtype);
        });
      }
    }
    assert.equal(memory().live, before);
  });
}

/** Each call costs a GPU a few shaders, so it takes a share of them. */
const GPU_SHARE = Math.ceil(12 / RUNS);

for (const portable of [false, true]) {
  testOn(WEBGPU, `ops give NumPy's values${portable ? ", portable" : ""}`, async () => {
    await WEBGPU.use({ portable });
    for (const [i, call] of CALLS.entries()) {
      if ((i + SEED + 5 * Number(portable)) % GPU_SHARE !== 0) continue;
      await scope(async () => {
        const turn = Math.floor(i / GPU_SHARE), dtype = COMPLEX_DTYPES[Number(turn % 3 === 2)];
        const [run, inputs] = prepare(call, dtype);
        await assertPinned(await run(...inputs.map(LAYOUTS[turn % 4])), call, dtype);
      });
    }
  });
}

const WAITS = /^(unique|nonzero|maskedSelect)/;

testOn(CPU, "every op gives them under fuse, compile and vmap too", async () => {
  await CPU.use();
  for (const [i, call] of CALLS.entries()) {
    await scope(async () => {
      const dtype = COMPLEX_DTYPES[(i + SEED) % 2], [run, inputs] = prepare(call, dtype);
      if (inputs.length === 0 || WAITS.test(call[0])) return;
      // The operands are made within the graph, so that the op fuses with what is before it.
      const afterCopies = (...own) => run(...own.map((t) => t.astype(t.dtype, { copy: true })));
      await assertPinned(fuse(afterCopies)(...inputs), call, dtype);
      using compiled = compile(run);
      for (let again = 0; again < 2; again++) await assertPinned(compiled(...inputs), call, dtype);
      const batches = vmap(run)(...inputs.map((t) => stack([t.flip(), t])));
      await assertPinned(batches.map((t) => t.slice(1)), call, dtype);
    });
  }
});

testOn(CPU, "a formula's kept plan serves only its own scalars", async () => {
  await CPU.use();
  await scope(async () => {
    const z = tensor([{ re: 1, im: 0 }]);
    for (const im of [2, 2, 2, 3, 0, 0, 0, -0]) {
      assert.deepEqual(await z.mul(-0).add({ re: 1, im }).toArray(), [{ re: 1, im }]);
    }
  });
});

testOn(CPU, "long products and convolutions agree with those of the parts", async () => {
  await CPU.use();
  await scope(async () => {
    const draw = (seed: number, size: number) => random.normal([size], { seed, dtype: "float64" });
    const angles = draw(1, 1001),
      turns = complex(0, angles).exp(),
      expected = complex(0, angles.cumsum()).exp();
    assertNear(await turns.cumprod().data(), await expected.data(), 1e-12, "cumprod");
    assertNear(await turns.prod().data(), await expected.slice(-1).data(), 1e-12, "prod");
    const taps = complex(draw(2, 600), draw(3, 600)), direct = turns.slidingWindow(600).matmul(taps.conj());
    const long = turns.pad([0, 400]).correlate(taps).slice({ stop: direct.size });
    assertNear(await long.data(), await direct.data(), 1e-13, "correlate");
  });
});

onEachDevice("a 0-d CPU tensor joins any device", async (device) => {
  const host = device === "reference" ? device : "cpu";
  const unit = tensor({ re: 0, im: 1 }, { device: host }), z = tensor([{ re: 1, im: 2 }]);
  assert.deepEqual(await z.mul(unit).toArray(), [{ re: -2, im: 1 }]);
  assert.deepEqual(await fuse(() => z.mul(unit.neg()))().toArray(), [{ re: 2, im: -1 }]);
  assert.deepEqual(await (await z.broadcastTo([2]).to("cpu")).data(), Float32Array.of(1, 2, 1, 2));
});

onEachDevice("a complex scalar fills a window whose start is a tensor", async () => {
  const [a, b, value] = [{ re: 1, im: 2 }, { re: 3, im: 4 }, { re: 7, im: 8 }];
  const z = tensor([a, b]), starts = tensor([1, 0], { dtype: "int32" });
  const fill = (t, start) => t.with({ start, length: 1 }, value);
  using compiled = compile(fill);
  for (const run of [fill, fuse(fill), compiled]) {
    assert.deepEqual(await run(z, starts.slice(0)).toArray(), [a, value]);
  }
  assert.deepEqual(await vmap((start) => fill(z, start))(starts).toArray(), [[a, value], [value, b]]);
  assert.throws(() => fill(z.real(), starts.slice(0)), /a complex number does not fit float32/);
});

onEachDevice("an empty bin of complex weights is +0 in both parts", async () => {
  const weights = tensor([{ re: 1, im: 2 }, { re: 3, im: 4 }]);
  const wanted = [{ re: 4, im: 6 }, { re: 0, im: 0 }];
  assert.deepEqual(await tensor([0n, 0n]).bincount({ length: 2, weights }).toArray(), wanted);
  assert.deepEqual(await tensor([0, 0]).histogram({ bins: [0, 1, 2], weights }).counts.toArray(), wanted);
});
