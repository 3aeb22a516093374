import assert from "node:assert/strict";

/** Runs a file of programs/ in a process of its own, which must end by itself, and parses what it prints. */
export async function runProgram<T>(name: string, ...args: (string | number)[]): Promise<T> {
  const program = import.meta.resolve(`./programs/${name}.ts`), text = new TextDecoder();
  const { success, signal, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--v8-flags=--expose-gc", program, ...args.map(String)],
  }).output();
  assert(success, `${name} failed: ${signal ?? ""} ${text.decode(stderr)}`);
  return JSON.parse(text.decode(stdout));
}
