// Shares a kernel's tasks among threads. This thread works too, and waits only for tasks that others have claimed,
// so a job never depends on a thread's being there. Each thread starts on a stretch of the tasks that is its own, and
// so finds in its cache what it wrote in the last op. Then it helps with the others.
import type { Arena } from "./arena.ts";
import { CODE, CONTROL, LINE_WORDS, MAX_CODE_BYTES, SCRATCH } from "./layout.ts";
import { Throttle } from "./throttle.ts";
import { startThreads } from "./worker.ts";

/** A kernel's one function: it does a task, in the given thread's scratch memory. */
export type Run = (task: number, scratch: number) => void;

/** A kernel, as other threads get it. */
export interface Binary {
  readonly id: number;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

/** Threads start once this much time has gone into jobs that they could have shared. It is what they cost. */
const START_AFTER_MS = 40;
/**
 * Ops tend to follow one another, and in a virtual machine a thread that has slept takes longer to come than many
 * take to run. On a busy machine only this thread waits awake, and briefly.
 */
const SPIN_MICROSECONDS = 1000, BUSY_SPIN_MICROSECONDS = 150;
/** A kernel's first jobs wait for the engine to compile it, and so say nothing of how busy the machine is. */
const COLD_JOBS = 2;
/** No task takes nearly this long. Counted in short waits, so that a suspended process does not run it out. */
const PATIENCE_MS = 60_000, WAIT_MS = 100;

const counterOf = (stretch: number): number => CONTROL.unclaimed + stretch * LINE_WORDS;
const endOf = (stretch: number, stretches: number, tasks: number): number =>
  Math.floor((stretch + 1) * tasks / stretches);

/** A thread failed or vanished in the middle of a task. */
export class ThreadFault extends Error {}

export class Threads {
  readonly #words: Int32Array;
  readonly #throttle = new Throttle();
  readonly #jobsShared = new WeakMap<Binary, number>();
  /** Counting this one. */
  #asked = 1;
  #unsharedMs = 0;
  /** Of the threads that were asked. Left long without work, they end it themselves. */
  #generation = 0;
  #published: Binary | undefined;
  /** A page's main thread may not. */
  #maySleep = true;

  constructor(readonly arena: Arena, readonly patienceMs: number = PATIENCE_MS) {
    this.#words = arena.words;
  }

  /** How many threads have run a task and not ended since, this one included. */
  get used(): number {
    return this.#haveEnded ? 1 : 1 + Atomics.load(this.#words, CONTROL.used);
  }

  get #haveEnded(): boolean {
    return Atomics.load(this.#words, CONTROL.generation) !== this.#generation;
  }

