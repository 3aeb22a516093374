// The property behind the suites and `verify`: an op gives on a backend what it gives on the reference.
import * as fc from "fast-check";
import { referenceBackend } from "../../backends/reference/mod.ts";
import type { Backend } from "../../dispatch/backend.ts";
import { useBackend } from "../../dispatch/devices.ts";
import { isFloat } from "../../dispatch/dtype.ts";
import { fromBytes, type ReduceOptions, scope, type Tensor } from "../../mod.ts";
import { findTensors } from "../../ops/core/ownership.ts";
import { findDifference, showElement, type Snapshot, snapshot } from "./compare.ts";
import type { Case, Variant } from "./families.ts";
import { callOp, type OpRow } from "./op_table.ts";
import { makeOperand, showOperand, showValue } from "./operands.ts";
import { boundsOf } from "./reduction_bounds.ts";

export interface Effort {
  readonly seed: number;
  /** How often a property runs. */
  readonly runs: number;
}

/** A read may wait for milliseconds whatever its size, so cases start together and share the wait. */
const BATCH = 12;

/** Reads back and frees every tensor that `compute` returns. What else it makes is freed too. */
export async function evaluate(compute: () => unknown): Promise<Snapshot[]> {
  // The wrapper keeps the scope synchronous: a browser cannot follow one across an await.
  const { result } = scope(() => ({ result: compute() }));
  const tensors = findTensors(await result);
  try {
    return await Promise.all(tensors.map(snapshot));
  } finally {
    for (const t of tensors) t.dispose();
  }
}

/** How the tensors that `compute` makes on `backend` differ from the reference's, if they do in any bit. */
export async function differenceFromReference(
  backend: Backend,
  compute: (device: string) => unknown,
): Promise<string | undefined> {
  const on = (backend: Backend): Promise<Snapshot[]> => {
    useBackend(backend);
    return evaluate(() => compute(backend.device));
  };
  // In turn, since `compute` may wait and then use the default device.
  const expected = await on(referenceBackend), actual = await on(backend);
  return differenceInCount(actual, expected) ??
    expected.map((result, i) => findDifference(actual[i], result, "exact")?.message).find(Boolean);
}

export async function assertSameAsReference(
  backend: Backend,
  compute: (device: string) => unknown,
): Promise<void> {
  const difference = await differenceFromReference(backend, compute);
  if (difference) throw new Error(difference);
}

function differenceInCount(actual: readonly Snapshot[], expected: readonly Snapshot[]): string | undefined {
  if (expected.length > 0 && actual.length === expected.length) return undefined;
  return `got ${actual.length} tensors, and ${expected.length} from the reference`;
}

/** The elements that an elementwise op combined for one element of its result. */
async function showInputs({ operands }: Case, { shape }: Snapshot, index: number): Promise<string> {
  const shown = operands.map(async (spec) => {
    if (typeof spec !== "object") return showValue(spec);
    const [input] = await evaluate(() => (makeOperand(spec, "reference") as Tensor).broadcastTo(shape));
    return showElement(input, index);
  });
  // Operands of other ops need not broadcast to the result.
  return await Promise.all(shown).then((inputs) => `\n  inputs there: ${inputs.join(", ")}`, () => "");
}

/** The absolute error allowed in each element of a float reduction's result. */
async function boundsFor({ bound }: OpRow, call: Case, result: Snapshot): Promise<Float64Array | undefined> {
  const { dtype, shape } = result;
  if (!bound || !isFloat(dtype)) return undefined;
  const [{ bytes }] = await evaluate(() => {
    const input = makeOperand(call.operands[0], "reference") as Tensor,
      options = call.rest?.[0] as ReduceOptions;
    return boundsOf(bound, input, fromBytes(result.bytes, { dtype, shape, device: "reference" }), options);
  });
  return new Float64Array(bytes.slice().buffer);
}

async function compareWithReference(row: OpRow, call: Case, device: string): Promise<string | undefined> {
  const on = (device: string): Promise<Snapshot[]> =>
    evaluate(() =>
      callOp(row.name, ...call.operands.map((spec) => makeOperand(spec, device)), ...call.rest ?? [])
    );
  const [actual, expected] = await Promise.all([on(device), on("reference")]);
  const miscount = differenceInCount(actual, expected);
  if (miscount) return miscount;
  for (const [i, result] of expected.entries()) {
    const difference = findDifference(actual[i], result, row.tolerance, await boundsFor(row, call, result));
    if (!difference) continue;
    const { message, index } = difference;
    return index === undefined ? message : message + await showInputs(call, result, index);
  }
}

/** Runs one case on `backend` and on the reference. If they differ or either throws, it says how. */
export async function checkCase(row: OpRow, call: Case, backend: Backend): Promise<string | undefined> {
  useBackend(backend);
  const fault = await compareWithReference(row, call, backend.device).catch(showError);
  const args = [...call.operands.map(showOperand), ...(call.rest ?? []).map((arg) => JSON.stringify(arg))];
  return fault && `${row.name}(${args.join(", ")})\n  ${fault}`;
}

export function showError(error: unknown): string {
  const cause = error instanceof Error && error.cause ? `\n  caused by ${showError(error.cause)}` : "";
  return `${error}${cause}`;
}

/**
 * Runs `findFault` on drawn values, and gives its first complaint. There is no shrinking: a complaint names
 * the one wrong element, and nothing is smaller. `name` gives each property values of its own under one seed.
 */
export async function searchForFault<T>(
  name: string,
  values: fc.Arbitrary<T>,
  findFault: (value: T) => Promise<string | undefined>,
  { seed, runs }: Effort,
): Promise<string | undefined> {
  let fault: string | undefined;
  const property = fc.property(fc.noBias(values), async (value) => !(fault = await findFault(value)));
  const ownSeed = Array.from(name).reduce(
    (hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0) | 0,
    seed,
  );
  try {
    await fc.assert(property, { seed: ownSeed, numRuns: runs, endOnFailure: true });
  } catch (error) {
    return `${fault ?? showError(error)}\n  (${name}, seed ${seed})`;
  }
}

/** Checks a variant's cases, and describes the first wrong one. */
export function checkVariant(
  row: OpRow,
  variant: Variant,
  backend: Backend,
  effort: Effort,
): Promise<string | undefined> {
  const name = `${row.name}, ${variant.form}, ${variant.layout}, ${variant.portable ? "portable" : "native"}`;
  const batches = fc.array(variant.cases, { minLength: BATCH, maxLength: BATCH });
  const checkBatch = async (batch: readonly Case[]): Promise<string | undefined> =>
    (await Promise.all(batch.map((call) => checkCase(row, call, backend)))).find(Boolean);
  return searchForFault(name, batches, checkBatch, effort);
}
