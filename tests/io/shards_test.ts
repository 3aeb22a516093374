import assert from "node:assert/strict";
import * as fs from "node:fs";
import { inspectFile, load, save, tensor, zeros } from "../../mod.ts";
import { folderTest, refuses } from "./support.ts";

const PLACES = { "a.w": "1.safetensors", b: "more/2.safetensors", "a.v": "1.safetensors" };

/** The path of the index. */
async function checkpoint(folder, places = PLACES) {
  const path = `${folder}/model.safetensors.index.json`;
  fs.mkdirSync(`${folder}/more`, { recursive: true });
  await save(`${folder}/1.safetensors`, { a: { w: tensor([1]), v: tensor([3]) }, unlisted: tensor(0) });
  await save(`${folder}/more/2.safetensors`, { b: tensor([2n]) });
  fs.writeFileSync(path, JSON.stringify({ metadata: { total_size: 16 }, weight_map: places }));
  return path;
}

const valuesOf = (record) =>
  Promise.all(Object.entries(record).map(async ([name, t]) => [name, await t.item()]));

folderTest("an index loads as one file, and needs only the shards that are asked for", async (folder) => {
  const path = await checkpoint(folder), one = { dtype: "float32", shape: [1] };
  assert.deepEqual(await valuesOf(await load(path)), [["a.w", 1], ["b", 2n], ["a.v", 3]]);
  assert.deepEqual({ ...await inspectFile(path) }, { "a.w": one, b: { ...one, dtype: "int64" }, "a.v": one });
  fs.rmSync(`${folder}/more/2.safetensors`);
  assert.deepEqual(await valuesOf(await load(path, { names: ["a.v"] })), [["a.v", 3]]);
  assert.equal(await (await load(path, { like: { a: { w: zeros(1) } } })).a.w.item(), 1);
  await refuses("load", () => load(path), "Error", "2.safetensors.*ENOENT");
});

folderTest("the index and its shards may be links, as in Hugging Face's cache", async (folder) => {
  const snapshot = `${folder}/snapshots/main`;
  const path = await checkpoint(snapshot, { "a.w": "1.safetensors" });
  fs.mkdirSync(`${folder}/blobs`);
  for (const [i, file] of [path, `${snapshot}/1.safetensors`].entries()) {
    fs.renameSync(file, `${folder}/blobs/${i}`);
    fs.symlinkSync(`../../blobs/${i}`, file);
  }
  assert.deepEqual(await valuesOf(await load(path)), [["a.w", 1]]);
}, Deno.build.os === "windows");

folderTest("a shard's name may not leave the folder", async (folder) => {
  await checkpoint(folder);
  const file = "1.safetensors", outside = `${folder}/${file}`;
  const names = [
    `../${file}`,
    `more/../../${file}`,
    `..\\${file}`,
    outside,
    `file://${outside}`,
    `C:${file}`,
    "..",
  ];
  for (const b of names) {
    const path = await checkpoint(`${folder}/inner`, { ...PLACES, b });
    await refuses("load", () => load(path, { names: ["a.w"] }), "RangeError", '"b" in .*outside');
    await refuses("inspectFile", () => inspectFile(path), "RangeError", "outside");
  }
});

folderTest("a bad index or shard is named", async (folder) => {
  const path = await checkpoint(folder), index = (b) => JSON.stringify({ weight_map: { ...PLACES, b } });
  fs.writeFileSync(`${folder}/cut.safetensors`, fs.readFileSync(`${folder}/1.safetensors`).subarray(0, -1));
  const cases = [
    ["{", "not valid JSON"],
    ["null", "not a JSON object"],
    ['{"weight_map": []}', "no weight_map"],
    ["{}".padEnd(2 ** 25 + 1), "past the limit"],
    ...[1, null, "", "a\0"].map((shard) => [index(shard), "not the name of a file"]),
    [index("1.safetensors"), 'in "b", .*"1.safetensors", which lacks it'],
    [index("cut.safetensors"), 'in shard "cut.safetensors", .*cut short'],
    [index("model.safetensors.index.json"), "in shard .*not a .safetensors"],
  ];
  for (const [text, cause] of cases) {
    fs.writeFileSync(path, text);
    await refuses("load", () => load(path), "RangeError", cause);
  }
});
