// A read that needs no real wait settles in a microtask, so a loop of them would never let a timer or a socket in.

/** After so long without a turn of the event loop, the next asynchronous op waits for one. */
const PATIENCE_MS = 10;

/** Browsers have no `setImmediate`, and slow a hidden page's timers to one a second. */
function nextMessage(callback: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => (port1.close(), callback());
  port2.postMessage(undefined);
}

/** Taken now, so that a test's fake timers cannot stall a read. */
const afterTurn = (globalThis as { setImmediate?(callback: () => void): void }).setImmediate ?? nextMessage;

/** The turn that is due, and when it was asked for. */
let next: { readonly turn: Promise<void>; readonly since: number } | undefined;

/** Asking takes some microseconds, so the read's caller goes on first, which takes up to so many microtasks. */
const CALLER_TICKS = 4;

async function awaitTurn(): Promise<void> {
  for (let tick = 0; tick < CALLER_TICKS; tick++) await undefined;
  await new Promise<void>((resolve) => afterTurn(resolve));
  next = undefined;
}

/** Gives `result`: at once, unless the event loop has not turned since a call that is long past. */
export function fairly<R>(result: R): R | Promise<R> {
  const now = performance.now();
  next ??= { since: now, turn: awaitTurn() };
  return now - next.since < PATIENCE_MS ? result : next.turn.then(() => result);
}
