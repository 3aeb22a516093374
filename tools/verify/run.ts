// Checks the op table and whole programs on a device, and prints a report. It runs in Deno and in browsers.
import { type DType, DTYPE_NAMES } from "../../dispatch/dtype.ts";
import { checkPrograms } from "../../tests/transforms/property.ts";
import { BACKENDS, type Tested } from "../../tests/support/backends.ts";
import { checkVariant, type Effort, showError } from "../../tests/support/check.ts";
import { rotate, type Variant } from "../../tests/support/families.ts";
import { OP_TABLE, type OpRow, variantsFor, variantsOf } from "../../tests/support/op_table.ts";
import manifest from "../../deno.json" with { type: "json" };
import { checkJob, type JobDType } from "./check_job.ts";
import { JOBS } from "./jobs.ts";

export interface VerifyOptions extends Effort {
  readonly device: string;
  readonly ops: readonly string[];
  readonly depth: "short" | "usual" | "thorough";
}

/** What went wrong, and the name that `--ops` has for it. */
interface Fault {
  readonly name: string;
  readonly message: string;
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
  faults: Fault[],
): Promise<string> {
  if (!row.dtypes.includes(dtype)) return "-";
  const variants = variantsAt(row, dtype, options), wrong = new Set<string>();
  for (const variant of variants) {
    const backend = await testedBy(options).use({ portable: variant.portable });
    const fault = await checkVariant(row, variant, backend, options);
    if (!fault) continue;
    faults.push({ name: row.name, message: fault });
    wrong.add(variant.portable ? "P" : "N");
  }
  return variants.length === 0 ? "." : [...wrong].sort().join("") || "ok";
}

async function printTable(options: VerifyOptions, print: Print): Promise<Fault[]> {
  const rows = OP_TABLE.filter(({ name }) => options.ops.includes(name)), faults: Fault[] = [];
  if (rows.length === 0) return faults;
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

async function checkFusion(options: VerifyOptions, print: Print): Promise<Fault[]> {
  const { depth, seed, runs } = options;
  const faults: Fault[] = [], search = { seed, runs: runs * PROGRAMS[depth], steps: [5, 14] } as const;
  for (const name of ["native", "portable"]) {
    const backend = await testedBy(options).use({ portable: name === "portable" });
    const fault = await checkPrograms(backend, { ...search, name }) ??
      await checkPrograms(backend, { ...search, name, runs: Math.ceil(search.runs / 4), half: "wide" });
    print(`fuse, ${name}: ${fault ? "wrong" : "ok"}`);
    if (fault) faults.push({ name: "fuse", message: fault });
  }
  return faults;
}

async function checkJobs(options: VerifyOptions, print: Print): Promise<Fault[]> {
  const faults: Fault[] = [], isShort = options.depth === "short";
  const dtypes: JobDType[] = isShort ? ["float32"] : ["float32", "float64"];
  for (const name of Object.keys(JOBS).filter((name) => options.ops.includes(name))) {
    for (const mode of isShort ? ["native"] : ["native", "portable"]) {
      const backend = await testedBy(options).use({ portable: mode === "portable" }), before = faults.length;
      for (const dtype of dtypes) {
        const fault = await checkJob(name, dtype, options.seed, backend);
        if (fault) faults.push({ name, message: `${name}, ${dtype}, ${mode}\n  ${fault}` });
      }
      print(`${name}, ${mode}: ${faults.length > before ? "wrong" : "ok"}`);
    }
  }
  return faults;
}

const VERSIONS = `Tenon ${manifest.version}, ${navigator.userAgent}${
  "Deno" in globalThis ? ` on ${Deno.build.target}` : ""
}`;

/** All that a bug report needs. */
function summaryOf(
  options: VerifyOptions,
  description: string,
  faults: readonly Fault[],
  ms: number,
): string {
  const { device, depth, seed, runs, ops } = options, wrong = [...new Set(faults.map(({ name }) => name))];
  const flags = `--device ${device} --seed ${seed} --runs ${runs}${depth === "usual" ? "" : ` --${depth}`}`;
  return [
    `\n${VERSIONS}`,
    `Device: ${description}`,
    `Checked ${ops.length} ops and programs in ${(ms / 1000).toFixed(0)} s, with ${flags}`,
    faults.length === 0
      ? "Every result matches the reference."
      : `Failed checks: ${faults.length}. To repeat them, add --ops ${wrong}. The first:\n${
        faults[0].message
      }`,
  ].join("\n");
}

/** Whether the device agreed with the reference everywhere. */
export async function verify(options: VerifyOptions, print: Print): Promise<boolean> {
  try {
    const start = performance.now();
    const describe = async (): Promise<string> => `${(await testedBy(options).use()).description}`;
    // A driver that crashes leaves no summary.
    print(`Device: ${await describe()}\nSeed: ${options.seed}\n`);
    const faults = [
      ...await printTable(options, print),
      ...options.ops.includes("fuse") ? await checkFusion(options, print) : [],
      ...await checkJobs(options, print),
    ];
    print(summaryOf(options, await describe(), faults, performance.now() - start));
    return faults.length === 0;
  } catch (error) {
    print(`${VERSIONS}\nThe check of --device ${options.device} stopped. ${showError(error)}`);
    return false;
  }
}
