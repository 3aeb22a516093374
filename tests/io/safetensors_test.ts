import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { decodeSafetensors, decodeSafetensorsMetadata } from "../../mod.ts";
import { field as entry, safetensorsFile as fileOf } from "./made_up_files.ts";
import { byName, damagedFiles, decodesOrRefuses, FUZZ, madeByPython, refuses } from "./support.ts";

const files = madeByPython("safetensors");
const refusesFile = (file, cause, name = "RangeError") =>
  refuses("decodeSafetensors", () => decodeSafetensors(file), name, cause);

Deno.test("decodeSafetensors reads what the safetensors library wrote", async () => {
  for (const { file, tensors, metadata } of files) {
    assert.deepEqual(await decodesOrRefuses(decodeSafetensors, file), byName(tensors));
    const header = file.subarray(0, 8 + file.readUInt32LE());
    assert.deepEqual(Object.entries(decodeSafetensorsMetadata(header)), Object.entries(metadata));
  }
});

Deno.test("a header may start with JSON's white space", async () => {
  for (const space of [" ", "\n", "\t\r "]) {
    const file = fileOf(space + JSON.stringify({ a: entry("U8", [1], 0, 1) }), 1);
    assert.deepEqual(await decodesOrRefuses(decodeSafetensors, file), [["a", "uint8", [1], "AA=="]]);
  }
  for (const text of [" []", " null", " 1"]) await refusesFile(fileOf(text), "not a JSON object");
});

Deno.test("decodeSafetensors refuses every truncation", async () => {
  for (const { file } of files) {
    for (let length = 0; length < file.length; length++) {
      await refusesFile(file.subarray(0, length), "(ends inside|cut short)");
    }
  }
});

Deno.test("decodeSafetensors refuses an impossible header", async () => {
  const a = entry("U8", [2], 0, 2);
  const cases = [
    ["[]", 0, "not a .safetensors"],
    ["{", 0, "not valid JSON"],
    ['{"\xff":1}', 0, "UTF-8"],
    ["{}".padEnd(2 ** 24 + 1), 0, "past the limit of 16777216"],
    [{ ...Array(100_001).fill(0) }, 0, "past the limit of 100000"],
    [{ __metadata__: { step: 1 } }, 0, "metadata"],
    [{ a, b: null }, 2, 'in "b", .*null'],
    [{ a: entry("constructor", [], 0, 1) }, 1, "not a safetensors dtype"],
    ...[[-1], [1.5], ["1"], 1].map((shape) => [{ a: entry("U8", shape, 0, 1) }, 1, "not a list of lengths"]),
    [{ a: entry("U8", [65536, 65536], 0, 2 ** 32) }, 0, "past the limit"],
    [{ a: entry("F64", [2e9], 0, 16e9) }, 0, "take 16000000000 bytes, and it has 0"],
    [{ a: entry("U8", [2], 2, 0) }, 2, "takes 2 bytes"],
    [{ a: entry("U8", [2], 0) }, 2, "not a start and an end"],
    [{ a, b: a }, 2, "overlaps"],
    [{ a, b: entry("U8", [1], 3, 4) }, 4, "gap"],
    [{ a }, 3, "too long"],
  ];
  for (const [header, length, cause] of cases) await refusesFile(fileOf(header, length), cause);
  for (const tag of ["C128", "F8_E4M3", "F4"]) {
    const file = fileOf({ __metadata__: { by: "x" }, a: entry(tag, [0], 0, 0) });
    await refusesFile(file, tag, "TypeError");
    assert.equal(decodeSafetensorsMetadata(file).by, "x");
  }
});

Deno.test("decodeSafetensors survives damaged files and any JSON", async () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('0123456789[],-" ')));
  const damaged = damagedFiles(files, byte).map(([, file]) => file);
  const mostly = (arbitrary) => fc.oneof({ arbitrary, weight: 8 }, { arbitrary: fc.jsonValue(), weight: 1 });
  const count = mostly(fc.nat(2));
  const field = fc.record({
    dtype: mostly(fc.constantFrom("BOOL", "U8", "BF16", "C64")),
    shape: mostly(fc.array(count, { maxLength: 2 })),
    data_offsets: mostly(fc.tuple(count, count)),
  });
  const header = fc.dictionary(fc.constantFrom("a", "__proto__", "__metadata__"), mostly(field), {
    maxKeys: 2,
  });
  const madeUp = fc.tuple(header, fc.nat(2)).map((parts) => fileOf(...parts));
  for (const inputs of [damaged, madeUp]) {
    const property = fc.asyncProperty(inputs, async (file) => {
      const found = await decodesOrRefuses(decodeSafetensors, file) ?? [];
      assert.ok(found.reduce((sum, row) => sum + atob(row[3]).length, 0) < file.length);
    });
    await fc.assert(property, FUZZ);
  }
});
