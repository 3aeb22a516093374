// The library from its sources: in a clone, and imported by URL.
import assert from "node:assert/strict";
import { assertCharts, checkBackends, inNewFolder, ROOT, run } from "./outside.ts";

Deno.test("a clone of the last commit", (t) =>
  inNewFolder(async (folder) => {
    const deno = (...args) => run(folder, Deno.execPath(), args);
    await run(folder, "git", ["clone", "--quiet", "--depth=1", ROOT.href, "tenon"]);
    await t.step("runs the start task", async () => {
      assertCharts(await deno("task", "--config", "tenon/deno.json", "start", "stamps.npy"));
    });
    const imports = { "@tenon/tensor": "./tenon/mod.ts" };
    await Deno.writeTextFile(`${folder}/deno.json`, JSON.stringify({ imports }));
    await checkBackends(t, folder, "@tenon/tensor", (file) => deno("run", file));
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

Deno.test("by URL, with no import map and no other permission, the library", (t) =>
  withServer(async ({ url, folder, deno }) => {
    await checkBackends(t, folder, `${url}/mod.ts`, deno);
    await t.step("runs the timestamps program", async () => {
      assert.match(
        await deno(`${url}/examples/timestamps.ts`),
        /^Input: 1000000 timestamps[^]*^On a weekend: 15\./m,
      );
    });
  }));
