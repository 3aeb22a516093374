// The direction of imports, as docs/architecture.md gives it.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";

const ROOT = new URL("../../", import.meta.url);
const gpu = (...folders) => folders.map((folder) => `backends/webgpu/${folder}/`);

/** What each part may import besides itself and dispatch/. A file belongs to the first that its path starts with. */
const MAY_IMPORT = {
  "dispatch/": [],
  "ops/": [],
  "io/": ["ops/"],
  "backends/reference/": [],
  "compiler/ir/": [],
  "compiler/numerics/": gpu("ir"),
  "backends/webgpu/passes/": gpu("ir", "numerics"),
  "backends/webgpu/wgsl/": gpu("ir", "numerics"),
  "backends/webgpu/runtime/": gpu("ir", "passes", "wgsl"),
  "backends/webgpu/kernels/": gpu("ir", "numerics", "passes", "runtime"),
  "backends/webgpu/": [],
  "builtins.ts": ["ops/", "backends/"],
  "mod.ts": ["builtins.ts", "ops/", "io/"],
  "dispatch.ts": ["builtins.ts", "ops/"],
  "webgpu.ts": ["builtins.ts", "ops/", "backends/webgpu/"],
};

const FILES = ["dispatch", "ops", "io", "backends"]
  .flatMap((folder) =>
    readdirSync(new URL(folder, ROOT), { recursive: true }).map((name) => `${folder}/${name}`)
  )
  .map((path) => path.replaceAll("\\", "/"))
  .concat(Object.keys(MAY_IMPORT))
  .filter((path) => path.endsWith(".ts"));

const IMPORTS = FILES.flatMap((file) => {
  const url = new URL(file, ROOT), code = Deno.readTextFileSync(url).replace(/^\s*(\/?\*|\/\/).*/gm, "");
  return Array.from(
    code.matchAll(/(?:\} from|\* from|^import \w+ from|\* as \w+ from|^import|\bimport\() ?"([^"]+)"/gm),
  )
    .map(([, specifier]) => ({
      file,
      specifier,
      target: new URL(specifier, url).href.slice(ROOT.href.length),
    }));
});

Deno.test("the library imports only relative paths, so that it needs no import map", () => {
  assert.deepEqual(IMPORTS.filter(({ specifier }) => !/^\.\.?\/.*\.ts$/.test(specifier)), []);
});

Deno.test("imports go in one direction", () => {
  const isAllowed = ({ file, target }) => {
    const part = Object.keys(MAY_IMPORT).find((start) => file.startsWith(start));
    assert.ok(part, `${file} belongs to no part`);
    return [part, "dispatch/", ...MAY_IMPORT[part]].some((start) => target.startsWith(start));
  };
  assert.deepEqual(IMPORTS.filter((edge) => !isAllowed(edge)), []);
});

Deno.test("an entry point reaches every file of the library", () => {
  const reached = new Set(["mod.ts", "dispatch.ts", "webgpu.ts"]);
  for (const file of reached) for (const edge of IMPORTS) if (edge.file === file) reached.add(edge.target);
  assert.deepEqual(FILES.filter((file) => !reached.has(file)), []);
});
