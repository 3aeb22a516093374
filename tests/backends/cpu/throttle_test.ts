import assert from "node:assert/strict";
import { Throttle } from "../../../backends/cpu/runtime/throttle.ts";

/** The threads that each of a row of jobs gets, one every 10 ms, where only up to `cores(now)` gain anything. */
function simulate(jobs, cores) {
  const throttle = new Throttle();
  return Array.from({ length: jobs }, (_, job) => {
    const now = 10 * job, threads = throttle.allow(16, now);
    if (threads > 1) throttle.record(threads, threads > cores(now) ? 9 : 1, 5, now);
    return threads;
  });
}

Deno.test("threads that gain are kept, even if a job now and then loses", () => {
  assert.deepEqual(new Set(simulate(500, (now) => now % 30 === 0 ? 1 : 16)), new Set([16]));
});

Deno.test("with fewer cores than reported, nearly all jobs get no more threads than cores", () => {
  for (const cores of [1, 2, 4]) {
    const late = simulate(3000, () => cores).slice(1000);
    assert(late.filter((threads) => threads === cores).length > 0.95 * late.length);
  }
});

Deno.test("the threads come back after a busy spell", () => {
  const threads = simulate(4000, (now) => now < 20_000 ? 1 : 16);
  assert(threads.includes(1));
  assert.equal(threads.at(-1), 16);
});

Deno.test("a short busy spell costs the threads for less than a second", () => {
  const threads = simulate(300, (now) => now < 150 ? 1 : 16);
  assert(threads.includes(1));
  assert.deepEqual(new Set(threads.slice(100)), new Set([16]));
});

Deno.test("small jobs that lose a little do not keep the threads from large ones after a busy spell", () => {
  const throttle = new Throttle();
  let threads;
  for (let now = 0; now < 30_000; now++) {
    threads = throttle.allow(16, now);
    const [elapsed, alone] = now < 20_000 ? [9, 5] : now % 8 === 0 ? [4 / threads, 4] : [0.08, 0.05];
    if (threads > 1) throttle.record(threads, elapsed, alone, now);
  }
  assert.equal(threads, 16);
});

Deno.test("small losses that nothing repays do cost the threads, which wait awake again in the next try", () => {
  const throttle = new Throttle();
  for (let job = 0; job < 500; job++) throttle.record(throttle.allow(16, 0), 0.08, 0.05, 0);
  assert.deepEqual([throttle.allow(16, 0), throttle.isBusy], [8, true]);
  assert.deepEqual([throttle.allow(16, 100), throttle.isBusy], [16, false]);
});
