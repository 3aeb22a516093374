// Every exported value shows a sentence and an example on hover, and each example gives what its comment says.
import assert from "node:assert/strict";
import { fft, init, linalg, nn, optim, random } from "../../../mod.ts";
import { gpuTest } from "../../support/gpu_test.ts";

const urlOf = (path) => new URL(`../../../${path}`, import.meta.url).href;
const ENTRY_POINTS = ["mod.ts", "dispatch.ts", "webgpu.ts"].map(urlOf);
const EXAMPLE = /```ts\n(.*?)\n```/s, RESULT = /^(?!await init\(\))(.*); \/\/ (.*)$/gm;

async function documentation(urls) {
  const command = new Deno.Command(Deno.execPath(), { args: ["doc", "--json", ...urls] });
  const { success, stdout, stderr } = await command.output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return JSON.parse(new TextDecoder().decode(stdout)).nodes;
}

const NAMESPACES = ["nn/mod.ts", "nn/optim/mod.ts", "ops/fft/mod.ts", "ops/linalg/mod.ts"].map(urlOf);
const OVERLOADED = ["ops/index/bincount.ts", "ops/index/repeating.ts", "ops/reduce/diff.ts"];

// In one run, an entry point would only refer to what it takes from the other files.
const nodes = {
  ...await documentation(ENTRY_POINTS),
  ...await documentation(NAMESPACES),
  ...await documentation(
    ["ops/create/random/mod.ts", "transforms/tree.ts", "ops/core/read.ts", ...OVERLOADED].map(urlOf),
  ),
};
const INTERFACES = OVERLOADED.flatMap((path) => nodes[urlOf(path)].symbols);

/** An op's own JSDoc serves its first signature. Its type, spelled out or named, documents the others. */
function laterOverloads(type) {
  const named = INTERFACES.find(({ name }) => name === type?.value?.typeName)?.declarations[0].def;
  return ((named ?? type?.value)?.callSignatures ?? []).slice(1);
}

/** A hover for each overload, less the implementation, which users never see. */
function hoversOf(url, { name, declarations }) {
  const values = declarations.filter(({ kind }) => ["function", "class", "variable"].includes(kind));
  const shown = values.filter(({ def }) => values.length === 1 || !def.hasBody);
  return [...shown, ...shown.flatMap(({ def }) => laterOverloads(def.tsType))]
    .map(({ jsDoc }) => ({ url, name, doc: jsDoc?.doc ?? "" }));
}

function hoversOfMethods(path, owner) {
  const { declarations: [{ def }] } = nodes[urlOf(path)].symbols.find(({ name }) => name === owner);
  return def.methods.map(({ name, jsDoc }) => ({ name, doc: jsDoc?.doc ?? "" }));
}

const hovers = [
  ...[...ENTRY_POINTS, ...NAMESPACES].flatMap((url) =>
    nodes[url].symbols.flatMap((symbol) => hoversOf(url, symbol))
  ),
  ...hoversOfMethods("ops/create/random/mod.ts", "Random"),
  ...hoversOfMethods("transforms/tree.ts", "Trees"),
  ...nodes[urlOf("ops/core/read.ts")].symbols.flatMap((symbol) => hoversOf(undefined, symbol)),
];
const exported = await Promise.all(ENTRY_POINTS.map(async (url) => Object.keys(await import(url))));

const examples = [{ name: "the module", doc: nodes[urlOf("mod.ts")].module_doc.doc }, ...hovers]
  .map(({ url, name, doc }) => ({ name, code: doc.match(EXAMPLE)?.[1], onGpu: url === urlOf("webgpu.ts") }))
  .filter(({ code }) => code);

/** One module whose default export has a function for each example. */
function moduleOf(chosen) {
  // `with` is a reserved word, so its example calls the method.
  const imports = ENTRY_POINTS.map((url, i) =>
    `import { ${exported[i].filter((name) => name !== "with")} } from ${JSON.stringify(url)};`
  );
  const bodies = chosen.map(({ code }) =>
    `async (expect) => {\n${code.replace(/^import .*/gm, "").replace(RESULT, "expect($1, $2);")}\n}`
  );
  return `${imports.join("\n")}\nexport default [${bodies}];`;
}

/** Runs in a folder of its own, since some examples write files. */
async function runExamples(device, chosen) {
  const { default: bodies } = await import(`data:text/typescript,${encodeURIComponent(moduleOf(chosen))}`);
  const home = Deno.cwd(), folder = Deno.makeTempDirSync(), failures = [];
  Deno.chdir(folder);
  try {
    for (const [i, { name }] of chosen.entries()) {
      await init(device);
      await bodies[i](assert.deepEqual).catch((error) => failures.push(`${name}: ${error.message}`));
    }
  } finally {
    Deno.chdir(home);
    Deno.removeSync(folder, { recursive: true });
    await init("cpu");
  }
  assert.deepEqual(failures, []);
}

Deno.test("every export has a sentence, and an example of up to three lines that uses it and gives a result", () => {
  const namespaces = { fft, linalg, nn, optim },
    members = [random, ...Object.values(namespaces)].flatMap(Object.keys);
  for (const name of [...exported.flat().filter((name) => !(name in namespaces)), ...members]) {
    assert.ok(hovers.some((hover) => hover.name === name), `${name} is not documented`);
  }
  for (const { name, doc } of hovers) {
    assert.match(doc.split("```")[0], /\w.*\.\s*$/s, `${name} has no sentence`);
    const code = doc.match(EXAMPLE)?.[1] ?? "";
    assert.match(code, new RegExp(`\\b${name}\\b`), `${name} has no example that uses it`);
    assert.ok(code.match(RESULT), `the example of ${name} shows no result`);
    assert.ok(code.split("\n").length <= 3, `the example of ${name} is too long`);
  }
});

Deno.test("the examples give the results in their comments", () =>
  runExamples("cpu", examples.filter(({ onGpu }) => !onGpu)));

gpuTest(
  "the WebGPU examples give the results in their comments",
  () => runExamples("webgpu", examples.filter(({ onGpu }) => onGpu)),
);
