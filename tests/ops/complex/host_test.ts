// Complex numbers on their way in and out: values, dtypes, printing and files.
import assert from "node:assert/strict";
import { DTYPE_NAMES } from "../../../dispatch/dtype.ts";
import * as tenon from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";

const { canCast, complex, finfo, fromBytes, isDtype, ones, random, resultType, tensor } = tenon;
const c = { re: 1, im: -2 };

Deno.test("values go in and out as { re, im }, and data() gives the parts in turn", async () => {
  await tenon.init("cpu");
  const z = tensor([[c, 3], [true, { re: -0, im: 0.1 }]], { dtype: "complex128" });
  assert.deepEqual(await z.transpose().toArray(), [[c, { re: 1, im: 0 }], [{ re: 3, im: 0 }, {
    re: -0,
    im: 0.1,
  }]]);
  assert.deepEqual(await z.slice(":", 0).data(), Float64Array.of(1, -2, 1, 0));
  assert.deepEqual(await fromBytes(Float32Array.of(1, -2), { dtype: "complex64" }).item(), c);
  assert.deepEqual(
    await random.permutation(z.flatten(), { seed: 1 }).real().data(),
    await random.permutation(z.real().flatten(), { seed: 1 }).data(),
  );
  assert.throws(() => tensor([c], { dtype: "int32" }), /a complex number does not fit int32/);
  assert.throws(() => tensor([{ re: 1 }]), /Cannot run tensor: expected a number/);
  assert.throws(() => tenon.arange(c), /not \{ re: 1, im: -2 \}/);
});

Deno.test("a complex dtype meets a real one as its parts would", () => {
  for (const dtype of DTYPE_NAMES) {
    const single = dtype === "float64" ? "complex128" : "complex64",
      wide = /64$/.test(dtype) ? "complex128" : "complex64";
    assert.deepEqual([resultType(dtype, "complex64"), resultType("complex128", dtype)], [
      single,
      "complex128",
    ]);
    assert.equal(ones(1, { dtype }).mul(tensor(c)).dtype, single);
    assert.deepEqual([
      resultType(dtype, c),
      ones(1, { dtype }).mul(c).dtype,
      complex(ones(1, { dtype }), 1).dtype,
    ], [wide, wide, wide]);
    assert.deepEqual([canCast(dtype, "complex64"), canCast("complex64", dtype)], [
      dtype !== "float64",
      false,
    ]);
  }
  assert.deepEqual(finfo("complex128"), finfo("float64"));
  const kinds = ["complex floating", "numeric", "complex64", "real floating", "integral"];
  assert.deepEqual(kinds.map((kind) => isDtype("complex64", kind)), [true, true, true, false, false]);
});

Deno.test("they print as in NumPy", async () => {
  const values = (t) => Deno.inspect(t).match(/^Tensor\((.*),\s+dtype/s)[1];
  assert.equal(values(tensor(c)), "1.-2.j");
  assert.equal(values(tensor([c, { re: -1.5, im: 11.75 }])), "[ 1.  -2.j  , -1.5+11.75j]");
  assert.equal(values(tensor([{ re: NaN, im: -0 }, { re: 2, im: Infinity }])), "[nan -0.j,  2.+infj]");
  const long = tenon.arange(2000).mul(c);
  assert.match(
    values(long),
    /^\[0\.000e\+00-0\.000e\+00j, .* \.\.\., 1\.997e\+03-3\.994e\+03j, .*-3\.998e\+03j\]$/s,
  );
  const shown = await tensor([[c, 0]])[Symbol.for("Jupyter.display")]();
  assert.match(shown["text/html"], /<td>1\.-2\.j<\/td><td>0\.\+0\.j<\/td>/);
});

onEachDevice("files hold them", async () => {
  const z = tensor([[c, 3], [4, { re: NaN, im: -0 }]]).transpose(), wide = z.astype("complex128");
  const assertSame = async (actual, expected) =>
    assert.deepEqual([actual.dtype, await actual.toArray()], [expected.dtype, await expected.toArray()]);
  await assertSame(tenon.decodeNpy(await tenon.encodeNpy(wide)), wide);
  await assertSame((await tenon.decodeNpz(await tenon.encodeNpz({ z }))).z, z);
  const bytes = await tenon.encodeSafetensors({ z });
  assert.match(new TextDecoder().decode(bytes), /"dtype":"C64","shape":\[2,2\],"data_offsets":\[0,32\]/);
  await assertSame(tenon.decodeSafetensors(bytes).z, z);
  const path = await Deno.makeTempFile({ suffix: ".npz" });
  try {
    await tenon.save(path, { state: [wide] });
    assert.equal((await tenon.inspectFile(path))["state.0"].dtype, "complex128");
    await assertSame((await tenon.load(path, { like: { state: [wide] } })).state[0], wide);
  } finally {
    await Deno.remove(path);
  }
});
