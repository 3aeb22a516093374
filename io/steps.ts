// Readers are generators that yield where they have to wait. So one reader serves both a file and a synchronous
// decoder, and its errors name the op after any wait.
import { captureContext, withPart } from "../dispatch/context.ts";
import { assert } from "../dispatch/errors.ts";

/** Work that gives a `T`. Other work calls it with `yield*`. What it yields never rejects. */
export type Steps<T> = Generator<Promise<unknown>, T, void>;

/** What `await` is to an async function. */
export function* wait<T>(promise: Promise<T>): Steps<T> {
  let outcome!: PromiseSettledResult<T>;
  yield Promise.allSettled([promise]).then(([settled]) => outcome = settled);
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}

/** Work that is done already. */
// deno-lint-ignore require-yield
export function* ready<T>(value: T): Steps<T> {
  return value;
}

/** Makes the errors of `steps` say which part of the input they are about. */
export function* inPart<T>(part: string, steps: Steps<T>): Steps<T> {
  for (;;) {
    const step = withPart(part, () => steps.next());
    if (step.done) return step.value;
    yield step.value;
  }
}

export async function runSteps<T>(steps: Steps<T>): Promise<T> {
  const resume = captureContext();
  for (;;) {
    const step = resume(() => steps.next());
    if (step.done) return step.value;
    await step.value;
  }
}

export function runNow<T>(steps: Steps<T>): T {
  const step = steps.next();
  assert(step.done, "bytes in memory to be read without a wait");
  return step.value;
}
