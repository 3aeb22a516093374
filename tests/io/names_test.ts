import assert from "node:assert/strict";
import * as fs from "node:fs";
import { decodeNpy, decodeNpz, decodeSafetensors, inspectFile, load, save, tensor } from "../../mod.ts";
import { field, safetensorsFile, zipFile } from "./made_up_files.ts";
import { npyFile, npyHeader } from "./npy_file.ts";
import { folderTest, refuses } from "./support.ts";

const GOOD = npyFile(npyHeader("<i2", "(2,)"), new Int16Array(2));
const MEMBERS = {
  "x.npy": GOOD,
  "words.npy": npyFile(npyHeader("<U3", "(1,)"), new Uint8Array(12)),
  "rows.npy": npyFile("{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': (0, 2)}"),
  "config.json": '{"a": 1}',
  "y.npy": GOOD,
};
const HEADER = {
  x: field("I16", [2], 0, 4),
  small: field("F8_E4M3", [3], 4, 7),
  newer: field("Q3", [8], 7, 10),
  y: field("I16", [2], 10, 14),
};
const PAIR = { dtype: "int16", shape: [2] };
const ADVICE = "names option.*inspectFile";

async function mixedFiles(folder) {
  const inArchive = {
    words: { dtype: "<U3", shape: [1] },
    rows: { dtype: "structured", shape: [0, 2] },
    "config.json": { dtype: "bytes", shape: [8] },
  };
  const inHeader = { small: { dtype: "F8_E4M3", shape: [3] }, newer: { dtype: "Q3", shape: [8] } };
  return [
    [decodeNpz, await zipFile(MEMBERS), inArchive],
    [decodeNpz, await zipFile(MEMBERS, true), inArchive],
    [decodeSafetensors, safetensorsFile(HEADER, 14), inHeader],
  ].map(([decode, file, odd], i) => {
    const path = `${folder}/${i}`;
    fs.writeFileSync(path, file);
    return { path, odd, readers: [[decode, file], [load, path]] };
  });
}

folderTest("names reads around the entries that no tensor holds, and their errors say so", async (folder) => {
  for (const { odd, readers } of await mixedFiles(folder)) {
    for (const [read, input] of readers) {
      const namesOf = async (names) => Object.keys(await read(input, { names }));
      assert.deepEqual(await namesOf(["y", "x", "y"]), ["y", "x"]);
      assert.deepEqual(await namesOf((name) => name.length === 1), ["x", "y"]);
      assert.deepEqual(await namesOf([]), []);
      assert.deepEqual(await (await read(input, { names: ["y"] })).y.toArray(), [0, 0]);
      const [first] = Object.keys(odd), last = Object.keys(odd).at(-1);
      await refuses(read.name, () => read(input), "TypeError", `in "${first}", .*${ADVICE}`);
      await refuses(read.name, () => namesOf(["x", last]), "RangeError", `in "${last}", .*${ADVICE}`);
      const long = `${"layer.".repeat(20)}weight`;
      await refuses(read.name, () => namesOf(["x", long]), "RangeError", `no entry "${long}"; it has \\["x"`);
      for (const names of ["x", [1], null, new Set(["x"]), Array(1)]) {
        await refuses(read.name, () => namesOf(names), "TypeError", "array of strings or a function");
      }
      await refuses(read.name, () => namesOf(() => Promise.resolve(false)), "TypeError", "not be async");
      await assert.rejects(namesOf(() => tensor("text")), /Cannot run tensor: /);
    }
  }
});

