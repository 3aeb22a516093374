// The bulk check of `deno task verify`.
import assert from "node:assert/strict";
import { init } from "../../mod.ts";
import { compareTask } from "../../tools/verify/pairs/compare.ts";
import { drawPairs } from "../../tools/verify/pairs/operands.ts";
import { PAIR_OPS, planTasks } from "../../tools/verify/pairs/plan.ts";
import { verifyPairs } from "../../tools/verify/pairs/mod.ts";
import { backendFor } from "../../dispatch/devices.ts";
import { gpuTest } from "../support/gpu_test.ts";
import { tamperOnce } from "../backends/webgpu/gpu_support.ts";

Deno.test("a plan has just the pairs asked for, and a billion reach every op, dtype and mode", () => {
  const plan = (pairs, seed) => planTasks({ pairs, ops: PAIR_OPS, seed });
  for (const [seed, pairs] of [1, 3e6, 1e9].entries()) {
    assert.equal(plan(pairs, seed).reduce((sum, task) => sum + task.pairs, 0), pairs);
  }
  assert.equal(plan(1e9, 0).length, plan(1e12, 0).length);
  assert.deepEqual(new Set(plan(1e9, 0).map(({ row }) => row.name)), new Set(PAIR_OPS));
});

Deno.test("pairs seldom repeat, and lean on the hard cases", () => {
  const count = 20_000,
    [a, b] = drawPairs("float64", count, 0, 0).map(({ buffer }) => new Float64Array(buffer, 0, count));
  assert(new Set(Array.from(a, (x, i) => `${x} ${b[i]}`)).size > 0.8 * count);
  const hard = [
    (x) => x !== 0 && Math.abs(x) < 2 ** -1022,
    (x) => Number.isNaN(x),
    (x) => Math.abs(x) === Infinity,
    (x) => Object.is(x, -0),
    (x, i) => Math.abs(x / b[i] - 1) < 1e-12,
  ];
  for (const isHard of hard) assert(a.filter(isHard).length > 10, String(isHard));
});

gpuTest("a wrong kernel is reported, and a right one passes", async () => {
  await init("webgpu");
  const options = { device: "webgpu", pairs: 5000, ops: ["sub"], seed: 0 },
    tally = { compared: 0, faults: [] },
    lines = [];
  const spoil = (module) => ({ ...module, code: module.code.replaceAll(" - ", " + ") });
  tamperOnce(backendFor().queue.device, "createShaderModule", spoil);
  await compareTask("webgpu", { ...planTasks(options)[0], dtype: "int32", portable: false }, 0, tally);
  assert.match(tally.faults[0], /^sub\(.+, .+\) in int32, native: \d+ of 5000 int32 results are wrong/);
  assert(await verifyPairs(options, (line) => lines.push(line)));
  assert.match(lines[0], /Compared 5,000 operand pairs/);
});
