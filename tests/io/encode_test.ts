import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";
import { joinParts } from "../../io/bytes.ts";
import { writeZip } from "../../io/zip_writer.ts";
import {
  decodeNpy,
  decodeNpz,
  decodeSafetensors,
  decodeSafetensorsMetadata,
  encodeNpy,
  encodeNpz,
  encodeSafetensors,
  fuse,
  init,
  scope,
  tensor,
} from "../../mod.ts";
import { gpuTest } from "../support/gpu_test.ts";
import npyFiles from "./npy_files.json" with { type: "json" };
import { byName, describe, folderTest, refuses, samples } from "./support.ts";

const PYTHON = Deno.env.get("PYTHON") ?? "python3";
const METADATA = { format: "pt", ["__proto__"]: 'é "時"\n', "": "" };
const python = (...args) => spawnSync(PYTHON, ["-B", ...args], { encoding: "utf8" });
const pythonHas = (modules) => python("-c", `import ${modules}`).status === 0;

/** Files of every kind that we write, each with the tensors in it. */
async function writtenFiles(device) {
  const tensors = samples({ bfloat16: false, device }), all = samples({ bfloat16: true, device });
  const npys = await Promise.all(Object.values(tensors).map((t, i) => encodeNpy(t, { version: 1 + i % 3 })));
  const members = Object.keys(tensors).map((name, i) => ({
    name: Buffer.from(`${name}.npy`),
    contents: [npys[i]],
  }));
  return [
    ...Object.values(tensors).map((t, i) => ({ name: `${i}.npy`, file: npys[i], tensors: { "": t } })),
    { name: "stored.npz", file: await encodeNpz(tensors), tensors },
    { name: "deflated.npz", file: await encodeNpz(tensors, { compress: true }), tensors },
    { name: "zip64.npz", file: joinParts(await writeZip(members, false, 1000)), tensors },
    { name: "deflated64.npz", file: joinParts(await writeZip(members, true, 0)), tensors },
    { name: "empty.npz", file: await encodeNpz({}), tensors: {} },
    {
      name: "all.safetensors",
      file: await encodeSafetensors(all, { metadata: METADATA }),
      tensors: all,
      metadata: METADATA,
    },
    { name: "empty.safetensors", file: await encodeSafetensors({}), tensors: {}, metadata: null },
  ];
}

function checkRoundTrips(device) {
  return scope(async () => {
    const digest = createHash("sha256");
    for (const { name, file, tensors, metadata } of await writtenFiles(device)) {
      const found = name.endsWith(".npy")
        ? { "": decodeNpy(file, { device }) }
        : await (name.endsWith(".npz") ? decodeNpz : decodeSafetensors)(file, { device });
      assert.deepEqual(await describe(found), await describe(tensors), name);
      assert.deepEqual(Object.keys(found), Object.keys(tensors));
      assert.ok(Object.values(found).every((t) => t.device === device));
      if (!name.endsWith(".npy")) assert.equal(Object.getPrototypeOf(found), null);
      if (metadata) assert.deepEqual({ ...decodeSafetensorsMetadata(file) }, metadata);
      // Deflated bytes depend on the runtime's compressor.
      if (!name.startsWith("deflated")) digest.update(file);
    }
    // These are the bytes that Python read back. Change the digest only when the two tests of that pass.
    assert.equal(digest.digest("hex"), "dd8202f364291e04e314c3bec00ce2bd324df199ad277c37d8bc996c83d15983");
  });
}

async function checkReadBack(folder, pattern) {
  const files = (await writtenFiles("cpu")).filter(({ name }) => pattern.test(name));
  for (const { name, file } of files) await Deno.writeFile(`${folder}/${name}`, file);
  const script = fileURLToPath(new URL("read_back.py", import.meta.url));
  const { status, stdout, stderr } = python(script, ...files.map(({ name }) => `${folder}/${name}`));
  assert.equal(status, 0, stderr);
  const found = JSON.parse(stdout);
  for (const [i, { name, tensors, metadata }] of files.entries()) {
    assert.deepEqual(
      [byName(found[i].tensors), found[i].metadata],
      [await describe(tensors), metadata],
      name,
    );
  }
}