folderTest("inspectFile lists every entry", async (folder) => {
  for (const { path, odd } of await mixedFiles(folder)) {
    const found = await inspectFile(path);
    assert.deepEqual({ ...found }, { x: PAIR, ...odd, y: PAIR });
    assert.equal(Object.getPrototypeOf(found), null);
  }
  const path = `${folder}/a.npy`;
  for (const [file, info] of [[GOOD, PAIR], [MEMBERS["words.npy"], { dtype: "<U3", shape: [1] }]]) {
    fs.writeFileSync(path, file);
    assert.deepEqual({ ...await inspectFile(path) }, { "": info });
  }
  fs.writeFileSync(path, "some other text");
  await refuses("inspectFile", () => inspectFile(path), "RangeError", "not an .npy");
  await refuses("inspectFile", () => inspectFile(`${path}x`), "Error", "ENOENT");
  await refuses("inspectFile", () => inspectFile(1), "TypeError", "expected a path");
  await refuses("inspectFile", () => inspectFile(path, { names: [] }), "TypeError", "unknown option");
});

folderTest("a member that is damaged, encrypted or packed otherwise spoils no other", async (folder) => {
  const path = `${folder}/a.npz`, [FLAGS, METHOD, CRC] = [8, 10, 16];
  const raw = { dtype: "bytes", shape: [GOOD.length] };
  for (const [at, value, info] of [[FLAGS, 1, raw], [METHOD, 12, raw], [CRC, 0, PAIR]]) {
    const file = await zipFile({ "x.npy": GOOD, "y.npy": GOOD });
    file.writeUInt16LE(value, file.lastIndexOf("PK\x01\x02") + at);
    fs.writeFileSync(path, file);
    assert.deepEqual({ ...await inspectFile(path) }, { x: PAIR, y: info });
    assert.deepEqual(Object.keys(await load(path, { names: ["x"] })), ["x"]);
    await refuses("load", () => load(path), "RangeError", 'in "y"');
  }
});

folderTest("a member whose header is too long or malformed is still listed", async (folder) => {
  const path = `${folder}/a.npz`, tooLong = npyFile(npyHeader("<i2", "(2,)"));
  tooLong.set([2, 0, 0, 0, 2, 0], 6);
  for (const [odd, cause] of [[tooLong, "past the limit"], [npyFile("{}"), "not a dict"]]) {
    fs.writeFileSync(path, await zipFile({ "odd.npy": odd, "x.npy": GOOD }));
    assert.deepEqual({ ...await inspectFile(path) }, {
      odd: { dtype: "bytes", shape: [odd.length] },
      x: PAIR,
    });
    await refuses("load", () => load(path), "RangeError", `in "odd", .*${cause}.*${ADVICE}`);
  }
});

folderTest("an .npy file has no names", async (folder) => {
  await save(`${folder}/a.npy`, tensor(1));
  await refuses("load", () => load(`${folder}/a.npy`, { names: ["a"] }), "TypeError", "no names");
});

folderTest("a PyTorch file is named for what it is", async (folder) => {
  const magic = "\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19.", advice = "a PyTorch file.*safetensors.torch.save_file";
  const zipped = await zipFile({ "archive/data.pkl": "", "archive/data/0": "", "archive/version": "3" });
  const pickles = [`\x80\x02${magic}`, `\x80\x04\x95\r\0\0\0\0\0\0\0${magic}`];
  fs.writeFileSync(`${folder}/a.bin.index.json`, '{"weight_map": {"x": "a.bin"}}');
  for (const file of [zipped, ...pickles.map((text) => Uint8Array.from(text, (c) => c.charCodeAt(0)))]) {
    for (const name of ["a.pt", "a.bin", "a.safetensors"]) fs.writeFileSync(`${folder}/${name}`, file);
    for (const name of fs.readdirSync(folder)) {
      for (const op of [load, inspectFile]) {
        await refuses(op.name, () => op(`${folder}/${name}`), "TypeError", advice);
      }
    }
    for (const decode of [decodeNpy, decodeNpz, decodeSafetensors]) {
      await refuses(decode.name, () => decode(file), "TypeError", advice);
    }
  }
  const ours = await zipFile({ "x.npy": GOOD, "more/data.pkl": "" });
  assert.deepEqual(Object.keys(await decodeNpz(ours, { names: ["x"] })), ["x"]);
});
