// Defines tests that need a WebGPU adapter.

/** Whether this machine has an adapter, a software one too. */
export const HAS_ADAPTER: boolean = Boolean(await navigator.gpu?.requestAdapter());

/** Compiling shaders takes most of the tests' time. */
const IS_QUICK = Deno.env.get("TENON_QUICK") === "1";

/** Like `Deno.test`, but skipped in a quick run or without an adapter. Under `CI=true` it runs without, and so fails. */
export function gpuTest(name: string, fn: (t: Deno.TestContext) => void | Promise<void>): void {
  Deno.test({ name, fn, ignore: IS_QUICK || !HAS_ADAPTER && Deno.env.get("CI") !== "true" });
}
