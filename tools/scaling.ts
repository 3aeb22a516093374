// `deno task scaling [--device NAME] [--only TEXT] [--large]`: time and peak memory at a usual size and ten times it.
import { parseArgs } from "node:util";
import { backendFor } from "../dispatch/devices.ts";
import { DTYPES } from "../dispatch/dtype.ts";
import { MAX_ELEMENTS } from "../dispatch/layout.ts";
import { describeDevice, init } from "../mod.ts";
import { readCommandLine } from "./command_line.ts";
import { JOBS } from "./scaling/jobs.ts";
import { checkLarge } from "./scaling/large.ts";

const SIZES = [1_000_000, 10_000_000];
const USAGE = "Usage: deno task scaling [--device cpu|webgpu] [--only TEXT] [--large]";
const OPTIONS = { device: { type: "string" }, only: { type: "string" }, large: { type: "boolean" } } as const;

async function measure(device: string, name: string, size: number): Promise<string[]> {
  const args = ["run", "-A", import.meta.resolve("./scaling/child.ts"), device, name, `${size}`];
  const { success, stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  if (!success) throw new Error(`${name} failed at ${size} elements`);
  const { milliseconds, peakBytes } = JSON.parse(new TextDecoder().decode(stdout));
  return [milliseconds.toPrecision(3), (peakBytes / 2 ** 20).toFixed(0)];
}

async function printTable(device: string, names: readonly string[]): Promise<void> {
  const print = (cells: string[]): void => console.log(`| ${cells.join(" | ")} |`);
  const titles = ["op", ...SIZES.flatMap((size) => [`ms at ${size / 1e6} M`, `peak MiB at ${size / 1e6} M`])];
  print(titles);
  print(titles.map(() => "---"));
  for (const name of names) {
    const cells = [name];
    for (const size of SIZES) cells.push(...await measure(device, name, size));
    print(cells);
  }
}

/** Just under 2 GiB, which is past any one binding, and as near 4 GiB as the device goes. */
async function checkLargeTensors(): Promise<void> {
  if (await init() === "cpu") {
    console.error("--large needs a hardware GPU, and there is none");
    Deno.exit(1);
  }
  const { maxBytes = Infinity } = backendFor();
  for (const dtype of ["uint8", "float32", "int64"] as const) {
    const sizeOf = (bytes: number): number =>
      Math.min(Math.floor(Math.min(bytes, maxBytes) / DTYPES[dtype].bytes), MAX_ELEMENTS);
    for (const size of new Set([2 ** 31 - 1, 2 ** 32 - 1].map(sizeOf))) {
      const start = performance.now(), faults = await checkLarge(dtype, size);
      const seconds = ((performance.now() - start) / 1000).toFixed(1),
        verdict = faults.length ? "WRONG" : "right";
      console.log([`${dtype}[${size}]: ${verdict}, in ${seconds} s`, ...faults].join("\n  "));
      if (faults.length > 0) Deno.exitCode = 1;
    }
  }
}

const { device: asked, only = "", large } = readCommandLine(
  USAGE,
  (args) => parseArgs({ args, options: OPTIONS }).values,
);
const device = await init(asked), names = Object.keys(JOBS).filter((name) => name.includes(only));
console.log(describeDevice());
if (large) await checkLargeTensors();
if (names.length > 0) await printTable(device, names);
