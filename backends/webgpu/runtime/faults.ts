// WebGPU reports errors late, and goes on with zeros meanwhile. So each piece of memory remembers the checks
// of all the work that went into it, and a read waits for them.

/** Whether one piece of GPU work went well. */
export class Check {
  /** Undefined while it is not known, null if all went well. */
  fault: Error | null | undefined;
  /** It may be known that the work failed before it is known why. */
  failed = false;
  readonly settled: Promise<Error | null>;

  /** `evidence` may tell, ahead of the outcome, that all went well. */
  constructor(outcome: Promise<Error | null>, public evidence?: () => boolean) {
    this.settled = outcome.then((fault) => {
      this.evidence = undefined;
      this.failed = fault !== null;
      return this.fault = fault;
    });
  }
}

/** The same check, with another error. */
export function explained(check: Check, explain: (fault: Error) => Error): Check {
  if (check.fault === null) return check;
  return Object.assign(new Check(check.settled.then((fault) => fault && explain(fault)), check.evidence), {
    failed: check.failed,
  });
}

export const PASSED: Check = new Check(Promise.resolve(null));
PASSED.fault = null;

/** The checks that have not yet passed. */
export type FaultRecord = readonly Check[];

export const SOUND: FaultRecord = [];

/** A longer record is folded into one check, so that a long chain of ops costs no more than a short one. */
const MAX_RECORD_LENGTH = 8;

/** The first fault in a record, once all its checks are known. */
export async function faultIn(record: FaultRecord): Promise<Error | null> {
  for (const check of record) {
    const fault = check.fault === undefined ? await check.settled : check.fault;
    if (fault) return fault;
  }
  return null;
}

/** Adds to `record` those of `checks` that it lacks and that have not passed. */
export function inherit(record: Check[], checks: FaultRecord): void {
  for (const check of checks) if (check.fault !== null && !record.includes(check)) record.push(check);
}

export function hasFailed(record: FaultRecord): boolean {
  return record.some((check) => check.failed);
}

/** Whether it can be told without a wait that every check has passed. */
export function isSoundNow(record: FaultRecord): boolean {
  return record.every((check) => check.fault === null || check.evidence?.());
}

export function shorten(record: FaultRecord): FaultRecord {
  if (record.length <= MAX_RECORD_LENGTH) return record;
  const folded = new Check(faultIn(record), isSoundNow.bind(undefined, record));
  folded.failed = hasFailed(record);
  return [folded];
}

const FILTERS: readonly GPUErrorFilter[] = ["validation", "out-of-memory", "internal"];

/** What some WebGPU calls threw, and what their error scopes will say. */
interface Watched {
  readonly thrown: unknown;
  readonly scopes: readonly Promise<GPUError | null>[];
}

function runInScopes(device: GPUDevice, work: () => void): Watched {
  let thrown: unknown;
  for (const filter of FILTERS) device.pushErrorScope(filter);
  try {
    work();
  } catch (error) {
    thrown = error;
  }
  return { thrown, scopes: FILTERS.map(() => device.popErrorScope()) };
}

function outcomeOf(action: string, { thrown, scopes }: Watched): Promise<Error | null> {
  const failure = (cause: unknown): Error =>
    new Error(`The GPU failed to ${action}: ${(cause as Error).message || "out of memory"}`, { cause });
  return Promise.all(scopes).then((errors) => {
    const error = thrown ?? errors.find((found) => found);
    return error ? failure(error) : null;
  }, failure);
}

/**
 * Deno settles an error scope as it is popped, and `Deno.inspect` shows that without a wait. No specification
 * promises either. Only early errors and early reads get here, and `portable` has neither.
 */
function glance({ scopes }: Watched): string[] {
  const { Deno: deno } = globalThis as { Deno?: { inspect(value: unknown): string } };
  return scopes.map((scope) => deno?.inspect(scope) ?? "unknown");
}

/** Any answer but the expected one leaves the matter to the wait. */
function looksSound(watched: Watched): boolean {
  return !watched.thrown && glance(watched).every((text) => text === "Promise { null }");
}

function checkOf(action: string, watched: Watched): Check {
  return new Check(outcomeOf(action, watched), () => looksSound(watched));
}

/** Runs `work` in error scopes of its own. `action` completes "The GPU failed to …". */
export function watch(device: GPUDevice, action: string, work: () => void): Check {
  return checkOf(action, runInScopes(device, work));
}

/** Like `watch`, for work whose failure should be known before anything uses its result. With `peek`, it is. */
export function checkNow(device: GPUDevice, action: string, peek: boolean, work: () => void): Check {
  const watched = runInScopes(device, work);
  if (peek && looksSound(watched)) return PASSED;
  const check = checkOf(action, watched);
  check.failed = watched.thrown !== undefined ||
    (peek && glance(watched).some((text) => /GPU\w+Error/.test(text)));
  return check;
}
