// Compares random operand pairs of the exact ops in bulk. The reference is the slow side, so it takes all cores.
import type { Share } from "./child.ts";
import type { Tally } from "./compare.ts";
import type { PairOptions } from "./plan.ts";

/** Each process opens a device, which takes time and GPU memory. */
const MAX_PROCESSES_PER_MODE = 8;
const SHOWN_FAULTS = 20;

async function runShare(share: Share): Promise<Tally> {
  const args = ["run", "-A", import.meta.resolve("./child.ts"), JSON.stringify(share)];
  const { success, code, stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" })
    .output();
  if (success) return JSON.parse(new TextDecoder().decode(stdout));
  return { compared: 0, faults: [`a process ended with status ${code}`] };
}

/** Whether every pair was compared, and gave the reference's bits. */
export async function verifyPairs(
  options: PairOptions & Pick<Share, "device">,
  print: (line: string) => void,
): Promise<boolean> {
  const count = Math.min(Math.ceil(navigator.hardwareConcurrency / 2), MAX_PROCESSES_PER_MODE);
  const start = performance.now(), { device, pairs, ops, seed } = options;
  const tallies = await Promise.all(
    Array.from(
      { length: 2 * count },
      (_, i) => runShare({ device, pairs, ops, seed, portable: i >= count, index: i % count, count }),
    ),
  );
  const [native, portable] = [tallies.slice(0, count), tallies.slice(count)]
    .map((some) => some.reduce((sum, { compared }) => sum + compared, 0));
  const [all, ...modes] = [native + portable, native, portable].map((n) => n.toLocaleString("en-US"));
  const seconds = ((performance.now() - start) / 1000).toFixed(1),
    faults = tallies.flatMap(({ faults }) => faults);
  print(
    `Compared ${all} operand pairs (${modes[0]} native, ${modes[1]} portable) in ${seconds} s, seed ${seed}.`,
  );
  for (const fault of faults.slice(0, SHOWN_FAULTS)) print(fault);
  const passed = faults.length === 0 && native + portable === pairs;
  print(passed ? "No bit is wrong." : `Failed chunks: ${faults.length}.`);
  return passed;
}
