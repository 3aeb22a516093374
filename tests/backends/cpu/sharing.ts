// Makes sure that other threads take part in every job, however few cores there are and however busy.
import { CONTROL } from "../../../backends/cpu/runtime/layout.ts";
import { Threads } from "../../../backends/cpu/runtime/threads.ts";
import { Throttle } from "../../../backends/cpu/runtime/throttle.ts";
import { ones, scope } from "../../../mod.ts";

/** How many jobs had a task done by another thread. */
export const shared = { jobs: 0 };

/** Call it before a backend is made or configured. */
export function insistOnSharing(cores) {
  Object.defineProperty(navigator, "hardwareConcurrency", { value: cores, configurable: true });
  Throttle.prototype.record = () => {};
  const { run } = Threads.prototype;
  Threads.prototype.run = function (binary, own, tasks, wanted) {
    const { words } = this.arena, epoch = words[CONTROL.epoch];
    const hasOthers = this.used > 1;
    let waits = hasOthers;
    const afterAnother = (task, scratch) => {
      if (waits && words[CONTROL.epoch] !== epoch) {
        while (Atomics.load(words, CONTROL.unclaimed) > 0 && Atomics.load(words, CONTROL.finished) === 0) {
          Atomics.wait(words, CONTROL.finished, 0, 0.2);
        }
      }
      waits = false;
      own(task, scratch);
    };
    run.call(this, binary, afterAnother, tasks, wanted);
    if (hasOthers && words[CONTROL.epoch] !== epoch) shared.jobs++;
  };
}

/** Works on `cpu`, which must be the default, until each of its threads has run a task. */
export function useAllThreads(cpu) {
  const all = `${cpu.maxThreads} of ${cpu.maxThreads} threads`;
  for (const end = Date.now() + 120_000; cpu.maxThreads > 1 && !cpu.description.includes(all);) {
    if (Date.now() > end) throw new Error(`the threads did not come: ${cpu.description}`);
    scope(() => void ones(2 ** 21).sin());
  }
}
