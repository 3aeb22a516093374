// Defines one test for several backends. Its name ends in the device's, so `--filter cpu` picks the CPU's.
import { scope } from "../../mod.ts";
import { BACKENDS, REFERENCE, type Tested, WEBGPU } from "./backends.ts";
import { RUNS, SEED } from "./effort.ts";
import { gpuTest } from "./gpu_test.ts";

type Body = (tested: Tested, t: Deno.TestContext) => void | Promise<void>;

export function testOn(tested: Tested, name: string, fn: Body): void {
  const fullName = `${name} (${tested.device})`, run = (t: Deno.TestContext) => fn(tested, t);
  if (tested === WEBGPU) gpuTest(fullName, run);
  else Deno.test(fullName, run);
}

/** A test for each backend that is compared with the reference. */
export function testEachBackend(name: string, fn: Body): void {
  for (const tested of BACKENDS) testOn(tested, name, fn);
}

/** The values of `portable` to run: both, or one in turn where compiling is slow and `TENON_RUNS` is not set. */
export function modesOf({ compilesSlowly }: Tested, turn: number): boolean[] {
  return compilesSlowly && RUNS === 1 ? [(SEED + turn) % 2 === 1] : [false, true];
}

let turn = 0;

/** For a test that knows its own answers: runs it in a scope on the reference, and on each backend in its modes. */
export function onEachDevice(name: string, fn: (device: string) => unknown): void {
  for (const tested of [REFERENCE, ...BACKENDS]) {
    for (const portable of tested === REFERENCE ? [false] : modesOf(tested, turn)) {
      testOn(tested, portable ? `${name}, portable` : name, async () => {
        await tested.use({ portable });
        await scope(() => fn(tested.device));
      });
    }
  }
  turn++;
}
