// Decides whether kernels run their scouts. They halve the time of a sum on an Intel Xeon and double it on an AMD EPYC,
// and a program cannot ask which it runs on. So now and then the tasks of a launch take turns with and without.
import { CONTROL } from "./layout.ts";
import type { Run } from "./threads.ts";

/** The first launches are all trials, and then one in so many. */
const FIRST_TRIALS = 8, TRIAL_EVERY = 32;
/** Scouts also serve the task after their own, so a turn has two, of which the second is timed. */
const TURN = 2, MIN_TURNS = 2;
/** The lead is a sum of the logarithms of speed-ups. It is bounded, so that it can change sides. */
const MAX_LEAD = 2, MAX_GAIN = 0.5;

const clamp = (x: number, most: number): number => Math.max(-most, Math.min(x, most));
const median = (times: number[]): number => times.sort((a, b) => a - b)[times.length - 1 >> 1];

export class Scouting {
  #launches = 0;
  #lead = 0;

  constructor(readonly now: () => number = () => performance.now()) {}

  /** `launch` runs the tasks of a kernel that has scouts, on this thread through the function that it is given. */
  run(words: Int32Array, run: Run, launch: (run: Run) => void): void {
    words[CONTROL.scouts] = Number(this.#lead > 0);
    if (this.#launches++ >= FIRST_TRIALS && this.#launches % TRIAL_EVERY !== 0) return launch(run);
    const times: number[][] = [[], []];
    let done = 0;
    launch((task, scratch) => {
      const scouts = words[CONTROL.scouts] = (this.#launches + Math.floor(done / TURN)) % 2,
        start = this.now();
      run(task, scratch);
      if (++done % TURN === 0) times[scouts].push(this.now() - start);
    });
    if (times.some(({ length }) => length < MIN_TURNS)) return;
    // A coarse clock may give 0 for both.
    const gain = Math.log(median(times[0]) / median(times[1])) || 0;
    this.#lead = clamp(this.#lead + clamp(gain, MAX_GAIN), MAX_LEAD);
  }
}
