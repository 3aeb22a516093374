// Times Tenon beside its peers on the same inputs. See `deno task bench --help`.
import { resolve } from "node:path";
import { sizeOf } from "../dispatch/layout.ts";
import { init } from "../mod.ts";
import { expectedOf } from "./check.ts";
import { CPU_ROWS } from "./cpu_rows.ts";
import { byteLength, settleInput } from "./inputs.ts";
import { openJax } from "./libraries/jax.ts";
import { openLoop } from "./libraries/loop.ts";
import { openNumpy, openTorch } from "./libraries/python.ts";
import { openTenon } from "./libraries/tenon.ts";
import { openTfjs } from "./libraries/tfjs.ts";
import type { Job, Library } from "./library.ts";
import { measure, messageOf, type Outcome, type Timing } from "./measure.ts";
import { CPU_PEERS, GPU_PEERS, type Options, parseOptions, USAGE } from "./options.ts";
import { makeReport, type Result, showOutcome, showReport } from "./report.ts";
import { COPY, type Row, ROWS } from "./rows.ts";

/** The largest buffer under WebGPU's default limits. */
const PORTABLE_MAX_BYTES = 2 ** 28;
/** An idle GPU takes about this long to reach its full clock speed, and a CPU to start its threads. */
const WARM_UP_MS = 1000;

function jobFor(row: Row, size: number, portable: boolean): Job {
  const inputs = row.inputs.map((spec) => settleInput(spec, size));
  const tooLarge = portable && inputs.some((input) => byteLength(input) > PORTABLE_MAX_BYTES);
  return tooLarge && size > 4 ? jobFor(row, size / 2, portable) : { row, inputs, portable };
}

async function openPeers({ peers, python }: Options, gpu: boolean): Promise<Library[]> {
  const openers = {
    "one-thread": () => Promise.resolve(openTenon("cpu", 1)),
    loop: () => Promise.resolve(openLoop()),
    torch: () => openTorch(gpu, python),
    jax: () => openJax(gpu),
    tfjs: () => openTfjs(gpu ? "webgpu" : "cpu"),
    "tfjs-wasm": () => openTfjs("wasm"),
    numpy: () => openNumpy(python),
  };
  const opened = await Promise.all(
    (peers ?? (gpu ? GPU_PEERS : CPU_PEERS)).map((peer) =>
      openers[peer]().then((library) => [library], (error) => {
        console.error(`Leaving out ${peer}: ${messageOf(error)}`);
        return [];
      })
    ),
  );
  return opened.flat();
}

async function runJob(libraries: readonly Library[], job: Job, timing: Timing): Promise<Result> {
  const { row, inputs } = job, expected = await expectedOf(job);
  const outcomes: Record<string, Outcome> = {};
  for (const library of libraries) {
    const outcome = await measure(library, job, expected, timing);
    if (outcome) outcomes[library.name] = outcome;
  }
  const inputBytes = inputs.reduce((sum, input) => sum + byteLength(input), 0);
  const bytes = row.bytes?.(inputBytes, expected.bytes) ?? inputBytes + expected.bytes;
  return { name: row.name, elements: sizeOf(inputs[0].shape), bytes, outcomes };
}

/** Runs the jobs, of which the first is the copy, and says whether Tenon got all of them right. */
async function runJobs(
  libraries: readonly Library[],
  jobs: Job[],
  timing: Timing,
  options: Options,
): Promise<boolean> {
  // `deno task` moves to the project's root, and names the folder that the user was in.
  const json = options.json && resolve(Deno.env.get("INIT_CWD") ?? ".", options.json);
  const results: Result[] = [];
  await runJob([libraries[0]], jobs[0], { budget: WARM_UP_MS });
  const devices = Object.fromEntries(libraries.map(({ name, description }) => [name, description]));
  for (const [index, job] of jobs.entries()) {
    const result = await runJob(libraries, job, timing);
    results.push(result);
    const times = Object.entries(result.outcomes).map(([name, outcome]) => `${name} ${showOutcome(outcome)}`);
    console.error(`[${index + 1}/${jobs.length}] ${result.name}, ms: ${times.join(", ")}`);
    if (json) await Deno.writeTextFile(json, `${JSON.stringify(makeReport(devices, results), null, 2)}\n`);
    const needed = new Set(jobs.slice(index + 1).flatMap(({ inputs }) => inputs.map(({ key }) => key)));
    await Promise.allSettled(libraries.map(async (library) => await library.keepOnly(needed)));
  }
  console.log(showReport(makeReport(devices, results)));
  return results.every(({ outcomes: { Tenon: ours } }) => "wrong" in ours && ours.wrong === 0);
}

function chooseRows(only: RegExp | undefined, gpu: boolean, heavy: boolean): readonly Row[] {
  if (gpu) return ROWS.filter((row) => only?.test(row.name) ?? (heavy || !row.heavy));
  if (!only) return CPU_ROWS;
  const others = ROWS.filter((row) =>
    !row.portable && !row.heavy && !CPU_ROWS.some(({ name }) => name === row.name)
  );
  return [...CPU_ROWS, ...others].filter((row) => only.test(row.name));
}

async function main(options: Options): Promise<boolean> {
  const best = await init(), device = await init(options.device ?? best, { portable: options.portable });
  const gpu = device !== "cpu", size = options.size ?? (!gpu ? 2 ** 24 : device === best ? 2 ** 26 : 2 ** 18);
  const timing = { budget: 1000 * (options.seconds ?? (gpu ? 0.3 : 0.1)), best: options.best };
  const rows = chooseRows(options.only, gpu, device === best && !options.portable);
  if (rows.length === 0) throw new Error(`no row on ${device} matches ${options.only}`);
  const jobs = [COPY, ...rows].map((row) =>
    jobFor(row, Math.min(size, row.maxSize ?? size), options.portable || row.portable === true)
  );
  const libraries = [openTenon(device), ...await openPeers(options, gpu)];
  // A peer's stray rejection shows in its results, and must not end the run.
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    console.error(`Unhandled rejection: ${messageOf(event.reason)}`);
  });
  try {
    return await runJobs(libraries, jobs, timing, options);
  } finally {
    for (const library of libraries) await library.close?.();
  }
}

try {
  const options = parseOptions(Deno.args);
  if (options.help) console.log(USAGE);
  // The peers' devices would keep the process alive.
  else Deno.exit(await main(options) ? 0 : 1);
} catch (error) {
  console.error(`Cannot run the benchmark: ${messageOf(error)}`);
  Deno.exit(2);
}
