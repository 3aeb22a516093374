// The layers of the library, as docs/architecture.md gives them.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";

const ROOT = new URL("../../", import.meta.url);
const within = (folder, ...parts) => parts.map((part) => `${folder}/${part}/`);
const cpu = (...parts) => within("backends/cpu", ...parts);
const gpu = (...parts) => within("backends/webgpu", ...parts);

const COMPILER = [...within("compiler", "ir", "numerics", "passes", "fusion"), "compiler/"];
const CPU = [...cpu("wasm", "numerics", "passes", "vector", "runtime"), "backends/cpu/reducers.ts"];
const WEBGPU = [...gpu("numerics", "passes", "wgsl", "runtime", "kernels"), "backends/webgpu/"];

/** What each part may import besides itself and dispatch/. A file belongs to the first that its path starts with. */
const MAY_IMPORT = {
  "dispatch/": [],
  "compiler/ir/": [],
  "compiler/numerics/": within("compiler", "ir"),
  "compiler/passes/": within("compiler", "ir", "numerics"),
  "compiler/fusion/": COMPILER,
  // The rules, programs, reducers and the interface of a target.
  "compiler/": within("compiler", "ir", "numerics", "passes"),
  // With the compiler's arithmetic, the reference would share its bugs.
  "backends/reference/": [],
  "backends/cpu/wasm/": COMPILER,
  "backends/cpu/numerics/": COMPILER,
  "backends/cpu/passes/": [...COMPILER, ...cpu("numerics")],
  "backends/cpu/vector/": [...COMPILER, ...cpu("wasm", "numerics", "passes")],
  "backends/cpu/runtime/": cpu("wasm"),
  "backends/cpu/reducers.ts": COMPILER,
  "backends/cpu/kernels/": [...COMPILER, ...CPU],
  "backends/cpu/": [...COMPILER, ...CPU, ...cpu("kernels")],
  "backends/webgpu/numerics/": COMPILER,
  "backends/webgpu/passes/": [...COMPILER, ...gpu("numerics")],
  "backends/webgpu/wgsl/": [...COMPILER, ...gpu("numerics")],
  "backends/webgpu/runtime/": [...COMPILER, ...gpu("passes", "wgsl")],
  "backends/webgpu/kernels/": [...COMPILER, ...gpu("numerics", "passes", "runtime")],
  "backends/webgpu/": [...COMPILER, ...WEBGPU],
  "ops/": [],
  "transforms/": ["ops/"],
  "nn/": ["ops/", "transforms/"],
  "io/": ["ops/", "transforms/"],
  "builtins.ts": ["ops/", "backends/reference/", "backends/cpu/", "backends/webgpu/"],
  "mod.ts": ["builtins.ts", "ops/", "transforms/", "nn/", "io/"],
  "dispatch.ts": ["builtins.ts", "ops/"],
  "webgpu.ts": ["builtins.ts", "ops/", "backends/webgpu/"],
};

const FILES = ["dispatch", "compiler", "backends", "ops", "transforms", "nn", "io"]
  .flatMap((folder) =>
    readdirSync(new URL(folder, ROOT), { recursive: true }).map((name) => `${folder}/${name}`)
  )
  .map((path) => path.replaceAll("\\", "/"))
  .concat(Object.keys(MAY_IMPORT))
  .filter((path) => path.endsWith(".ts"))
  .sort();

const IMPORT =
  /(?:^(?:import|export) (type )?(?:\w+,? ?)?(?:\{[^}]*\}|\*(?: as \w+)?)? ?from |^import |\bimport\()"([^"]+)"/gm;

/** Only `import type` and `export type` are gone at run time: `import { type A }` still loads its module. */
function importsOf(file, code) {
  return Array.from(code.replace(/^\s*(\/?\*|\/\/).*/gm, "").matchAll(IMPORT), ([, type, specifier]) => ({
    file,
    specifier,
    target: new URL(specifier, new URL(file, ROOT)).href.slice(ROOT.href.length),
    runs: !type,
  }));
}

