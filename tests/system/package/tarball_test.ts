// The tarball of `deno pack`, unpacked as npm would install it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import {
  assertCharts,
  checkBackends,
  IN_CI,
  inNewFolder,
  ROOT_PATH,
  run,
  runForBoth,
  threadsOutput,
  threadsProgram,
} from "./outside.ts";

const PACKAGE = "node_modules/@tenon/tensor";

/** The first of `$NODE` and `node` that is new enough. npx sets `$NODE` to the one that it runs under. */
async function findNode() {
  for (const program of [Deno.env.get("NODE"), "node"].filter(Boolean)) {
    const major = await run(".", program, ["-p", "parseInt(process.versions.node)"]).then(Number, () => 0);
    if (major >= 24) return program;
  }
}

const NODE = await findNode();

const TYPED_PROGRAM = `import { type Tensor, tensor } from "@tenon/tensor";
  import { gpuBufferOf } from "@tenon/tensor/webgpu";
  import "@tenon/tensor/dispatch";
  const stamps: Tensor<"int64"> = tensor([1n, 2n]).floorDivide(7n);
  export const values: BigInt64Array = await stamps.data();
  export const place = (): GPUBuffer => gpuBufferOf(stamps).buffer;
  // @ts-expect-error: a comparison gives bool
  export const wrong: Tensor<"int64"> = stamps.lt(3);`;

const FILE_PROGRAM = `import { load, save, scope, tensor } from "@tenon/tensor";
  await scope(async () => {
    await save("halves.npz", { x: tensor([0.5, -65504], { dtype: "float16" }).div(2) }, { compress: true });
    console.log((await load("halves.npz")).x);
  });`;

const THREADS_PROGRAM = `import { isMainThread, Worker } from "node:worker_threads";
  ${threadsProgram("@tenon/tensor", 4)}
  if (isMainThread) new Worker(new URL(import.meta.url));`;

const FORGETFUL_PROGRAM = `import { zeros } from "@tenon/tensor";
  let x = zeros([2 ** 22]);
  for (let i = 0; i < 256; i++) x = x.add(1);
  console.log(await x.min().item(), process.resourceUsage().maxRSS >> 10);`;

Deno.test("the tarball", (t) =>
  inNewFolder(async (folder) => {
    const deno = (...args) => run(folder, Deno.execPath(), args), node = (...args) => run(folder, NODE, args);
    const pack = ["pack", "--allow-dirty", "--no-source-maps", "--output", `${folder}/tenon.tgz`];
    const packed = await runForBoth(ROOT_PATH, Deno.execPath(), pack);
    await Deno.mkdir(`${folder}/${PACKAGE}`, { recursive: true });
    await run(folder, "tar", ["-xzf", "tenon.tgz", "--strip-components=1", "-C", PACKAGE]);
    const files = {
      "package.json": JSON.stringify({ type: "module", dependencies: { "@tenon/tensor": "file:tenon.tgz" } }),
      "start.js": `import "@tenon/tensor/timestamps";`,
      "files.js": FILE_PROGRAM,
      "threads.js": THREADS_PROGRAM,
      "forgetful.js": FORGETFUL_PROGRAM,
      "typed.ts": TYPED_PROGRAM,
    };
    for (const [name, text] of Object.entries(files)) await Deno.writeTextFile(`${folder}/${name}`, text);

    await t.step("holds the library and its manual, and depends on nothing", async () => {
      const entries = await Array.fromAsync(Deno.readDir(`${folder}/${PACKAGE}`), ({ name }) => name);
      assert.deepEqual(
        entries.filter((name) => !/\.(js|d\.ts)$/.test(name)).sort(),
        [
          "LICENSE",
          "README.md",
          "backends",
          "compiler",
          "dispatch",
          "docs",
          "examples",
          "io",
          "nn",
          "ops",
          "package.json",
          "transforms",
        ],
      );
      const { dependencies = {} } = JSON.parse(await Deno.readTextFile(`${folder}/${PACKAGE}/package.json`));
      assert.deepEqual(dependencies, {});
    });

    await t.step("runs the timestamps program under Deno", async () => {
      assertCharts(await deno("run", "--allow-read", "--allow-env=INIT_CWD", "start.js", "stamps.npy"));
    });

    await checkBackends(t, folder, "@tenon/tensor", (file) => deno("run", file));

    await t.step("lacks declarations only for modules that no public type reaches", () => {
      // Deno names each such module (denoland/deno#36829). It must have nothing else to say.
      const usual = /^(Could not generate types for |Packing |Check |✓ | +\d+ (modules|assets) collected|$)/;
      assert.deepEqual(packed.stderr.split("\n").filter((line) => !usual.test(line)), []);
      const root = pathToFileURL(`${folder}/${PACKAGE}/`);
      const reached = new Set(["mod", "dispatch", "webgpu"].map((name) => `${root}${name}.d.ts`));
      for (const file of reached) {
        assert.ok(existsSync(new URL(file)), file);
        const text = Deno.readTextFileSync(new URL(file));
        for (const [, path] of text.matchAll(/(?:from |import\()"(\.[^"]*)\.js"/g)) {
          reached.add(new URL(`${path}.d.ts`, file).href);
        }
      }
      assert.ok(reached.size > 100);
    });

    await t.step("keeps the dtypes in its type declarations", async () => {
      await deno("check", "typed.ts");
    });

    await t.step({
      name: "runs on the CPU under Node 24 or later, if that is on PATH",
      ignore: !NODE && !IN_CI,
      async fn() {
        assert.ok(NODE, "Under CI=true, Node 24 or later must be on PATH");
        assertCharts(await node("start.js", "stamps.npy"));
        assert.match(await node("files.js"), /^Tensor\(\[ ?2\.50*e-01, -3\.27\d*e\+04\],\s+dtype=float16/);
      },
    });

    await t.step({
      name: "uses threads under Node, in a Worker too, and stays small in a loop that disposes nothing",
      ignore: !NODE,
      async fn() {
        assert.equal(await node("threads.js"), threadsOutput(4).repeat(2));
        const [value, peak] = (await node("forgetful.js")).split(" ").map(Number);
        assert.equal(value, 256);
        assert.ok(peak < 1536, `${peak} MiB`);
      },
    });
  }));
