// Makes one fuzzed call, and judges what came of it.
import * as fc from "fast-check";
import { isComplex, partDType } from "../../../dispatch/dtype.ts";
import { fuse, memory, scope, type Tensor } from "../../../mod.ts";
import { findTensors } from "../../../ops/core/ownership.ts";
import { isDisposed } from "../../../ops/core/tensor.ts";
import type { Tested } from "../../support/backends.ts";
import { findDifference, type Snapshot, snapshot } from "../../support/compare.ts";
import { SEED } from "../../support/effort.ts";
import { build, describe } from "./arguments.ts";
import { type Call, callsOf, FUNCTIONS, METHODS } from "./calls.ts";

/** Backends are capped at this, so that a valid call with a huge result is refused and not computed. */
const MAX_BYTES = 2 ** 16;

/** Makes a backend the default, and caps it. */
export async function useCapped(tested: Tested): Promise<void> {
  Object.defineProperty(await tested.use(), "maxBytes", { value: MAX_BYTES });
}

export interface Outcome {
  readonly results?: Snapshot[];
  readonly error?: unknown;
  /** The bytes that stayed live when the arguments and the results had been disposed. */
  readonly leaked: number;
}

/** A view may be far larger than any storage. */
const peek = (t: Tensor): Promise<Snapshot> | Snapshot =>
  t.size * 8 > MAX_BYTES ? { dtype: t.dtype, shape: t.shape, bytes: new Uint8Array() } : snapshot(t);

export async function attempt(
  { name, args, asMethod }: Call,
  device: string,
  fused = false,
): Promise<Outcome> {
  const before = memory().live, built = scope(() => [build(args, device) as unknown[]])[0];
  const held = findTensors(built), live = held.filter((t) => !isDisposed(t));
  const run = () =>
    asMethod ? METHODS.get(name)!.call(built[0], ...built.slice(1)) : FUNCTIONS.get(name)!(...built);
  let outcome;
  try {
    const made = findTensors(await (fused ? fuse(run)() : run()));
    held.push(...made);
    if (name !== "dispose" && live.some(isDisposed)) throw new Error("an argument was disposed");
    outcome = { results: await Promise.all(made.map(peek)) };
  } catch (error) {
    outcome = { error };
  }
  for (const t of held) t.dispose();
  return { ...outcome, leaked: memory().live - before };
}

/** An alias is the function of another name, and its errors may give either. */
export function judge({ name }: Call, { results, error, leaked }: Outcome, others: string[] = []) {
  if (leaked > 0) return `it leaked ${leaked} bytes`;
  if (results) return undefined;
  const names = [name, FUNCTIONS.get(name)?.name, ...others];
  const isOurs = (error instanceof TypeError || error instanceof RangeError) &&
    names.some((op) => error.message.startsWith(`Cannot run ${op}: `));
  return isOurs ? undefined : `it threw ${error instanceof Error ? error.stack : error}`;
}

function inPairs({ dtype, shape, bytes }: Snapshot): Snapshot {
  return { dtype: partDType(dtype), shape: [...shape, 2], bytes };
}

/** The sums of small whole numbers are exact, but what is computed from them may differ in its last bits. */
function differenceOf(actual: Snapshot, expected: Snapshot): string | undefined {
  if (isComplex(actual.dtype) && isComplex(expected.dtype)) {
    return differenceOf(inPairs(actual), inPairs(expected));
  }
  const bounds = { float16: 1e-2, bfloat16: 1e-1, float32: 1e-5, float64: 1e-13 }[expected.dtype as string];
  const ulps = { float16: 1, bfloat16: 1, float32: 8, float64: 8 };
  return findDifference(actual, expected, ulps, Array(expected.bytes.length).fill(bounds ?? -1))?.message;
}

export function compare(actual: Outcome, expected: Outcome): string | undefined {
  if (!actual.results || !expected.results) {
    if (actual.error?.constructor === expected.error?.constructor) return undefined;
    return `it gave ${actual.error ?? "a value"}, and the reference ${expected.error ?? "a value"}`;
  }
  if (actual.results.length !== expected.results.length) return "the numbers of results differ";
  return actual.results.map((result, i) => differenceOf(result, expected.results![i])).find(Boolean);
}

/** Checks `numRuns` calls of each name, and throws with the first few faults of each. */
export async function fuzz(
  names: readonly string[],
  numRuns: number,
  findFault: (call: Call) => Promise<string | undefined>,
): Promise<void> {
  const faults = [];
  for (const [i, name] of names.entries()) {
    let found = 0;
    const seed = SEED * 1000 + i, calls = fc.noBias(await callsOf(name, seed));
    for (const call of await fc.sample(calls, { seed, numRuns })) {
      const fault = await findFault(call);
      if (fault) faults.push(`${call.asMethod ? "method " : ""}${name} of ${describe(call.args)}: ${fault}`);
      if (fault && ++found === 2) break;
    }
  }
  if (faults.length > 0) throw new Error(`${faults.length} faults under seed ${SEED}:\n${faults.join("\n")}`);
}
