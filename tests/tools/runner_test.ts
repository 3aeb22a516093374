// What `deno task test` makes of files that pass, fail and die.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const RUNNER = fileURLToPath(new URL("../../tools/test.ts", import.meta.url));
const DIE = 'Deno.kill(Deno.pid, "SIGKILL")';

/** Runs one file of tests, and counts how often it was started. */
async function run(code, ...flags) {
  const cwd = await Deno.makeTempDir();
  try {
    const prologue = 'Deno.writeTextFileSync("starts", "x", { append: true });\n';
    await Deno.writeTextFile(join(cwd, "some_test.ts"), prologue + code);
    const args = ["run", "-A", RUNNER, "some_test.ts", ...flags];
    // Colours stay on, as in a terminal. These files need no adapter, even under CI.
    const { NO_COLOR: _, CI: __, ...env } = Deno.env.toObject();
    const { code: status, stdout } = await new Deno.Command(Deno.execPath(), {
      args,
      cwd,
      env,
      clearEnv: true,
    }).output();
    const out = new TextDecoder().decode(stdout).trimEnd(), starts = Deno.statSync(join(cwd, "starts")).size;
    return { out, outcome: [status, starts, out.split("\n").at(-1)] };
  } finally {
    await Deno.remove(cwd, { recursive: true });
  }
}

Deno.test("passes and failures are counted", async () => {
  const code = 'Deno.test("right", () => {}); Deno.test("wrong", () => { throw 1; });';
  assert.deepEqual((await run(code)).outcome, [1, 1, "1 passed, 1 failed"]);
  assert.deepEqual((await run(code, "--filter", "right")).outcome, [0, 1, "1 passed, 0 failed, 1 skipped"]);
});

Deno.test("a file that does not load is a failure", async () => {
  const { out, outcome } = await run("throw 1;");
  assert.deepEqual(outcome, [1, 1, "0 passed, 1 failed"]);
  assert.match(out, /^Failed: some_test.ts/m);
});

Deno.test("a death is a failure that names the file and the test, and nothing runs again", async () => {
  const { out, outcome } = await run(`
    Deno.test("first", () => {});
    Deno.test("fatal", async (t) => {
      await t.step("a step", () => console.log("printed ... ok"));
      ${DIE};
    });
    Deno.test("never", () => {});`);
  assert.deepEqual(outcome, [1, 1, "1 passed, 1 failed"]);
  assert.match(out, /^Failed: some_test.ts died of SIGKILL during the test "fatal"$/m);
});

Deno.test("so is a death after every test has passed, or before any has begun", async () => {
  const late = await run(`Deno.test("last", () => {});
    addEventListener("unload", () => { for (const end = Date.now() + 500; Date.now() < end;); ${DIE}; });`);
  assert.deepEqual(late.outcome, [1, 1, "1 passed, 1 failed"]);
  assert.match(late.out, /^Failed: some_test.ts died of SIGKILL after the test "last"$/m);
  const early = await run(DIE);
  assert.deepEqual(early.outcome, [1, 1, "0 passed, 1 failed"]);
  assert.match(early.out, /^Failed: some_test.ts died of SIGKILL before its first test$/m);
});
