// Threads in whole processes, and in hosts that lack something. Node's turn is in tests/system/package.
import assert from "node:assert/strict";
import { pathOf, runDeno, runProgram } from "./run_program.ts";

Deno.test("threads need no permission, and do not keep a program from ending (cpu)", async () => {
  assert.equal(await runProgram("threaded"), 3);
});

Deno.test("small work starts no thread, idle ones sleep and then end, and new ones follow (cpu)", async () => {
  assert.deepEqual(await runProgram("asleep"), {
    startsForSmall: 0,
    starts: 1,
    sleeps: true,
    isQuiet: true,
    ends: true,
    later: 3,
  });
});

const FAULTS = {
  refused: [],
  stillborn: [],
  throws: ["a thread has failed"],
  vanishes: ["a thread has stopped answering"],
};

for (const [fault, causes] of Object.entries(FAULTS)) {
  Deno.test(`work finishes or fails clearly, and recovers, when a thread is faulty: ${fault} (cpu)`, async () => {
    const { errors, ...rest } = await runProgram("faulty", [fault]);
    assert.deepEqual(errors.map((error) => error.match(/^Error: Cannot run \w+: (.*?);/)?.[1]), causes);
    assert.deepEqual(rest, { alone: 1, later: 2, sum: 2 ** 19 });
  });
}

for (const how of ["missing", "forbidden", "memoryless", "jitless"]) {
  Deno.test(`without WebAssembly the reference's kernels run: ${how} (cpu)`, async () => {
    assert.deepEqual(
      await runProgram("without_wasm", [how], how === "jitless" ? ["--v8-flags=--jitless"] : []),
      {
        values: [4096 * 4097, 6, 5_462_016],
        device: "cpu",
        description: "CPU (JavaScript, one thread: WebAssembly is not available)",
      },
    );
  });
}

Deno.test("a Worker has threads, which go when it closes or is terminated (cpu)", async () => {
  const endings = ["closes", "terminated", "interrupted"];
  for (
    const outcome of await Promise.all(endings.map((ending) => runProgram("in_worker", [ending], ["-A"])))
  ) {
    assert.deepEqual(outcome, { used: 3, ended: true });
  }
});

Deno.test("threads leak nothing that the sanitizers of deno test can see (cpu)", async () => {
  const flags = ["--no-check", "--no-prompt", "--sanitize-ops", "--sanitize-resources"];
  assert.match(await runDeno("test", ...flags, pathOf("sanitized")), /2 passed \| 0 failed/);
});
