// Checks the op table on a device and prints ops by dtypes. It runs in Deno and in browsers.
import { type DType, DTYPE_NAMES } from "../../dispatch/dtype.ts";
import { checkPrograms } from "../../tests/transforms/property.ts";
import { BACKENDS, type Tested } from "../../tests/support/backends.ts";
import { checkVariant, type Effort, showError } from "../../tests/support/check.ts";
import { rotate, type Variant } from "../../tests/support/families.ts";
import { OP_TABLE, type OpRow, variantsFor, variantsOf } from "../../tests/support/op_table.ts";

export interface VerifyOptions extends Effort {
  readonly device: string;
  readonly ops: readonly string[];
  readonly depth: "short" | "usual" | "thorough";
}

type Print = (line: string) => void;

const LEGEND = "ok: as the reference;  N, P: wrong when native, portable;  -: not defined;  .: left out";

function testedBy({ device }: VerifyOptions): Tested {
  return BACKENDS.find((tested) => tested.device === device)!;
}

function variantsAt(row: OpRow, dtype: DType, options: VerifyOptions): Variant[] {
  const { depth, seed } = options;
  if (depth !== "short") return variantsFor(testedBy(options), row, dtype, seed, depth === "thorough");
  const variants = variantsOf(row, dtype, seed, false);
  if (variants.length === 0) return variants;
  // Only the dtypes that have variants count, so that an op with few of them is not passed over.
  const tested = row.dtypes.filter((other) => variantsOf(row, other, seed, false).length > 0);
  const turn = seed + OP_TABLE.indexOf(row);
  return dtype === rotate(tested, turn) ? [rotate(variants, turn >> 1)] : [];
}

/** A cell of the table. What went wrong is added to `faults`. */
async function checkCell(
  row: OpRow,
  dtype: DType,
  options: VerifyOptions,
  faults: string[],
): Promise<string> {
  if (!row.dtypes.includes(dtype)) return "-";
  const variants = variantsAt(row, dtype, options), wrong = new Set<string>();
  for (const variant of variants) {
    const backend = await testedBy(options).use({ portable: variant.portable });
    const fault = await checkVariant(row, variant, backend, options);
    if (!fault) continue;
    faults.push(fault);
    wrong.add(variant.portable ? "P" : "N");
  }
  return variants.length === 0 ? "." : [...wrong].sort().join("") || "ok";
}

async function printTable(options: VerifyOptions, print: Print): Promise<string[]> {
  const rows = OP_TABLE.filter(({ name }) => options.ops.includes(name)), faults: string[] = [];
  const width = Math.max(...rows.map(({ name }) => name.length));
  const line = (name: string, cells: readonly string[]): string =>
    [name.padEnd(width), ...cells.map((cell, i) => cell.padStart(DTYPE_NAMES[i].length))].join(" ");
  print(line("", DTYPE_NAMES));
  for (const row of rows) {
    const cells: string[] = [];
    for (const dtype of DTYPE_NAMES) cells.push(await checkCell(row, dtype, options, faults));
    print(line(row.name, cells));
  }
  print(`\n${LEGEND}`);
  return faults;
}

/** How many random programs are fused in each mode. */
const PROGRAMS = { short: 3, usual: 20, thorough: 200 };

async function checkFusion(options: VerifyOptions, print: Print): Promise<string[]> {
  const { depth, seed, runs } = options;
  const faults: string[] = [], search = { seed, runs: runs * PROGRAMS[depth], steps: [5, 14] } as const;
  for (const name of ["native", "portable"]) {
    const backend = await testedBy(options).use({ portable: name === "portable" });
    const fault = await checkPrograms(backend, { ...search, name }) ??
      await checkPrograms(backend, { ...search, name, runs: Math.ceil(search.runs / 4), half: "wide" });
    print(`fuse, ${name}: ${fault ? "wrong" : "ok"}`);
    if (fault) faults.push(fault);
  }
  return faults;
}

/** Whether the device agreed with the reference everywhere. */
export async function verify(options: VerifyOptions, print: Print): Promise<boolean> {
  try {
    print(`Device: ${(await testedBy(options).use()).description}\nSeed: ${options.seed}\n`);
    const faults = options.ops.some((name) => name !== "fuse") ? await printTable(options, print) : [];
    if (options.ops.includes("fuse")) faults.push(...await checkFusion(options, print));
    if (faults.length === 0) print("Every result matches the reference.");
    else print(`\nFailed checks: ${faults.length}. The first:\n${faults[0]}`);
    return faults.length === 0;
  } catch (error) {
    print(showError(error));
    return false;
  }
}
