// `deno task test [PATH...] [FLAG...]`: finds or installs a GPU adapter, runs `deno test` and counts the results.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { stripVTControlCharacters } from "node:util";

const DRIVER = "mesa-vulkan-drivers";

const env: Record<string, string> = Deno.build.os !== "linux" ? {} : {
  // Deno would also load OpenGL, whose teardown now and then races with the end of `deno test` and aborts it.
  DENO_WEBGPU_BACKEND: Deno.env.get("DENO_WEBGPU_BACKEND") ?? "vulkan",
  // Most of the time goes into llvmpipe compiling shaders that run once. Mesa's own optimiser still runs.
  GALLIVM_PERF: Deno.env.get("GALLIVM_PERF") ?? "nopt",
  // Some of its code is written out once for each SIMD lane, so fewer lanes compile sooner too.
  LP_NATIVE_VECTOR_WIDTH: Deno.env.get("LP_NATIVE_VECTOR_WIDTH") ?? "128",
  // Without it Mesa complains at every start.
  XDG_RUNTIME_DIR: Deno.env.get("XDG_RUNTIME_DIR") ?? "/tmp",
};

function run(
  program: string,
  args: string[],
  options: Deno.CommandOptions = {},
): Promise<Deno.CommandStatus> {
  return new Deno.Command(program, { args, env, stdin: "null", ...options }).spawn().status;
}

/** Asks in a new process, because a process looks for drivers only once. */
async function hasAdapter(): Promise<boolean> {
  const probe = "Deno.exit(await navigator.gpu?.requestAdapter() ? 0 : 1)";
  return (await run(Deno.execPath(), ["eval", probe], { stderr: "null" })).success;
}

async function provideAdapter(): Promise<boolean> {
  if (await hasAdapter()) return true;
  if (process.getuid?.() !== 0 || !existsSync("/usr/bin/apt-get")) return false;
  console.log(`No WebGPU adapter was found. Installing ${DRIVER}, a software one, with apt-get.`);
  const options = { env: { DEBIAN_FRONTEND: "noninteractive" } };
  await run("apt-get", ["update", "-qq"], options);
  await run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", DRIVER], options);
  return await hasAdapter();
}

interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

function countResults(junit: string): Counts {
  const count = (pattern: RegExp): number => junit.match(pattern)?.length ?? 0;
  const failed = count(/<(failure|error)\b/g), skipped = count(/<skipped\b/g);
  return { passed: count(/<testcase\b/g) - failed - skipped, failed, skipped };
}

interface Outcome extends Counts {
  /** If the file failed, a line that names it. */
  readonly failure?: string;
}

/** A process that dies may have written no report, so what it printed must tell how far it came. */
function outcomeOfDeath(file: string, signal: string, printed: string): Outcome {
  const plain = stripVTControlCharacters(printed)
    .replace(/^-+ (?:\S+ )?output -+\n[^]*?(?:^-+ (?:\S+ )?output end -+$|(?![^]))/gm, "");
  // A test is named as it starts, and again with its result if it has printed or run steps since.
  const lines = Array.from(plain.matchAll(/^(\S.*) \.\.\.(?: (ok|FAILED|ignored)\b.*)?$/gm));
  const count = (result: string): number => lines.filter((line) => line[2] === result).length;
  const last = lines.at(-1);
  const when = last ? `${last[2] ? "after" : "during"} the test "${last[1]}"` : "before its first test";
  const failure = `${file} died of ${signal} ${when}`;
  return { passed: count("ok"), failed: count("FAILED") + 1, skipped: count("ignored"), failure };
}

/** Runs one file, and prints its output in one piece. */
async function runFile(file: string, flags: readonly string[]): Promise<Outcome> {
  const report = await Deno.makeTempFile({ suffix: ".xml" });
  try {
    const args = ["test", "-A", "--no-check", "--permit-no-files", `--junit-path=${report}`, file, ...flags];
    const { success, signal, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, env })
      .output();
    const text = new TextDecoder(), printed = text.decode(stdout);
    console.log(`${printed}${text.decode(stderr)}`.trimEnd());
    if (signal) return outcomeOfDeath(file, signal, printed);
    const counts = countResults(await Deno.readTextFile(report));
    if (success && counts.failed === 0) return counts;
    // A file that does not load fails the run without failing any test.
    return { ...counts, failed: Math.max(counts.failed, 1), failure: file };
  } finally {
    await Deno.remove(report);
  }
}

function testFilesIn(path: string): string[] {
  if (!Deno.statSync(path).isDirectory) return [path];
  const names = readdirSync(path, { recursive: true }) as string[];
  return names.filter((name) => name.endsWith("_test.ts")).sort().map((name) => join(path, name));
}

/** Each file gets a process of its own: GPU drivers crash when several threads open and close devices at once. */
async function runTests(): Promise<Counts> {
  const firstFlag = Deno.args.findIndex((arg) => arg.startsWith("-"));
  const flags = firstFlag < 0 ? [] : Deno.args.slice(firstFlag);
  const paths = Deno.args.slice(0, Deno.args.length - flags.length);
  const waiting = (paths.length > 0 ? paths : ["tests"]).flatMap(testFilesIn);
  const total = { passed: 0, failed: 0, skipped: 0 }, failures: string[] = [];
  const work = async (): Promise<void> => {
    for (let file; (file = waiting.shift());) {
      const outcome = await runFile(file, flags);
      for (const key of ["passed", "failed", "skipped"] as const) total[key] += outcome[key];
      if (outcome.failure) failures.push(outcome.failure);
    }
  };
  // One more than there are cores, since some tests mostly wait.
  const jobs = Number(Deno.env.get("DENO_JOBS")) || navigator.hardwareConcurrency + 1;
  await Promise.all(Array.from({ length: jobs }, work));
  for (const failure of failures) console.log(`Failed: ${failure}`);
  return total;
}

const adapter = await provideAdapter();
const advice = `For a software one, on Debian or Ubuntu, run: sudo apt-get install ${DRIVER}`;
if (!adapter && Deno.env.get("CI") === "true") {
  console.error(`No WebGPU adapter was found, which is a failure under CI=true. ${advice}`);
  console.log("0 passed, 1 failed");
  Deno.exit(1);
}
const { passed, failed, skipped } = await runTests();
if (!adapter) console.log(`No WebGPU adapter was found, so the GPU tests were skipped. ${advice}`);
console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
Deno.exit(failed > 0 ? 1 : 0);
