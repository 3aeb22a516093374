// Long float vectors are convolved through their spectra. Integers are not, so they give the exact results.
import assert from "node:assert/strict";
import { complex, grad, ones, scope, stack, vmap } from "../../../mod.ts";
import { CPU } from "../../support/backends.ts";
import { testEachBackend, testOn } from "../../support/each_backend.ts";
import { assertClose, reals, valuesOf } from "../fft/definition.ts";

const exactly = (op, a, b, options) => a.astype("int64")[op](b.astype("int64"), options).astype("float64");

testOn(CPU, "every mode, in one block and in many", async () => {
  await CPU.use();
  for (const [n, m] of [[513, 513], [600, 1449], [1024, 1025], [3497, 600], [3498, 600], [12_000, 1024]]) {
    for (const [dtype, bound] of [["float32", 5e-7], ["float64", 1e-15]]) {
      await scope(async () => {
        const a = reals([n], dtype, 1), b = reals([m], dtype, 2);
        for (const [op, mode] of [["convolve", "full"], ["correlate", "same"], ["convolve", "valid"]]) {
          const result = a[op](b, { mode }), expected = await valuesOf(exactly(op, a, b, { mode }));
          assert.equal(result.dtype, dtype);
          assertClose(await valuesOf(result), expected, bound, `${op} ${mode} of ${n} and ${m}`);
        }
      });
    }
  }
});

testEachBackend("what is not finite gives NaN where it takes part, and nowhere else", async (tested) => {
  await tested.use();
  await scope(async () => {
    const signal = ones(5000).with([100], NaN).with([3000], -Infinity), taps = ones(600);
    const terms = (k) => Math.min(k + 1, 600, 5599 - k);
    const check = async (result, isSpoiled) =>
      (await valuesOf(result)).forEach((value, k) => {
        assert.ok(isSpoiled(k) ? Number.isNaN(value) : Math.abs(value - terms(k)) < 1e-3, `${value} at ${k}`);
      });
    await check(signal.convolve(taps), (k) => k >= 100 && k < 700 || k >= 3000 && k < 3600);
    await check(ones(5000).convolve(taps.with([7], Infinity)), (k) => k >= 7 && k < 5007);
  });
});

testOn(CPU, "16-bit floats are rounded once, and a huge value disturbs only its neighbourhood", async () => {
  await CPU.use();
  await scope(async () => {
    const halves = ones(2000, { dtype: "float16" }),
      result = halves.convolve(halves.slice(":700"), { mode: "valid" });
    assert.deepEqual(await result.data(), new Float16Array(1301).fill(700));
    const far = ones(20_000).with([0], 1e20).convolve(ones(600), { mode: "valid" }).slice("4800:");
    assertClose(await valuesOf(far), Array(far.size).fill(600), 5e-7);
  });
});

testEachBackend("only a result that is out of range overflows or vanishes", async (tested) => {
  await tested.use();
  for (
    const [x, y] of [[1e36, 1e-10], [1e-10, 1e36], [1e37, 1e-37], [1e-20, 1e-19], [1e18, 1e17], [1e25, -1e25]]
  ) {
    await scope(async () => {
      const result = ones(5000).mul(x).convolve(ones(600).mul(y), { mode: "valid" });
      const values = await valuesOf(result), expected = 600 * Math.fround(x) * Math.fround(y);
      if (Number.isFinite(Math.fround(expected))) {
        assertClose(values, Array(4401).fill(expected), 5e-7, `${x}`);
      } else assert.deepEqual(values, new Float32Array(4401).fill(expected));
    });
  }
});

testOn(CPU, "complex vectors", async () => {
  await CPU.use();
  await scope(async () => {
    const [a, b, c, d] = [5000, 5000, 600, 600].map((n, seed) => reals([n], "float64", seed));
    const sums = (x, y) => exactly("correlate", x, y);
    const expected = complex(sums(a, c).add(sums(b, d)), sums(b, c).sub(sums(a, d)));
    assertClose(await valuesOf(complex(a, b).correlate(complex(c, d))), await valuesOf(expected), 1e-15);
  });
});

testOn(CPU, "gradients and batches", async () => {
  await CPU.use();
  await scope(async () => {
    const [a, b, weights] = [[2, 5000], [600], [5599]].map((shape, seed) => reals(shape, "float64", seed));
    const rows = a.unstack(), expected = stack(rows.map((row) => exactly("convolve", row, b)));
    assertClose(await valuesOf(vmap((row) => row.convolve(b))(a)), await valuesOf(expected), 1e-15);
    const slopes = grad((x, y) => x.convolve(y).mul(weights).sum(), { argnums: [0, 1] })(rows[0], b);
    for (const [i, other] of [b, rows[0]].entries()) {
      assertClose(await valuesOf(slopes[i]), await valuesOf(exactly("correlate", weights, other)), 1e-15);
    }
  });
});

testOn(CPU, "a million taps take no quadratic time", async () => {
  await CPU.use();
  using result = scope(() =>
    ones(2 ** 20).convolve(ones(2 ** 20)).slice({ start: 2 ** 19 - 1, step: 2 ** 19 })
  );
  assertClose(await valuesOf(result), [2 ** 19, 2 ** 20, 2 ** 19], 5e-7);
});
