// `deno task verify:browser`: runs `verify` in headless Chromium, whose shader compiler is stricter than Deno's.
import { fileURLToPath } from "node:url";
import { findChromium, withPage } from "./verify/chromium.ts";
import { type CommandLine, readOptions } from "./verify/options.ts";

/** A page that has printed nothing for this long, for each run of each case, counts as hung. */
const PATIENCE_MINUTES = { short: 2, usual: 15, thorough: 60 };

// The first script reports what the bundle cannot: that it failed to load or threw at its top level.
const PAGE = `<!doctype html>
<title>Tenon verify</title>
<script>
  onerror = (message) => fetch("crash", { method: "POST", body: message });
  onunhandledrejection = ({ reason }) => onerror(String(reason));
</script>
<script type="module" src="page.js"></script>`;

/** With these a page may share memory with its workers. */
const ISOLATION = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};

async function bundle(): Promise<string> {
  const args = [
    "bundle",
    "--quiet",
    "--platform=browser",
    fileURLToPath(import.meta.resolve("./verify/page.ts")),
  ];
  const { success, stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  if (!success) throw new Error("deno bundle failed");
  return new TextDecoder().decode(stdout);
}

async function verifyInBrowser(options: CommandLine): Promise<boolean> {
  const chromium = findChromium();
  if (!chromium) throw new Error("Chromium is not on the PATH. Install it, or set CHROMIUM to its program.");
  const files = new Map([
    ["/", ["text/html", PAGE]],
    ["/page.js", ["text/javascript", await bundle()]],
    ["/options", ["application/json", JSON.stringify(options)]],
  ]);
  const { promise, resolve, reject } = Promise.withResolvers<boolean>();
  const minutes = Math.min(PATIENCE_MINUTES[options.depth] * options.runs, 24 * 60);
  const wait = () =>
    setTimeout(reject, minutes * 60_000, new Error(`The page was silent for ${minutes} minutes.`));
  let timer = wait();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url), file = files.get(pathname);
    if (file) {
      const headers = { "content-type": `${file[0]}; charset=utf-8`, ...options.isolated && ISOLATION };
      return new Response(file[1], { headers });
    }
    const body = await request.text();
    if (pathname === "/print") console.log(body);
    else if (pathname === "/done") resolve(body === "true");
    else if (pathname === "/crash") reject(new Error(`The page failed: ${body}`));
    else return new Response(null, { status: 404 });
    clearTimeout(timer);
    timer = wait();
    return new Response();
  });
  try {
    return await withPage(chromium, `http://127.0.0.1:${server.addr.port}/`, promise);
  } finally {
    await server.shutdown();
    clearTimeout(timer);
  }
}

try {
  const options = readOptions();
  if (options.onlyPairs) throw new RangeError("--pairs runs under Deno only: use deno task verify");
  Deno.exit(await verifyInBrowser(options) ? 0 : 1);
} catch (error) {
  console.error((error as Error).message);
  Deno.exit(1);
}
