// Decides whether kernels run their scouts. They halve the time of a sum on an Intel Xeon and double it on an AMD EPYC,
// and a program cannot ask which it runs on. So now and then the tasks of a launch take turns with and without.
import { CONTROL } from "./layout.ts";
import type { Run } from "./threads.ts";

/** The first launches that are long enough are all trials, and then one after each pause. */
const FIRST_TRIALS = 8, PAUSE_MS = 250;
/** Scouts also serve the task after their own, so a turn has two, of which the second is timed. */
const TURN = 2, MIN_TURNS = 2;
/** The lead is a sum of the logarithms of speed-ups. It is bounded, so that it can change sides. */
const MAX_LEAD = 2, MAX_GAIN = 0.5;

const clamp = (x: number, most: number): number => Math.max(-most, Math.min(x, most));
const median = (times: number[]): number => times.sort((a, b) => a - b)[times.length - 1 >> 1];

export class Scouting {
  #trials = 0;
  #dueAt = -Infinity;
  #lead = 0;

  constructor(readonly now: () => number = () => performance.now()) {}

  /**
   * `launch` runs the tasks of a kernel that has scouts. This thread's share, about `ownTasks`, goes through the function
   * that it is given.
   */
  run(words: Int32Array, ownTasks: number, run: Run, launch: (run: Run) => void): void {
    words[CONTROL.scouts] = Number(this.#lead > 0);
    if (ownTasks < 2 * MIN_TURNS * TURN || this.now() < this.#dueAt) return launch(run);
    const times: number[][] = [[], []];
    let done = 0;
    launch((task, scratch) => {
      const scouts = words[CONTROL.scouts] = (this.#trials + Math.floor(done / TURN)) % 2,
        start = this.now();
      run(task, scratch);
      if (++done % TURN === 0) times[scouts].push(this.now() - start);
    });
    if (++this.#trials >= FIRST_TRIALS) this.#dueAt = this.now() + PAUSE_MS;
    if (times.some(({ length }) => length < MIN_TURNS)) return;
    // A coarse clock may give 0 for both.
    const gain = Math.log(median(times[0]) / median(times[1])) || 0;
    this.#lead = clamp(this.#lead + clamp(gain, MAX_GAIN), MAX_LEAD);
  }
}
