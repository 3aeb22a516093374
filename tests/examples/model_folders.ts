// The pinned models, which `python tools/generate/make_folders.py tests/examples/models --pinned` writes.
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { load, save, scope } from "../../mod.ts";

export const pinned = (name) => fileURLToPath(new URL(`models/${name}`, import.meta.url));

export const expectedTexts = (name) => JSON.parse(Deno.readTextFileSync(`${pinned(name)}/expected.json`));

/** Gives `fn` a copy of a pinned folder to change. */
export async function withCopy(name, fn) {
  const folder = await Deno.makeTempDir();
  try {
    cpSync(pinned(name), folder, { recursive: true });
    return await scope(() => fn(folder));
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

/** `changes` is an object of settings, or gives one from the old settings. */
export function editJson(path, changes) {
  const old = JSON.parse(Deno.readTextFileSync(path));
  const changed = { ...old, ...typeof changes === "function" ? changes(old) : changes };
  Deno.writeTextFileSync(path, JSON.stringify(changed));
}

export async function editWeights(folder, change) {
  const path = `${folder}/model.safetensors`;
  await save(path, change({ ...await load(path) }));
}
