// `deno task bench:forgetful`: what a synchronous loop on the CPU pays for disposing nothing.
import process from "node:process";
import { init, zeros } from "../mod.ts";

const TOTAL_BYTES = 2 ** 34, SIZES = [2 ** 16, 2 ** 20, 2 ** 24, 2 ** 26];
const MODES = ["disposes", "forgets", "forgets, portable"];

async function loop(bytes: number, mode: string): Promise<string> {
  await init("cpu", { threads: 1, portable: mode.endsWith("portable") });
  let x = zeros([bytes / 4]);
  const start = performance.now();
  for (let passed = 0; passed < TOTAL_BYTES; passed += bytes) {
    const old = x;
    x = x.add(1);
    if (mode === "disposes") old.dispose();
  }
  return `${((performance.now() - start) / 1000).toFixed(1)} s, ${process.resourceUsage().maxRSS >> 10} MiB`;
}

async function inNewProcess(bytes: number, mode: string): Promise<string> {
  const args = ["run", "-A", import.meta.filename!, `${bytes}`, mode];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  return new TextDecoder().decode(stdout).trim();
}

if (Deno.args.length > 0) console.log(await loop(Number(Deno.args[0]), Deno.args[1]));
else {
  console.log(`| tensor | ${MODES.join(" | ")} |\n|${" --- |".repeat(MODES.length + 1)}`);
  for (const bytes of SIZES) {
    const cells: string[] = [];
    for (const mode of MODES) cells.push(await inNewProcess(bytes, mode));
    console.log(
      `| ${bytes < 2 ** 20 ? `${bytes >> 10} KiB` : `${bytes >> 20} MiB`} | ${cells.join(" | ")} |`,
    );
  }
}
