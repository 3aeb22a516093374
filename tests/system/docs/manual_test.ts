// Runs each `ts` block of the manual. Where a `console.log` line ends in a comment that is a plain value, it must
// print that value.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { init, scope } from "../../../mod.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { BLOCKS, PAGES, proseOf, ROOT } from "./pages.ts";

// An example must stand on its own.
Deno.permissions.revokeSync({ name: "net" });

const PACKAGE = /"(?:(?:jsr:|npm:)?@tenon\/tensor(?:@[^/"]+)?(?:\/(\w+))?|https:[^"]+\/mod\.ts)"/g;
const PRINTS =
  /console\.log\((.*)\); \/\/ (?:\w+Array(?:\(\d+\))? )?((?:[-\d.,n [\]]|true|false|NaN|Infinity|"[^"]*")+)$/gm;

function withLocalImports(code) {
  return code.replace(PACKAGE, (_, entry = "mod") => JSON.stringify(new URL(`${entry}.ts`, ROOT)));
}

globalThis.assertPrints = (expected, ...values) => {
  const inspect = (value) => Deno.inspect(ArrayBuffer.isView(value) ? [...value] : value, { depth: 9 });
  const bare = (text) => text.replace(/[\s"]/g, "");
  assert.equal(bare(values.map(inspect).join("")), bare(expected));
};

async function inTemporaryFolder(use) {
  const folder = await Deno.makeTempDir(), before = Deno.cwd();
  try {
    Deno.chdir(folder);
    await use(folder);
  } finally {
    Deno.chdir(before);
    await Deno.remove(folder, { recursive: true });
  }
}

async function runExample(code) {
  const checked = code.replace(
    PRINTS,
    (_, args, value) => `assertPrints(${JSON.stringify(value)}, ${args});`,
  );
  await init("cpu");
  await inTemporaryFolder(async (folder) => {
    const file = join(folder, "example.ts");
    await Deno.writeTextFile(file, `const console = { log() {} };\n${withLocalImports(checked)}`);
    // The scope keeps one example out of the `memory()` of the next.
    await scope(async () => void await import(pathToFileURL(file).href));
  });
}

const EXAMPLES = BLOCKS.filter(({ language }) => language === "ts");

for (const { where, code } of EXAMPLES) {
  const test = /\binit\("webgpu"/.test(code) ? gpuTest : Deno.test;
  test(`the example at ${where} runs`, () => runExample(code));
}

Deno.test("an example fails if it prints something other than its comment says", async () => {
  await runExample("console.log(new BigInt64Array([1n]), true); // [1n] true");
  await assert.rejects(runExample("console.log([1, 2]); // [1, 3]"), assert.AssertionError);
});

Deno.test("the examples pass the type check", () =>
  inTemporaryFolder(async () => {
    const files = EXAMPLES.map(({ where }) => `${where.replace(/\W/g, "_")}.ts`);
    files.forEach((file, i) => Deno.writeTextFileSync(file, withLocalImports(EXAMPLES[i].code)));
    const args = ["check", "--quiet", "--no-remote", ...files];
    const { success, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
    assert.ok(success, new TextDecoder().decode(stderr));
  }));

function anchorsOf(path) {
  const anchor = ([, title]) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
  return Array.from(proseOf(path).matchAll(/^#+ (.*)/gm), anchor);
}

Deno.test("each relative link leads to a file, and to a heading if it names one", () => {
  const broken = [...PAGES.keys()].flatMap((path) =>
    Array.from(proseOf(path).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g), ([, link]) => link).filter((link) => {
      const url = new URL(link, new URL(path, ROOT)), target = url.pathname.slice(ROOT.pathname.length);
      return !existsSync(url) ||
        url.hash && PAGES.has(target) && !anchorsOf(target).includes(url.hash.slice(1));
    }).map((link) => `${path}: ${link}`)
  );
  assert.deepEqual(broken, []);
});

Deno.test("each source file that a page names exists", () => {
  const SOURCE = /`((?:ops|io|dispatch|compiler|backends|transforms|tests|tools|bench|examples)\/[\w./]*)`/g;
  const named = [...PAGES.keys()].flatMap((path) =>
    Array.from(proseOf(path).matchAll(SOURCE), (hit) => hit[1])
  );
  assert.deepEqual(named.filter((path) => !existsSync(new URL(path, ROOT))), []);
});
