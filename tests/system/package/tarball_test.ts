// The tarball of `deno pack`, unpacked as npm would install it.
import assert from "node:assert/strict";
import { HAS_ADAPTER } from "../../support/gpu_test.ts";
import { assertCharts, BY_HOUR, hoursProgram, inNewFolder, ROOT_PATH, run } from "./outside.ts";

const PACKAGE = "node_modules/@tenon/tensor";
const IN_CI = Deno.env.get("CI") === "true";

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

const THREADS_PROGRAM = `import { arange, describeDevice, init, scope } from "@tenon/tensor";
  import { isMainThread, Worker } from "node:worker_threads";
  Object.defineProperty(navigator, "hardwareConcurrency", { value: 4 });
  await init("cpu");
  const totals = new Set(), end = Date.now() + 120_000;
  while (!describeDevice().includes("4 of 4") && Date.now() < end) {
    totals.add(await scope(() => arange(2 ** 21, { dtype: "int64" }).mul(2).floorDivide(2).sum().item()));
  }
  console.log(describeDevice().match(/\\d of \\d/)[0], [...totals].join());
  if (isMainThread) new Worker(new URL(import.meta.url));`;

const FORGETFUL_PROGRAM = `import { zeros } from "@tenon/tensor";
  let x = zeros([2 ** 22]);
  for (let i = 0; i < 256; i++) x = x.add(1);
  console.log(await x.min().item(), process.resourceUsage().maxRSS >> 10);`;

Deno.test("the tarball", (t) =>
  inNewFolder(async (folder) => {
    const deno = (...args) => run(folder, Deno.execPath(), args), node = (...args) => run(folder, NODE, args);
    await run(ROOT_PATH, Deno.execPath(), ["pack", "--allow-dirty", "--output", `${folder}/tenon.tgz`]);
    await Deno.mkdir(`${folder}/${PACKAGE}`, { recursive: true });
    await run(folder, "tar", ["-xzf", "tenon.tgz", "--strip-components=1", "-C", PACKAGE]);
    const files = {
      "package.json": JSON.stringify({ type: "module", dependencies: { "@tenon/tensor": "file:tenon.tgz" } }),
      "start.js": `import "@tenon/tensor/timestamps";`,
      "webgpu.js": hoursProgram("@tenon/tensor", "webgpu"),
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

    await t.step({
      name: "computes on the GPU under Deno",
      ignore: !HAS_ADAPTER && !IN_CI,
      fn: async () => assert.deepEqual(JSON.parse(await deno("run", "webgpu.js")), BY_HOUR),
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
        assert.equal(await node("threads.js"), `4 of 4 ${2 ** 20 * (2 ** 21 - 1)}\n`.repeat(2));
        const [value, peak] = (await node("forgetful.js")).split(" ").map(Number);
        assert.equal(value, 256);
        assert.ok(peak < 1536, `${peak} MiB`);
      },
    });
  }));