const IMPORTS = FILES.flatMap((file) => importsOf(file, Deno.readTextFileSync(new URL(file, ROOT))));

const show = (edges) => [...new Set(edges.map(({ file, target }) => `${file} -> ${target}`))];
const partOf = (path) => Object.keys(MAY_IMPORT).find((start) => path.startsWith(start));

function crossesLayers({ file, target }) {
  const part = partOf(file);
  assert.ok(part, `${file} belongs to no part`);
  return ![part, "dispatch/", ...MAY_IMPORT[part]].includes(partOf(target));
}

function loadsFamilyIntoCore({ file, target, runs }) {
  const isCore = (path) => /^ops\/(core|types)\//.test(path);
  return runs && isCore(file) && target.startsWith("ops/") && !isCore(target);
}

/** The shortest circle through each file that is in one, unless an earlier circle has that file. */
function circlesIn(edges) {
  const loads = Map.groupBy(edges.filter(({ runs }) => runs), ({ file }) => file), circles = [];
  for (const start of loads.keys()) {
    if (circles.some((circle) => circle.includes(start))) continue;
    const paths = new Map();
    const follow = (file, path) => {
      for (const { target } of loads.get(file) ?? []) {
        if (!paths.has(target)) paths.set(target, [...path, target]);
      }
    };
    follow(start, [start]);
    for (const [file, path] of paths) follow(file, path);
    if (paths.has(start)) circles.push(paths.get(start));
  }
  return circles.map((circle) => circle.join(" -> "));
}

Deno.test("the library imports only relative paths, so that it needs no import map", () => {
  assert.deepEqual(IMPORTS.filter(({ specifier }) => !/^\.\.?\/.*\.ts$/.test(specifier)), []);
});

Deno.test("imports go down the layers", () => {
  assert.deepEqual(show(IMPORTS.filter(crossesLayers)), []);
});

Deno.test("the core of ops/ knows the families by type alone", () => {
  assert.deepEqual(show(IMPORTS.filter(loadsFamilyIntoCore)), []);
});

Deno.test("no modules load each other in a circle", () => {
  assert.deepEqual(circlesIn(IMPORTS), []);
});

Deno.test("an entry point reaches every file of the library", () => {
  const reached = new Set(["mod.ts", "dispatch.ts", "webgpu.ts"]);
  for (const file of reached) for (const edge of IMPORTS) if (edge.file === file) reached.add(edge.target);
  assert.deepEqual(FILES.filter((file) => !reached.has(file)), []);
});

Deno.test("these checks see each form of import, and each kind of fault", () => {
  const edges = Object.entries({
    "backends/reference/a.ts":
      'import type { A } from "../../compiler/ir/a.ts";\nimport "../../dispatch/a.ts";',
    "compiler/rules/a.ts": 'export * as a from "../fusion/a.ts";\nimport a, { b } from "../program.ts";',
    "ops/core/a.ts":
      'import {\n  type A,\n  b,\n} from "../shape/a.ts";\nexport type { B } from "../order/a.ts";',
    "ops/order/a.ts": 'import a from "../core/a.ts";\nconst io = await import("../../io/a.ts");',
    "ops/shape/a.ts": '// import "../../io/a.ts";\nexport * from "../core/a.ts";',
  }).flatMap(([file, code]) => importsOf(file, code));
  assert.equal(edges.length, 9);
  assert.deepEqual(show(edges.filter(crossesLayers)), [
    "backends/reference/a.ts -> compiler/ir/a.ts",
    "compiler/rules/a.ts -> compiler/fusion/a.ts",
    "ops/order/a.ts -> io/a.ts",
  ]);
  assert.deepEqual(show(edges.filter(loadsFamilyIntoCore)), ["ops/core/a.ts -> ops/shape/a.ts"]);
  assert.deepEqual(circlesIn(edges), ["ops/core/a.ts -> ops/shape/a.ts -> ops/core/a.ts"]);
});
