import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as zlib from "node:zlib";
import * as fc from "fast-check";
import { joinParts } from "../../io/bytes.ts";
import { crc32 } from "../../io/crc32.ts";
import { writeZip } from "../../io/zip_writer.ts";
import { decodeNpz, encodeNpz, scope, tensor } from "../../mod.ts";
import { npyFile, npyHeader } from "./npy_file.ts";
import { byName, damagedFiles, decodesOrRefuses, describe, FUZZ, madeByPython, refuses } from "./support.ts";

const files = madeByPython("npz");
const GOOD = npyFile(npyHeader("<i2", "(2,)"), Int16Array.of(1, 2));
const refusesFile = (file, cause, name = "RangeError") =>
  refuses("decodeNpz", () => decodeNpz(file), name, cause);

/** An archive of a good member and then `contents`, and where the second's directory entry lies. */
async function archive(contents, { compress = false, name = "b.npy", zip64From } = {}) {
  const members = [{ name: Buffer.from("a.npy"), contents: [GOOD] }, {
    name: Buffer.from(name),
    contents: [contents],
  }];
  const file = Buffer.from(joinParts(await writeZip(members, compress, zip64From)));
  return { file, entry: file.lastIndexOf("PK\x01\x02") };
}

Deno.test("decodeNpz reads what NumPy wrote, from shared and unaligned memory too", async () => {
  for (const { name, file, tensors } of files) {
    const placed = new Uint8Array(new SharedArrayBuffer(file.length + 1), 1);
    placed.set(file);
    for (const bytes of [file, placed]) {
      assert.deepEqual(await decodesOrRefuses(decodeNpz, bytes), byName(tensors), name);
    }
  }
});

Deno.test("crc32 is zlib's, however the bytes are split", () => {
  const same = (parts) => crc32(parts) === zlib.crc32(Buffer.concat(parts));
  assert.ok(same([Uint8Array.from({ length: 2 ** 21 + 5 }, (_, i) => i % 251)]));
  return fc.assert(
    fc.property(fc.array(fc.uint8Array({ maxLength: 40, size: "max" }), { minLength: 1 }), same),
    FUZZ,
  );
});

Deno.test("an array of many stream pieces survives deflate", () =>
  scope(async () => {
    const record = { x: tensor(Int32Array.from({ length: 600_000 }, (_, i) => i * i % 1001)) };
    const file = await encodeNpz(record, { compress: true });
    assert.ok(file.length < 1e6);
    assert.deepEqual(await describe(await decodeNpz(file)), await describe(record));
  }));

Deno.test("more entries than 16 bits count go into a zip64 end record", () =>
  scope(async () => {
    const one = tensor(1), names = Array.from({ length: 65_537 }, (_, i) => `t${i}`);
    const file = await encodeNpz(Object.fromEntries(names.map((name) => [name, one])));
    assert.deepEqual(Object.keys(await decodeNpz(file)), names);
  }));

Deno.test("decodeNpz refuses every truncation", async () => {
  for (const { file } of files.slice(1)) {
    for (let length = 0; length < file.length; length++) {
      await refusesFile(file.subarray(0, length), "(not an .npz|cut short)");
    }
  }
});

