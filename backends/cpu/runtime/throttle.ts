// Decides how many threads to use. On a busy machine, or with fewer cores than reported, threads take turns on a
// core, and a job waits for whichever was interrupted.

/** Jobs in a row that must have gained nothing before threads are given up. */
const PATIENCE = 3;
/**
 * They must also have used up this credit, which gains restore. A small job loses microseconds to waking a thread,
 * and a few of those must not cost the large ones theirs. Waiting for an interrupted thread loses milliseconds.
 */
const CREDIT_MS = 10;
/** More threads are tried after so long, which doubles each time that they fail. */
const FIRST_RETRY_MS = 50, LAST_RETRY_MS = 3200;

export class Throttle {
  #limit = Infinity;
  #losses = 0;
  #credit = CREDIT_MS;
  #retryMs = FIRST_RETRY_MS;
  #changedAt = -Infinity;
  /** Whether the last change was a try with more threads. */
  #isTrying = false;

  /** Whether threads were last given up, and no more have been tried since. */
  get isBusy(): boolean {
    return this.#limit < Infinity && !this.#isTrying;
  }

  /** How many threads may work on a job that starts now. */
  allow(wanted: number, now: number): number {
    if (this.#limit < wanted && now > this.#changedAt + this.#retryMs) {
      // The last try held, so the busy spell may be over.
      if (this.#isTrying) this.#retryMs = FIRST_RETRY_MS;
      this.#isTrying = true;
      this.#limit *= 2;
      this.#changedAt = now;
    }
    return Math.min(wanted, this.#limit);
  }

  /** Takes note of a job that `threads` finished in `elapsed`, and that one alone would have in `alone`. */
  record(threads: number, elapsed: number, alone: number, now: number): void {
    this.#losses = elapsed > alone ? this.#losses + 1 : 0;
    this.#credit = Math.max(0, Math.min(this.#credit + alone - elapsed, CREDIT_MS));
    if (this.#losses < PATIENCE || this.#credit > 0) return;
    if (now >= this.#changedAt + LAST_RETRY_MS) this.#retryMs = FIRST_RETRY_MS;
    else if (this.#isTrying) this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    this.#isTrying = false;
    this.#limit = Math.max(1, threads >> 1);
    this.#losses = 0;
    this.#credit = CREDIT_MS;
    this.#changedAt = now;
  }
}
