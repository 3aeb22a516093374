// `deno task bench:startup`: what a program pays before its first result, and what it compiles.
import type { Gpu } from "../backends/webgpu/runtime/gpu.ts";

const RUNS = 5;

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** What any WebGPU program pays. */
async function adapterAlone(): Promise<Record<string, number>> {
  return {
    "adapter and device alone": await timed(async () =>
      await (await navigator.gpu.requestAdapter())!.requestDevice()
    ),
  };
}

type Tenon = typeof import("../mod.ts");

/** Deno loads a static import before the clock starts, and a computed one now. */
const importTenon = (): Promise<Tenon> => import(new URL("../mod.ts", import.meta.url).href);

async function onCpu(): Promise<Record<string, number>> {
  let tenon!: Tenon;
  return {
    "import": await timed(async () => tenon = await importTenon()),
    "CPU: first result": await timed(() => tenon.tensor([1, 2, 3]).add(1).data()),
    "CPU: first mul": await timed(() => tenon.tensor([1, 2, 3]).mul(2).data()),
    "CPU: first softmax": await timed(() => tenon.tensor([1, 2, 3]).softmax().data()),
  };
}

async function onGpu(): Promise<Record<string, number>> {
  const tenon = await importTenon();
  const times = {
    "init": await timed(() => tenon.init("webgpu")),
    "first result": await timed(() => tenon.tensor([1, 2, 3]).add(1).data()),
  };
  const { stats } = (await import("../dispatch/devices.ts")).backendFor("webgpu") as Gpu;
  const t = tenon.tensor([1, 2, 3], { dtype: "int32" }), before = stats.pipelines;
  const first = await timed(() => t.lt(0).data());
  const rest = await timed(async () => {
    for (const op of ["lt", "le", "gt", "ge", "eq", "ne"] as const) {
      for (let scalar = 0; scalar < 10; scalar++) {
        await Promise.all([t[op](scalar).data(), tenon[op](scalar + 0.5, t).data()]);
      }
    }
  });
  return {
    ...times,
    "first comparison": first,
    "120 further comparisons": rest,
    "pipelines for all 121": stats.pipelines - before,
  };
}

async function inNewProcess(part: string): Promise<Record<string, number>> {
  const args = ["run", "-A", import.meta.filename!, part];
  // A driver's cache of compiled shaders would hide what a first run costs.
  const env = { __GL_SHADER_DISK_CACHE: "0", MESA_SHADER_CACHE_DISABLE: "true" };
  const { stdout, success } = await new Deno.Command(Deno.execPath(), { args, env, stderr: "inherit" })
    .output();
  if (!success) throw new Error("Cannot measure the start: it needs a WebGPU adapter");
  return JSON.parse(new TextDecoder().decode(stdout));
}

const PARTS: Record<string, () => Promise<Record<string, number>>> = { onCpu, adapterAlone, onGpu };

if (Deno.args.length > 0) {
  console.log(JSON.stringify(await PARTS[Deno.args[0]]()));
} else {
  const runs: Record<string, number>[] = [];
  while (runs.length < RUNS) {
    const run = {};
    for (const part in PARTS) Object.assign(run, await inNewProcess(part));
    runs.push(run);
  }
  console.log(`Medians of ${RUNS} new processes; times in ms.`);
  for (const name in runs[0]) {
    console.log(`${name}: ${+runs.map((run) => run[name]).sort((a, b) => a - b)[RUNS >> 1].toFixed(1)}`);
  }
}
