// A read that needs no real wait settles in a microtask, so a loop of them would never let a timer or a socket in.

/** After so long without a turn of the event loop, the next asynchronous op waits for one. */
const PATIENCE_MS = 10;

/** A hidden page's timers are slowed to one a second, and a test's fake ones never fire. A message always comes. */
function nextMessage(callback: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => (port1.close(), callback());
  port2.postMessage(undefined);
}

/** `setImmediate` is quicker, where there is one. Nor do the sanitizers of `deno test` take it for a leak. */
function afterTurn(callback: () => void): void {
  ((globalThis as { setImmediate?(callback: () => void): void }).setImmediate ?? nextMessage)(callback);
}

/** The first watch takes Deno 7 ms, which a program whose reads are over sooner than that should not pay. */
let watchFrom: number | undefined;
/** When the first call since the last known turn was made. */
let since: number | undefined;
let due: Promise<void> | undefined;

/** Asking takes some microseconds, so the read's caller goes on first, which takes up to so many microtasks. */
const CALLER_TICKS = 4;

async function watchForTurn(): Promise<void> {
  for (let tick = 0; tick < CALLER_TICKS; tick++) await undefined;
  afterTurn(() => since = undefined);
}

/** Gives `result`: at once, unless the event loop has not turned since a call that is long past. */
export function fairly<R>(result: R): R | Promise<R> {
  const now = performance.now();
  if (now < (watchFrom ??= now + PATIENCE_MS)) return result;
  if (since === undefined) {
    since = now;
    watchForTurn();
  }
  if (now - since < PATIENCE_MS) return result;
  due ??= new Promise<void>(nextMessage).then(() => due = since = undefined);
  return due.then(() => result);
}
