// Gradients, batches and fusion.
import assert from "node:assert/strict";
import { complex, fft, fuse, grad, jvp, scope, stack, vmap } from "../../../mod.ts";
import { toPairs } from "../../../ops/complex/pairs.ts";
import { CPU } from "../../support/backends.ts";
import { testEachBackend, testOn } from "../../support/each_backend.ts";
import { assertClose, reals, valuesOf } from "./definition.ts";

const CALLS = [
  ...["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"].flatMap((name) =>
    [{}, { n: 3, norm: "ortho" }, { n: 10, axis: 0 }, { n: 17 }].map((options) => [name, options])
  ),
  ...["fftn", "rfftn", "irfftn"].map((name) => [name, { s: [5, 2], axes: [1, 0] }]),
  ["fftshift", {}],
];

/** The op as a linear map of real tensors, whose first axis holds two parts. */
function realMap(name, options) {
  return (x) => {
    const y = fft[name](/^rfft|^ihfft/.test(name) ? x.slice(0) : complex(x.slice(0), x.slice(1)), options);
    return y.dtype.startsWith("complex") ? toPairs(y) : y;
  };
}

testOn(CPU, "a transform's pullback is its transpose, and its tangent is itself", async () => {
  await CPU.use();
  for (const [name, options] of CALLS) {
    await scope(async () => {
      const map = realMap(name, options), [x, v] = [1, 2].map((seed) => reals([2, 3, 4], "float64", seed));
      const weights = reals(map(x).shape, "float64", 3), loss = (t) => map(t).mul(weights).sum();
      const units = Array.from(
        { length: x.size },
        (_, i) => x.flatten().zerosLike().with([i], 1).reshape(x.shape),
      );
      assertClose(await valuesOf(grad(loss)(x)), await valuesOf(stack(units.map(loss))), 1e-13, name);
      assertClose(await valuesOf(jvp(map, [x], [v])[1]), await valuesOf(map(v)), 1e-14, name);
    });
  }
});

testOn(CPU, "vmap gives what a loop gives, and fuse the same bits as op by op", async () => {
  await CPU.use();
  for (const [name, options] of CALLS) {
    await scope(async () => {
      const map = realMap(name, options), batch = reals([2, 5, 3, 4], "float32"), entries = batch.unstack(1);
      assertClose(
        await valuesOf(vmap(map, { inAxes: 1 })(batch)),
        await valuesOf(stack(entries.map(map))),
        3e-7,
        name,
      );
      const chain = (x) => map(x.mul(3)).add(1);
      assert.deepEqual(await fuse(chain)(entries[0]).data(), await chain(entries[0]).data(), name);
    });
  }
});

testEachBackend("the gradient of a spectrum's power is twice the signal", async (tested) => {
  await tested.use();
  await scope(async () => {
    const x = reals([3, 4], "float32"), power = (t) => fft.fft(t, { norm: "ortho" }).abs().square().sum();
    assertClose(await valuesOf(grad(power)(x)), await valuesOf(x.mul(2)), 1e-6);
  });
});