Deno.test("decodeNpz refuses a directory entry that lies", async () => {
  const [FLAGS, METHOD, CRC, PACKED, SIZE, OFFSET] = [8, 10, 16, 20, 24, 42];
  const cases = [
    [false, FLAGS, 1, "encrypted"],
    [false, METHOD, 12, "zip method 12"],
    [false, CRC, 0, 'in "b", .*CRC-32'],
    [true, CRC, 0, "CRC-32"],
    [false, PACKED, 2 ** 31, "past the data"],
    [false, SIZE, GOOD.length + 1, "cannot give"],
    [true, SIZE, 2 ** 31, "cannot give"],
    [true, SIZE, GOOD.length - 1, "inflates past"],
    [true, SIZE, GOOD.length + 1, "not its declared"],
    [true, PACKED, 20, "is damaged"],
    [false, SIZE, 2 ** 32 - 1, "lacks its zip64"],
    [false, OFFSET, 1, "no local header"],
    [false, OFFSET, 0, "another name"],
  ];
  for (const [compress, field, value, cause] of cases) {
    const { file, entry } = await archive(GOOD, { compress });
    file.writeUInt32LE(value, entry + field);
    await refusesFile(file, cause);
  }
  const badBlock = (await archive(GOOD, { compress: true })).file;
  badBlock[badBlock.indexOf("b.npy") + 5] = 7;
  await refusesFile(badBlock, "compressed data is damaged");
  const emptied = (await archive(GOOD)).file;
  await refusesFile(emptied.fill(0, emptied.length - 14, emptied.length - 6), "does not end at");
  const twins = await archive(GOOD, { name: "a.npy" });
  await refusesFile(twins.file, '"a" twice');
  twins.file.writeUInt32LE(0, twins.entry + OFFSET);
  await refusesFile(twins.file, "overlaps");
  for (
    const [count, cause] of [[2n ** 60n, "past the limit of 100000"], [1n, "not 1 entries"], [
      3n,
      "not 3 entries",
    ]]
  ) {
    const { file } = await archive(GOOD, { zip64From: 0 });
    file.writeBigUInt64LE(count, file.lastIndexOf("PK\x06\x06") + 32);
    await refusesFile(file, cause);
  }
});

Deno.test("decodeNpz names the member that is no tensor, and frees those before it", async () => {
  await refusesFile((await archive(Buffer.from("notes"))).file, 'in "b", this is not an .npy');
  await refusesFile((await archive(npyFile(npyHeader("|O", "(0,)")))).file, 'in "b", .*pickled', "TypeError");
  await refusesFile((await archive(GOOD, { name: [0xff] })).file, "not valid UTF-8");
});

Deno.test("a name without the UTF-8 flag is UTF-8 if it can be, else its Unicode field or code page 437", () =>
  scope(async () => {
    async function nameOf(bytes, extra = Buffer.of()) {
      const { file, entry } = await archive(GOOD, { name: bytes }), end = file.length - 22;
      file.writeUInt16LE(0, entry + 8);
      file.writeUInt16LE(extra.length, entry + 30);
      file.writeUInt32LE(file.readUInt32LE(end + 12) + extra.length, end + 12);
      return Object.keys(
        await decodeNpz(Buffer.concat([file.subarray(0, end), extra, file.subarray(end)])),
      )[1];
    }
    const old = Buffer.from("gr\x94\xe1e\x80\xb0\xff.npy", "latin1");
    assert.equal(await nameOf(old), "größeÇ░\xa0");
    assert.equal(await nameOf(Buffer.from("größe.npy")), "größe");
    const unicode = Buffer.from("up\x0c\0\x01CRC_時.npy");
    assert.equal(await nameOf(old, unicode), "größeÇ░\xa0");
    unicode.writeUInt32LE(zlib.crc32(old), 5);
    assert.equal(await nameOf(old, unicode), "時");
  }));

Deno.test("decodeNpz refuses a bad header before it inflates the rest", async () => {
  const contents = npyFile(npyHeader("<f8", "(2000000000,)"), new Uint8Array(2 ** 25));
  const { file, entry } = await archive(contents, { compress: true });
  // Inflating to the end would find this first.
  file.writeUInt32LE(contents.length - 1, entry + 24);
  await refusesFile(file, "takes 16000000000 bytes");
});

Deno.test("a damaged archive gives the right tensors or an error", async () => {
  const damaged = damagedFiles(files, fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 8, 255)));
  const property = fc.asyncProperty(damaged, async ([{ tensors }, file]) => {
    const found = await decodesOrRefuses(decodeNpz, file);
    if (found) assert.deepEqual(found, byName(tensors));
  });
  await fc.assert(property, FUZZ);
});