Deno.test("every dtype, layout and name survives each format", () => checkRoundTrips("cpu"));
gpuTest("GPU tensors give the same files", async () => {
  await init("webgpu");
  await init("cpu");
  await checkRoundTrips("webgpu");
});

folderTest(
  "NumPy reads back what we write",
  (folder) => checkReadBack(folder, /\.np[yz]$/),
  !pythonHas("numpy"),
);
folderTest(
  "the safetensors library reads back what we write",
  (folder) => checkReadBack(folder, /\.safetensors$/),
  !pythonHas("safetensors, ml_dtypes"),
);

Deno.test("encodeNpy writes the bytes that NumPy writes", async () => {
  const plain = npyFiles.filter(({ name, dtype }) => name.startsWith(dtype) && !name.includes("big-endian"));
  assert.equal(plain.length, 42);
  for (const { name, file: text } of plain) {
    const file = Buffer.from(text, "base64");
    using t = decodeNpy(file);
    assert.ok(file.equals(await encodeNpy(t, { version: file[6] })), name);
  }
});

Deno.test("a tensor may be disposed as soon as its encoder is called", async () => {
  const t = tensor([1, 2]),
    encodeAll = () => Promise.all([encodeNpy(t), encodeNpz({ t }), encodeSafetensors({ t })]);
  const expected = await encodeAll(), pending = encodeAll();
  t.dispose();
  assert.deepEqual(await pending, expected);
});

Deno.test("the encoders check their arguments", async () => {
  using t = tensor([1]), half = t.astype("bfloat16"), gone = tensor(1);
  gone.dispose();
  const cases = [
    [encodeNpy, [half], "TypeError", "NumPy has no bfloat16"],
    [encodeNpy, [{ t }], "TypeError", "expected a tensor"],
    [encodeNpy, [t, { version: 4 }], "RangeError", "version 4"],
    [encodeNpz, [{ t, half }], "TypeError", 'in "half", NumPy has no bfloat16'],
    [encodeNpz, [{ "a\0b": t }], "RangeError", "NUL"],
    [encodeNpz, [{ ["é".repeat(32_766)]: t }], "RangeError", "past the limit of 65535"],
    [encodeNpz, [{ t }, { compress: 1 }], "TypeError", "true or false"],
    [encodeSafetensors, [{ __metadata__: t }], "RangeError", "keeps the name"],
    [encodeSafetensors, [{ t }, { metadata: { step: 1 } }], "TypeError", "object of strings"],
    [encodeSafetensors, [{ t }, { metadata: { a: "\ud800" } }], "RangeError", "well-formed"],
    [encodeSafetensors, [{ t }, { metadata: { a: " ".repeat(2 ** 24) } }], "RangeError", "past the limit"],
    ...[encodeNpz, encodeSafetensors].flatMap((encode) => [
      [encode, [t], "TypeError", "plain object of tensors"],
      [encode, [new Map([["t", t]])], "TypeError", "plain object of tensors"],
      [encode, [{ t, gone }], "TypeError", 'disposed .*"gone" of the first argument'],
      [encode, [{ "\ud800": t }], "RangeError", "well-formed"],
      [encode, [{ ...Array(100_001).fill(t) }], "RangeError", "past the limit of 100000"],
      [encode, [{ t }, { level: 9 }], "TypeError", "unknown option"],
    ]),
  ];
  for (const [encode, args, name, cause] of cases) {
    await refuses(
      encode.name,
      () => encode(...args),
      name,
      cause,
    );
  }
  assert.throws(() => fuse((x) => (encodeNpy(x), x))(t), /Cannot run encodeNpy: /);
});
