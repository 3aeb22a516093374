import assert from "node:assert/strict";
import { RUNS } from "../../support/effort.ts";

/** Runs a file of programs/ in a process of its own, which must end by itself, and parses what it prints. */
export async function runProgram<T>(name: string, ...args: (string | number)[]): Promise<T> {
  const program = import.meta.resolve(`./programs/${name}.ts`), text = new TextDecoder();
  const { success, signal, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--v8-flags=--expose-gc", program, ...args.map(String)],
  }).output();
  assert(success, `${name} failed: ${signal ?? ""} ${text.decode(stderr)}`);
  return JSON.parse(text.decode(stdout));
}

/** Runs a loop of programs/loop.ts, at its full length if TENON_RUNS is above 1. */
export async function runLoop(
  name: string,
  [short, full]: readonly number[],
  device = "webgpu",
): Promise<Record<string, unknown>> {
  const rounds = RUNS > 1 ? full : short;
  const outcome = await runProgram<Record<string, unknown>>("loop", name, rounds, device);
  assert.equal(outcome.value, rounds);
  return outcome;
}
