import assert from "node:assert/strict";

/** Only a hang lasts this long. */
const HANG_MS = 300_000;

export const pathOf = (name) => import.meta.resolve(`./programs/${name}.ts`);

/** Runs Deno, which must succeed and end by itself, and gives what it printed. */
export async function runDeno(...args) {
  const options = { args, signal: AbortSignal.timeout(HANG_MS), env: { NO_COLOR: "1" } },
    text = new TextDecoder();
  const { success, signal, stdout, stderr } = await new Deno.Command(Deno.execPath(), options).output();
  assert(success, `${args.join(" ")} failed: ${signal ?? ""} ${text.decode(stdout)} ${text.decode(stderr)}`);
  return text.decode(stdout);
}

/** Runs a file of programs/, with no permission unless `flags` give one, and parses what it prints. */
export async function runProgram(name, args = [], flags = []) {
  return JSON.parse(await runDeno("run", "--no-prompt", ...flags, pathOf(name), ...args.map(String)));
}
