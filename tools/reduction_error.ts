// `deno task accuracy:reductions`: prints the worst error of the float reductions as a Markdown table.
import type { FloatDType } from "../dispatch/dtype.ts";
import { describeDevice, init, scope, tensor } from "../mod.ts";
import { Random } from "../tests/support/random.ts";

const DTYPES: readonly FloatDType[] = ["float16", "bfloat16", "float32", "float64"];
/** Rows, and the elements that are reduced in each. */
const SHAPES = [[512, 7], [32, 1000], [2, 50_000]];
/** The centre and the width of evenly spread values. No sum overflows a float16. */
const SPREADS = [[0, 20], [0.5, 1], [1, 1 / 16]];

/** What `a + b` rounds away. */
function lostIn(a: number, b: number): number {
  return Math.abs(a) >= Math.abs(b) ? a - (a + b) + b : b - (a + b) + a;
}

function compensatedSum(terms: readonly number[]): number {
  let sum = 0, lost = 0;
  for (const term of terms) {
    lost += lostIn(sum, term);
    sum += term;
  }
  return sum + lost;
}

/** True results, and what an error in each is measured against. */
type Truths = readonly (readonly [value: number, scale: number])[];

function truthsOf(row: readonly number[]) {
  const meanOf = (terms: readonly number[]): number => compensatedSum(terms) / row.length;
  const sum = compensatedSum(row), magnitude = compensatedSum(row.map(Math.abs));
  const deviations = row.map((x) => x - sum / row.length);
  const variance = meanOf(deviations.map((d) => d * d)) - meanOf(deviations) ** 2;
  const top = row.reduce((a, b) => Math.max(a, b));
  const weights = row.map((x) => Math.exp(x - top) * (1 + lostIn(x, -top))), total = compensatedSum(weights);
  const relative = (value: number) => [value, value] as const;
  const logarithmic = (value: number) => [value, 1 + Math.abs(value)] as const;
  return {
    sum: [[sum, magnitude]],
    mean: [[sum / row.length, magnitude / row.length]],
    variance: [relative(variance)],
    std: [relative(Math.sqrt(variance))],
    logsumexp: [logarithmic(top + Math.log(total))],
    softmax: weights.map((weight) => relative(weight / total)),
    logSoftmax: row.map((x) => logarithmic(x - top - Math.log(total))),
  } satisfies Record<string, Truths>;
}

type Op = keyof ReturnType<typeof truthsOf>;
const OPS = Object.keys(truthsOf([0])) as Op[];

/** The worst error of each op on each device, over the rows of a matrix and the columns of its transpose. */
async function measure(dtype: FloatDType, devices: readonly string[]): Promise<number[][]> {
  const random = new Random(0), worst = OPS.map(() => devices.map(() => 0));
  // Below this a float16 is subnormal, and has fewer digits.
  const leastScale = dtype === "float16" ? 2 ** -14 : Number.MIN_VALUE;
  for (const [rows, length] of SHAPES) {
    for (const [centre, width] of SPREADS) {
      await scope(async () => {
        const drawn = new Float64Array(rows * length).map(() => centre + width * (random.fraction() - 0.5));
        const matrix = tensor(drawn, { dtype, shape: [rows, length], device: "reference" });
        const truths = (await matrix.toArray() as number[][]).map(truthsOf);
        const transposed = tensor(await matrix.transpose().data(), {
          dtype,
          shape: [length, rows],
          device: "reference",
        });
        const inputs = await Promise.all(
          devices.map(async (device) => [await matrix.to(device), (await transposed.to(device)).transpose()]),
        );
        await Promise.all(OPS.flatMap((op, i) => {
          const expected = truths.flatMap((row): Truths => row[op]);
          return inputs.flatMap((layouts, k) =>
            layouts.map(async (input) => {
              const actual = await input[op](1).data();
              expected.forEach(([value, scale], at) => {
                worst[i][k] = Math.max(
                  worst[i][k],
                  Math.abs(actual[at] - value) / Math.max(scale, leastScale),
                );
              });
            })
          );
        }));
      });
    }
  }
  return worst;
}

if (Deno.args.some((arg) => arg !== "--portable")) {
  console.error("Usage: deno task accuracy:reductions [--portable]");
  Deno.exit(2);
}
const devices = ["cpu"];
try {
  devices.push(await init("webgpu", { portable: Deno.args.length > 0 }));
  console.log(`GPU: ${describeDevice()}.`);
} catch (error) {
  console.log(`No GPU is measured: ${(error as Error).message}`);
}
const columns: number[][][] = [];
for (const dtype of DTYPES) columns.push(await measure(dtype, devices));
console.log(`Worst error: ${devices.join(" / ")}.\n`);
console.log(`| op | ${DTYPES.join(" | ")} |\n|${" --- |".repeat(DTYPES.length + 1)}`);
OPS.forEach((op, i) => {
  const cells = columns.map((worst) => worst[i].map((error) => error.toExponential(1)).join(" / "));
  console.log(`| \`${op}\` | ${cells.join(" | ")} |`);
});
