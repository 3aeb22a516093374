// The matrix product by itself, and with an epilogue: within it where that pays and keeps its bits, or else after it.
import { totalDType } from "../../../../dispatch/dtype.ts";
import { isRowMajor, rowMajor, sameShape, sizeOf } from "../../../../dispatch/layout.ts";
import { findKernel } from "../../../../dispatch/registry.ts";
import { stubs } from "../../../../dispatch/stubs.ts";
import { viewOver } from "../../../../dispatch/view.ts";
import type { Epilogue, Job } from "../../../../compiler/target.ts";
import { measureSteps } from "../cost.ts";
import { type CpuKernel, type CpuView, DECLINED } from "../define.ts";
import { runProgram } from "../map.ts";
import { remembered } from "../plans.ts";
import { orderOf } from "../reduce/mod.ts";
import { withTemporaries } from "../temporaries.ts";
import { jobOf, multiply, type Plan, planOf, type Product, reductionOf, storeIn } from "./product.ts";
import { paysInTiles } from "./tiles.ts";

/** From this many operations, as in `exp`, idle lanes cost an epilogue more than a pass of its own. */
const COSTLY = 48;

/** The plan of a product with its epilogue, unless that would change the order of its sums or take longer. */
function planJoined(product: Product, { program }: Job<CpuView>): Plan | null {
  const { factors, epilogue: { outputs: [{ storage, shape }] } } = product, [{ dtype }] = factors;
  // Of the views that are made here, only the layouts count.
  const alone = { factors, epilogue: storeIn(viewOver(storage, dtype, rowMajor(shape))) };
  const plan = planOf(product), plain = planOf(alone), { isReduction, splits } = plain;
  // A view of the epilogue may keep batches from becoming rows.
  if (!sameShape(plan.shape.slice(-3), plain.shape.slice(-3))) return null;
  const isCostly = measureSteps(program.steps).usual >= COSTLY;
  if (!isReduction && splits === 1) return paysInTiles(plan, dtype, isCostly) ? plan : null;
  // How a reduction is run depends on all of its views and steps.
  const sums = isReduction
    ? undefined
    : viewOver(storage, totalDType(dtype), rowMajor([splits, sizeOf(shape)]));
  const own = orderOf(reductionOf(product, plan, sums), plan.shape.length - 1);
  const wanted = orderOf(reductionOf(alone, plain, sums), plain.shape.length - 1);
  // Lanes that share a result would all run its epilogue.
  if (isCostly && own.lanes > 1) return null;
  return own.lanes === wanted.lanes && own.span === wanted.span ? plan : null;
}

/** A place for the plan of each epilogue and set of layouts. */
const placeFor = remembered((): { plan?: Plan | null } => ({}));

function placeOf(
  { factors }: Product,
  { program, inputs, results, outputs }: Job<CpuView>,
): { plan?: Plan | null } {
  return placeFor(program, results, factors.concat(outputs, inputs), []);
}

export const matmul: CpuKernel = ({ inputs, outputs: [output] }) => {
  const product = { factors: inputs as CpuView[], epilogue: storeIn(output) },
    job = jobOf(product.epilogue, output.dtype);
  multiply(product, placeOf(product, job).plan ??= planOf(product), job);
};

/** The stub's kernel and a map both take tensors that are too large for the arena. */
function multiplyApart(a: CpuView, b: CpuView, { program, inputs, results, outputs }: Job<CpuView>): void {
  const { backend } = a.storage, kernel = findKernel(stubs.matmul, backend.device)!;
  // A product that is stored anyway needs no temporary.
  const kept = results.findIndex(({ step }, i) => step === 0 && isRowMajor(outputs[i]));
  const others = <T>(list: readonly T[]): T[] => list.filter((_, i) => i !== kept);
  withTemporaries(backend, (temporary) => {
    const product = kept < 0 ? temporary(a.dtype, outputs[0].shape) : outputs[kept];
    kernel({ backend, inputs: [a, b], outputs: [product], attributes: undefined });
    if (kept < 0 || outputs.length > 1) {
      runProgram(program, [product, ...inputs], others(results), others(outputs));
    }
  });
}

export function multiplyThen(a: CpuView, b: CpuView, epilogue: Epilogue<CpuView>): void {
  const product = { factors: [a, b], epilogue },
    job = jobOf(epilogue, a.dtype),
    place = placeOf(product, job);
  if (place.plan === undefined) place.plan = planJoined(product, job);
  try {
    if (place.plan) return multiply(product, place.plan, job);
  } catch (error) {
    if (error !== DECLINED) throw error;
  }
  multiplyApart(a, b, job);
}
