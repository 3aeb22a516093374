// Work for threads, in the public API alone. It runs in every host.
import { arange, describeDevice, scope } from "../../mod.ts";

const SIZE = 2 ** 21;

export function threadsInUse(): number {
  return Number(describeDevice("cpu").match(/(\d+) of \d+ threads/)?.[1] ?? 1);
}

export function claimCores(cores: number): void {
  Object.defineProperty(navigator, "hardwareConcurrency", { value: cores, configurable: true });
}

/** Throws if the result is wrong. */
export async function checkedJob(): Promise<void> {
  using total = scope(() => arange(SIZE, { dtype: "int64", device: "cpu" }).mul(3).floorDivide(3).sum());
  const got = await total.item();
  if (got !== BigInt(SIZE * (SIZE - 1) / 2)) throw new Error(`the job gave ${got}`);
}

/** Repeats the job until so many threads have taken part, or for two minutes, and tells how many have. */
export async function workUntil(threads: number): Promise<number> {
  for (const end = Date.now() + 120_000; threadsInUse() < threads && Date.now() < end;) {
    await checkedJob();
    // A page's workers start only while it waits.
    await new Promise((resolve) => setTimeout(resolve));
  }
  await checkedJob();
  return threadsInUse();
}
