// The shape of ops/: one way in, and a folder for each family. tests/system/imports_test.ts checks the layers.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";

const ROOT = new URL("../../", import.meta.url);

function filesIn(folder) {
  return readdirSync(new URL(folder, ROOT), { recursive: true })
    .map((name) => `${folder}/${name}`.replaceAll("\\", "/")).filter((path) => path.endsWith(".ts"));
}

/** The imports and re-exports of a file that remain at run time. */
function importsOf(file) {
  const url = new URL(file, ROOT), code = Deno.readTextFileSync(url);
  return Array.from(code.matchAll(/^(?:import|export) (?:(\{[^}]*\}|\*[^"\n]*) from )?"([^"]+)"/gm))
    .map(([, names = "", specifier]) => ({
      target: new URL(specifier, url).href.slice(ROOT.href.length),
      names: names.replace(/type \w+/g, "").match(/\w+|\*/g) ?? [],
    }));
}

const IMPORTS = new Map(["ops", "io", "transforms"].flatMap(filesIn).map((file) => [file, importsOf(file)]));

Deno.test("only the core and the display make tensors other than through apply", () => {
  const BYPASSES = {
    "dispatch/call.ts": ["dispatch", "*"],
    "dispatch/view.ts": ["viewOver", "newView", "allocateView", "*"],
    "ops/core/tensor.ts": ["wrap", "share", "*"],
    "ops/core/read_view.ts": ["copyView", "*"],
  };
  const bypassing = [...IMPORTS].filter(([, imports]) =>
    imports.some(({ target, names }) => names.some((name) => BYPASSES[target]?.includes(name)))
  );
  assert.deepEqual(bypassing.map(([file]) => file).sort(), [
    "ops/core/apply.ts",
    "ops/core/kernel_primitives.ts",
    "ops/core/placeholders.ts",
    "ops/core/read.ts",
    "ops/core/read_view.ts",
    "ops/core/upload.ts",
    "ops/display/install.ts",
    "ops/display/sample.ts",
  ]);
});

Deno.test("the core imports no family, and only methods.ts lies outside the folders", () => {
  for (const [file, imports] of IMPORTS) {
    if (!file.startsWith("ops/core/")) continue;
    for (const { target } of imports) assert.match(target, /^(dispatch|ops\/core)\//, `in ${file}`);
  }
  assert.deepEqual([...IMPORTS.keys()].filter((file) => /^ops\/[^/]+$/.test(file)), ["ops/methods.ts"]);
});