  /** Runs the tasks from 0 to below `tasks`, in any order, on at most `wanted` threads. */
  run(binary: Binary, run: Run, tasks: number, wanted: number): void {
    const words = this.#words, start = wanted > 1 && tasks > 1 ? performance.now() : undefined;
    const shares = start !== undefined && binary.bytes.length <= MAX_CODE_BYTES;
    const threads = shares ? this.#throttle.allow(wanted, start) : 1;
    if (threads === 1) {
      for (let task = 0; task < tasks; task++) run(task, SCRATCH);
      return;
    }
    if (this.#haveEnded) this.stop();
    // A try with more threads has them wait awake too, or small jobs could never show a gain.
    const stretches = Math.min(threads, tasks), isBusy = threads < wanted && this.#throttle.isBusy;
    this.#publish(binary, tasks, stretches, isBusy ? 0 : SPIN_MICROSECONDS);
    let own = 0, quickest = Infinity, before = performance.now(), stretch = 0;
    try {
      for (; stretch < stretches; stretch++) {
        const counter = counterOf(stretch), end = endOf(stretch, stretches, tasks);
        for (let left; words[counter] > 0 && (left = Atomics.sub(words, counter, 1)) > 0;) {
          own++;
          run(end - left, SCRATCH);
          const now = performance.now();
          // The last task may be a short one.
          if (end - left < tasks - 1) quickest = Math.min(quickest, now - before);
          if (this.#asked < wanted && (this.#unsharedMs += now - before) > START_AFTER_MS) {
            this.#start(wanted);
          }
          before = now;
        }
      }
    } finally {
      // After an error the rest is withdrawn. Either way, no thread may still be writing on return.
      let withdrawn = 0;
      for (; stretch < stretches; stretch++) {
        withdrawn += Math.max(0, Atomics.exchange(words, counterOf(stretch), 0));
      }
      Atomics.add(words, CONTROL.finished, own + withdrawn);
      this.#join(tasks, isBusy ? BUSY_SPIN_MICROSECONDS : SPIN_MICROSECONDS);
    }
    if (own === tasks) return;
    const now = performance.now(), earlier = this.#jobsShared.get(binary) ?? 0;
    if (earlier < COLD_JOBS) this.#jobsShared.set(binary, earlier + 1);
    else this.#throttle.record(threads, now - start!, own > 0 ? quickest * tasks : 0, now);
  }

  #publish(binary: Binary, tasks: number, stretches: number, spin: number): void {
    const words = this.#words, seats = stretches - 1;
    if (this.#published !== binary) this.arena.bytesAt(CODE, binary.bytes.length).set(binary.bytes);
    this.#published = binary;
    words[CONTROL.kernel] = binary.id;
    words[CONTROL.codeBytes] = binary.bytes.length;
    words[CONTROL.tasks] = tasks;
    words[CONTROL.stretches] = stretches;
    words[CONTROL.spin] = spin;
    words[CONTROL.finished] = 0;
    Atomics.store(words, CONTROL.seats, seats);
    for (let stretch = 0; stretch < stretches; stretch++) {
      Atomics.store(
        words,
        counterOf(stretch),
        endOf(stretch, stretches, tasks) - endOf(stretch - 1, stretches, tasks),
      );
    }
    Atomics.add(words, CONTROL.epoch, 1);
    if (Atomics.load(words, CONTROL.sleepers) > 0) Atomics.notify(words, CONTROL.epoch, Math.min(seats, 2));
  }

  #start(wanted: number): void {
    const orders = {
      memory: this.arena.memory,
      generation: this.#generation,
      first: this.#asked,
      end: wanted,
    };
    this.#asked = wanted;
    try {
      startThreads(orders);
    } catch {
      // The work goes on here.
    }
  }

  #join(tasks: number, spin: number): void {
    const words = this.#words, sleepAt = performance.now() + spin / 1000;
    for (let waited = 0, finished; (finished = Atomics.load(words, CONTROL.finished)) < tasks;) {
      if (performance.now() < sleepAt) continue;
      waited = this.#waitBeyond(finished) ? 0 : waited + WAIT_MS;
      if (waited >= this.patienceMs) throw new ThreadFault("a thread has stopped answering");
    }
    if (Atomics.exchange(words, CONTROL.failed, 0)) throw new ThreadFault("a thread has failed");
  }

  /** Whether a further task is finished within a short wait. */
  #waitBeyond(finished: number): boolean {
    const isBeyond = (): boolean => Atomics.load(this.#words, CONTROL.finished) !== finished;
    try {
      if (this.#maySleep) return Atomics.wait(this.#words, CONTROL.finished, finished, WAIT_MS), isBeyond();
    } catch {
      this.#maySleep = false;
    }
    for (const end = performance.now() + WAIT_MS; performance.now() < end;) if (isBeyond()) return true;
    return false;
  }

  /** Ends the threads. Later work may start new ones. */
  stop(): void {
    const words = this.#words;
    this.#generation = Atomics.add(words, CONTROL.generation, 1) + 1;
    Atomics.add(words, CONTROL.epoch, 1);
    Atomics.notify(words, CONTROL.epoch);
    words[CONTROL.used] = 0;
    this.#asked = 1;
    this.#unsharedMs = 0;
  }
}
