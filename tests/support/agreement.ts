// Defines the tests that compare each backend with the reference. Files share the dtypes out, to run in parallel.
import type { DType } from "../../dispatch/dtype.ts";
import { BACKENDS, type Tested, WEBGPU } from "./backends.ts";
import { checkVariant } from "./check.ts";
import { testOn } from "./each_backend.ts";
import { RUNS, SEED } from "./effort.ts";
import { cast, computedDTypes, type Variant } from "./families.ts";
import type { GpuSettings } from "./gpu_backends.ts";
import { OP_TABLE, type OpRow, variantsFor, variantsOf } from "./op_table.ts";

export async function assertVariants(
  tested: Tested,
  row: OpRow,
  variants: readonly Variant[],
  settings?: GpuSettings,
): Promise<void> {
  for (const variant of variants) {
    const backend = await tested.use({ portable: variant.portable, ...settings });
    const fault = await checkVariant(row, variant, backend, { seed: SEED, runs: RUNS });
    if (fault) throw new Error(fault);
  }
}

/** A test for each op in each of the dtypes, on each backend. */
export function testAgainstReference(dtypes: readonly DType[]): void {
  for (const dtype of dtypes) {
    for (const row of OP_TABLE.filter((row) => row.dtypes.includes(dtype))) {
      for (const tested of BACKENDS) {
        const variants = variantsFor(tested, row, dtype, SEED, RUNS > 1);
        if (variants.length === 0) continue;
        testOn(
          tested,
          `${row.name} of ${dtype} matches the reference`,
          () => assertVariants(tested, row, variants),
        );
      }
    }
  }
}

/** A test for each op under unusual settings of the GPU: one variant in each of `count` dtypes, which rotate. */
export function testWithSettings(what: string, settings: GpuSettings, count: number): void {
  OP_TABLE.forEach((row, i) =>
    testOn(WEBGPU, `${row.name} matches the reference ${what}`, async () => {
      // A cast's variants are its target dtypes, so it gets every dtype.
      // The settings concern the loop around a formula, and an inexact float64 one takes long to compile.
      const isSlow = (dtype: DType): boolean => dtype === "float64" && row.tolerance !== "exact";
      const dtypes = computedDTypes(row).filter((dtype) => RUNS > 1 || !isSlow(dtype))
        .filter((dtype) => variantsOf(row, dtype, SEED, false).length > 0);
      const turns = RUNS > 1 || row.family === cast ? dtypes.length : Math.min(count, dtypes.length);
      for (let step = 0; step < turns; step++) {
        const dtype = dtypes[(SEED + i + Math.floor(step * dtypes.length / turns)) % dtypes.length];
        const variants = variantsOf(row, dtype, SEED, false);
        await assertVariants(
          WEBGPU,
          row,
          RUNS > 1 ? variants : [variants[(i + 5 * step) % variants.length]],
          row.bindsWhole && settings.maxBindingBytes ? { ...settings, maxBindingBytes: 2 ** 20 } : settings,
        );
      }
    })
  );
}
