import "../../../mod.ts";
import assert from "node:assert/strict";
import { useBackend } from "../../../dispatch/devices.ts";
import { init, scope, type Tensor } from "../../../mod.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";

let turn = SEED;

/** Runs a test on the CPU and on the GPU. Tests take the two lowerings in turn, unless `TENON_RUNS` is set. */
export function onEachDevice(name: string, fn: () => Promise<void>): void {
  Deno.test(`${name} (cpu)`, async () => {
    await init("cpu");
    await scope(fn);
  });
  for (const portable of RUNS > 1 ? [false, true] : [turn++ % 2 === 1]) {
    gpuTest(`${name} (${portable ? "portable" : "native"})`, async () => {
      useBackend(await gpuBackend({ portable }));
      await scope(fn);
    });
  }
}

/** Every element is within `relative` of `expected`. */
export async function assertNear(t: Tensor, expected: number, relative: number): Promise<void> {
  for (const value of await t.data()) {
    assert(
      Math.abs(Number(value) - expected) <= relative * Math.abs(expected),
      `${value} is not ${expected}`,
    );
  }
}
