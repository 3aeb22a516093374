// The library from its sources: in a clone, and imported by URL.
import assert from "node:assert/strict";
import { gpuTest } from "../../support/gpu_test.ts";
import { assertCharts, BY_HOUR, hoursProgram, inNewFolder, ROOT, run } from "./outside.ts";

Deno.test("a clone of the last commit runs the start task", () =>
  inNewFolder(async (folder) => {
    await run(folder, "git", ["clone", "--quiet", "--depth=1", ROOT.href, "tenon"]);
    const args = ["task", "--config", "tenon/deno.json", "start", "stamps.npy"];
    assertCharts(await run(folder, Deno.execPath(), args));
  }));

/** Serves the checkout, and gives `fn` its URL and a way to run a module that may import from there. */
function withServer(fn) {
  return inNewFolder(async (folder) => {
    const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
      const file = await Deno.readFile(new URL(`.${new URL(request.url).pathname}`, ROOT)).catch(() => null);
      return new Response(file, { status: file ? 200 : 404, headers: { "content-type": "text/typescript" } });
    });
    const host = `127.0.0.1:${server.addr.port}`;
    // A cache of its own, or a port that comes up again would find old sources.
    const env = { DENO_DIR: `${folder}/cache`, NO_PROXY: "127.0.0.1" };
    const deno = (...args) =>
      run(
        folder,
        Deno.execPath(),
        ["run", "--no-config", "--no-npm", `--allow-import=${host}`, ...args],
        env,
      );
    try {
      await fn({ url: `http://${host}`, folder, deno });
    } finally {
      await server.shutdown();
    }
  });
}

for (const [device, test] of [["cpu", Deno.test], ["webgpu", gpuTest]]) {
  test(`mod.ts works by URL with no import map and no other permission, on ${device}`, () =>
    withServer(async ({ url, folder, deno }) => {
      await Deno.writeTextFile(`${folder}/main.js`, hoursProgram(`${url}/mod.ts`, device));
      assert.deepEqual(JSON.parse(await deno("main.js")), BY_HOUR);
    }));
}

Deno.test("the timestamps program runs by URL with no other permission", () =>
  withServer(async ({ url, deno }) => {
    assert.match(
      await deno(`${url}/examples/timestamps.ts`),
      /^Input: 1000000 timestamps[^]*^On a weekend: 15\./m,
    );
  }));
