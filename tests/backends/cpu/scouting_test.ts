import assert from "node:assert/strict";
import { CONTROL } from "../../../backends/cpu/runtime/layout.ts";
import { Scouting } from "../../../backends/cpu/runtime/scouting.ts";
import { nn, random, scope } from "../../../mod.ts";
import { CPU } from "../../support/backends.ts";

/** A machine on which a task takes so long without scouts, and with. It gives the share of tasks that had them. */
function machine() {
  const words = new Int32Array(1024);
  let clock = 0;
  const scouting = new Scouting(() => clock);
  return (times, launches, tasks = 16) => {
    let scouted = 0;
    const run = () => (clock += times[words[CONTROL.scouts]] / 5, scouted += words[CONTROL.scouts]);
    for (let i = 0; i < launches; i++) {
      // A small launch between the large ones must not use up their trials.
      scouting.run(words, 1, () => {}, (run) => run(0, 0));
      scouting.run(words, tasks, run, (run) => Array.from({ length: tasks }, (_, task) => run(task, 0)));
    }
    return scouted / launches / tasks;
  };
}

Deno.test("scouts run where they have been quicker, and a change of machine is noticed", () => {
  const share = machine();
  share([2, 1], 8);
  assert(share([2, 1], 320) > 0.95);
  share([1, 2], 400);
  assert(share([1, 2], 320) < 0.05);
});

Deno.test("too few tasks, or a clock that stands still, leave the scouts off", () => {
  for (const [times, tasks] of [[[2, 1], 5], [[0, 0], 16]]) {
    const share = machine();
    share(times, 8, tasks);
    assert(share(times, 320, tasks) < 0.05);
  }
});

Deno.test("no result depends on the scouts (cpu)", async () => {
  await CPU.use();
  const compute = () =>
    scope(() => {
      const a = random.normal([1031, 1029], { seed: 1 }), flat = a.flatten(), keys = a.reshape([3, -1, 49]);
      const all = [
        a.sum(),
        a.softmax(),
        a.argmax(1),
        a.matmul(a.slice(0)),
        flat.slice("1:").lt(flat.slice(":-1")),
        nn.attention(keys.slice(":", ":1"), keys, keys),
      ];
      return Promise.all(all.map((t) => t.bytes()));
    });
  const { run } = Scouting.prototype, usual = await compute();
  try {
    for (const scouts of [0, 1]) {
      let launches = 0;
      Scouting.prototype.run = (words, _, own, launch) => {
        launches++;
        words[CONTROL.scouts] = scouts;
        launch(own);
      };
      assert.deepEqual(await compute(), usual);
      assert(launches >= usual.length);
    }
  } finally {
    Scouting.prototype.run = run;
  }
});
