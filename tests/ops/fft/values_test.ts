import assert from "node:assert/strict";
import { complex, fft, init, memory, ones, scope, tensor, zeros } from "../../../mod.ts";
import { fromPairs } from "../../../ops/complex/pairs.ts";
import { CPU, REFERENCE } from "../../support/backends.ts";
import { testOn } from "../../support/each_backend.ts";
import { assertClose } from "./definition.ts";
import PINNED from "./numpy_values.json" with { type: "json" };

for (const tested of [REFERENCE, CPU]) {
  testOn(tested, "every op gives NumPy's values, under every option", async () => {
    await tested.use();
    assert.deepEqual(new Set(PINNED.cases.map(([, name]) => name)), new Set(Object.keys(fft)));
    for (const [dtype, wide, bound] of [["float32", "complex64", 3e-7], ["float64", "complex128", 1e-12]]) {
      for (const [kind, name, options, shape, values] of PINNED.cases) {
        await scope(async () => {
          const z = fromPairs(tensor(PINNED.parts, { dtype })), what = `${name} ${JSON.stringify(options)}`;
          const result = typeof kind === "number"
            ? fft[name](kind, { ...options, dtype })
            : fft[name](kind === "real" ? z.real() : z, options);
          assert.equal(result.dtype, /^irfft|^hfft|freq$/.test(name) ? dtype : wide, what);
          assert.deepEqual(result.shape, shape, what);
          assertClose(await result.data(), values.split(" ").map(Number), bound, what);
        });
      }
    }
  });

  testOn(tested, "half a spectrum's ends count as real, whatever their imaginary parts", async () => {
    await tested.use();
    for (const n of [8, 34, 1200]) {
      await scope(async () => {
        const re = ones(n / 2 + 1), im = re.with([0], NaN).with([-1], Infinity);
        assert.deepEqual(await fft.irfft(complex(re, im)).data(), await fft.irfft(complex(re, 1)).data());
      });
    }
  });

  testOn(tested, "a NaN spoils its own row, and no other", async () => {
    await tested.use();
    for (const n of [8, 17, 6000]) {
      using spoiled = scope(() => fft.fft(ones([5, n]).with([2, 1], NaN)).isNaN());
      assert.deepEqual(await scope(() => spoiled.sum(1).toArray()), [0n, 0n, BigInt(n), 0n, 0n]);
    }
  });
}

Deno.test("other dtypes are transformed in their float dtype, and 16-bit floats in float32", async () => {
  await init("cpu");
  const dtypes = { bool: "complex64", int32: "complex64", float16: "complex64", uint64: "complex128" };
  for (const [dtype, expected] of Object.entries(dtypes)) {
    using result = scope(() => fft.rfft(ones(2, { dtype })));
    assert.equal(result.dtype, expected);
    assert.deepEqual(await result.toArray(), [{ re: 2, im: 0 }, { re: 0, im: 0 }]);
  }
});

Deno.test("empty tensors, and no axes", async () => {
  await init("cpu");
  await scope(async () => {
    assert.deepEqual(fft.rfft(zeros([0, 6])).shape, [0, 4]);
    assert.deepEqual(await fft.irfft(zeros([2, 0]), { n: 2 }).toArray(), [[0, 0], [0, 0]]);
    assert.deepEqual(await fft.fftn(tensor(3)).item(), { re: 3, im: 0 });
    assert.deepEqual(fft.fftn(ones([2, 3, 4]), { s: [-1, 5] }).shape, [2, 3, 5]);
    assert.deepEqual(fft.fftshift(zeros([0, 3])).shape, [0, 3]);
    assert.equal(await fft.ifftshift(tensor(3)).item(), 3);
  });
});

Deno.test("bad arguments are refused by name, and leave nothing behind", async () => {
  await init("cpu");
  using x = ones([2, 3]), z = complex(x, 1), empty = zeros([2, 0]), lone = ones(1), scalar = tensor(1);
  const before = memory().live;
  for (
    const [name, args, kind, message] of [
      ["fft", [[1, 2]], TypeError, /tensor/],
      ["fft", [x, { n: 0 }], RangeError, /from 1 to 2147483647 points, and axis 1 would have 0/],
      ["fft", [x, { n: 2.5 }], RangeError, /n must be a whole number/],
      ["fft", [x, { n: 2 ** 31 - 1 }], RangeError, /past the limit/],
      ["fft", [x, { axis: 2 }], RangeError, /axis 2 is out of range/],
      ["fft", [x, { norm: "none" }], TypeError, /norm must be one of/],
      ["fft", [x, { s: [2] }], TypeError, /unknown option "s"/],
      ["fft", [scalar], RangeError, /out of range for 0 axes/],
      ["ifft", [empty], RangeError, /would have 0/],
      ["irfft", [lone], RangeError, /would have 0/],
      ["rfft", [z], TypeError, /real values, not complex64/],
      ["ihfft", [z], TypeError, /real values/],
      ["fftn", [x, { axes: [0, -2] }], RangeError, /twice/],
      ["fftn", [x, { s: [2], axes: [0, 1] }], RangeError, /does not pair up/],
      ["rfftn", [x, { axes: [] }], RangeError, /at least one axis/],
      ["fft2", [lone], RangeError, /axis -2 is out of range/],
      ["fftfreq", [0], RangeError, /at least 1/],
      ["fftfreq", [4, { d: 0 }], RangeError, /not zero/],
      ["rfftfreq", [4, { dtype: "int32" }], TypeError, /real float dtype/],
      ["fftshift", [x, { axes: 2 }], RangeError, /out of range/],
    ]
  ) {
    assert.throws(() => fft[name](...args), (error) => {
      assert.ok(error instanceof kind && error.message.startsWith(`Cannot run fft.${name}: `), `${error}`);
      assert.match(error.message, message);
      return true;
    });
  }
  assert.ok(memory().live <= before);
});
