// What a program can see of its own process.
export const pause = (ms) => new Promise((resolve) => schedule(resolve, ms));

const { setTimeout: schedule } = globalThis;

/** Waits for `isSo`, though not for ever, and tells whether it came true. */
export async function eventually(isSo) {
  for (let tries = 0; tries < 300; tries++) {
    if (await isSo()) return true;
    await pause(100);
  }
  return false;
}

/** Makes the quiet spell after which memory is given back a short one. */
export function hastenIdleness() {
  globalThis.setTimeout = (callback, delay = 0) => schedule(callback, Math.min(delay, 300));
}

export const residentMiB = () => Deno.memoryUsage().rss / 2 ** 20;
