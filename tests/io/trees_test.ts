import assert from "node:assert/strict";
import * as fs from "node:fs";
import {
  encodeNpz,
  encodeSafetensors,
  load,
  memory,
  save,
  tensor,
  tree,
  zeros,
  zerosLike,
} from "../../mod.ts";
import { folderTest, refuses } from "./support.ts";

const FORMATS = ["npz", "safetensors"];
const textOf = async (value) => [
  tree.map(String, value),
  await Promise.all(tree.leaves(value).map((t) => t.toArray())),
];

const model = () => ({
  layers: [{ w: tensor([[1, 2]]) }, { w: tensor([[3, 4]]), none: [] }],
  "a.b": { ["__proto__"]: tensor(5n) },
});

folderTest("a tree is saved under dotted names, and like restores it", async (folder) => {
  for (const [format, encode] of [["npz", encodeNpz], ["safetensors", encodeSafetensors]]) {
    const path = `${folder}/a.${format}`, params = model();
    await save(path, params);
    assert.ok(fs.readFileSync(path).equals(await encode(params)));
    assert.deepEqual(Object.keys(await load(path)), ["layers.0.w", "layers.1.w", "a.b.__proto__"]);
    assert.deepEqual(
      await textOf(await load(path, { like: tree.map(zerosLike, params) })),
      await textOf(params),
    );

    const before = memory().live, part = await load(path, { like: { layers: [params.layers[0]] } });
    assert.equal(memory().live - before, 8);
    assert.notEqual(part.layers[0].w, params.layers[0].w);

    await save(path, params.layers);
    assert.deepEqual(await textOf(await load(path, { like: params.layers })), await textOf(params.layers));
  }
  await save(`${folder}/a.npy`, tensor([1, 2]));
  assert.deepEqual(await (await load(`${folder}/a.npy`, { like: zeros(2) })).toArray(), [1, 2]);
});

folderTest("like may be changed or disposed once load is called", async (folder) => {
  const path = `${folder}/a.npz`, like = model();
  await save(path, like);
  const loading = load(path, { like, device: "reference" });
  tree.dispose(like);
  like.layers.pop();
  const { layers } = await loading;
  assert.deepEqual([await layers[1].w.toArray(), layers[1].w.device], [[[3, 4]], "reference"]);
});

folderTest("save refuses other leaves, and names that clash", async (folder) => {
  const t = tensor(1), circle = { t };
  circle.self = circle;
  const cases = [
    ...[0.1, "text", null, undefined, new Map([["t", t]]), () => t]
      .map((leaf) => [{ t, opt: [{ rate: leaf }] }, "TypeError", 'in "opt.0.rate", expected a tensor']),
    [{ a: { b: t }, "a.b": t }, "RangeError", '\\["a", "b"\\] and \\["a.b"\\] both give the name "a.b"'],
    [{ "a.0": t, a: [t] }, "RangeError", "both give"],
    [circle, "RangeError", "contains itself"],
  ];
  for (const format of FORMATS) {
    for (const [value, name, cause] of cases) {
      await refuses("save", () => save(`${folder}/a.${format}`, value), name, cause);
    }
  }
  assert.deepEqual(fs.readdirSync(folder), []);
});

folderTest("load names what differs from like", async (folder) => {
  const w = zeros([1, 2]), second = (w) => ({ like: { layers: [{ w: zeros([1, 2]) }, { w }] } });
  const cases = [
    [{ like: { layers: [{ w }, { w, b: w }] } }, "RangeError", 'no entry "layers.1.b"'],
    [second(zeros(2)), "RangeError", 'in "layers.1.w", .*shape \\[1, 2\\], but like has \\[2\\]'],
    [second(w.astype("int8")), "TypeError", 'in "layers.1.w", .*dtype float32, but like has int8'],
    [second(1), "TypeError", 'only tensors, not 1 at "layers.1.w"'],
    [{ like: null }, "TypeError", "only tensors, not null"],
    [{ like: w }, "TypeError", "like is one tensor"],
    [{ like: { layers: [{ w }], "layers.0.w": w } }, "RangeError", "both give"],
    [{ like: {}, names: [] }, "TypeError", "only one of them"],
  ];
  for (const format of FORMATS) {
    const path = `${folder}/a.${format}`;
    await save(path, model());
    for (const [options, name, cause] of cases) await refuses("load", () => load(path, options), name, cause);
  }
  const path = `${folder}/a.npy`;
  await save(path, tensor([1]));
  await refuses("load", () => load(path, { like: w }), "RangeError", "shape \\[1\\], but like");
  await refuses("load", () => load(path, { like: { w } }), "TypeError", "like is not one");
});
