// `deno task accuracy`: prints the worst error of each inexact function, in ulp, as a Markdown table.
import { parseArgs } from "node:util";
import { type FloatDType, isHalf } from "../dispatch/dtype.ts";
import { describeDevice, init } from "../mod.ts";
import { type FunctionName, FUNCTIONS } from "./accuracy/functions.ts";
import { measure, prepareCases } from "./accuracy/measure.ts";
import { readCommandLine, wholeNumber } from "./command_line.ts";

const USAGE = `Measures the worst error of the inexact functions on the CPU and the GPU, native and portable.

  --ops NAME,NAME     only these functions
  --dtypes NAME,NAME  only these dtypes
  --samples N         arguments for each function (default 100000); float64 gets one in 20 of them
  --seed N            other arguments (default 0)`;

const DTYPES: readonly FloatDType[] = ["float16", "bfloat16", "float32", "float64"];
const MOST_SAMPLES = 5_000_000;

interface Options {
  readonly ops: readonly FunctionName[];
  readonly dtypes: readonly FloatDType[];
  readonly samples: number;
  readonly seed: number;
}

function chosen<Name extends string>(
  flag: string,
  text: string | undefined,
  known: readonly Name[],
): readonly Name[] {
  const names = text?.split(",") as Name[] | undefined ?? known,
    unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  throw new RangeError(`--${flag} takes some of ${known.join(", ")}, not "${unknown}"`);
}

function parse(args: string[]): Options | undefined {
  const text = { type: "string" } as const;
  const options = { ops: text, dtypes: text, samples: text, seed: text, help: { type: "boolean" } } as const;
  const { values } = parseArgs({ args, options });
  if (values.help) return undefined;
  return {
    ops: chosen("ops", values.ops, Object.keys(FUNCTIONS) as FunctionName[]),
    dtypes: chosen("dtypes", values.dtypes, DTYPES),
    samples: wholeNumber("samples", values.samples ?? "100000", 1, MOST_SAMPLES),
    seed: wholeNumber("seed", values.seed ?? "0", 0),
  };
}

const { ops, dtypes, samples, seed } = readCommandLine(USAGE, parse);
const modes = [{ label: "CPU", device: "cpu", portable: false }];
try {
  await init("webgpu");
  modes.push({ label: "native", device: "webgpu", portable: false }, {
    label: "portable",
    device: "webgpu",
    portable: true,
  });
  console.log(`GPU: ${describeDevice()}.`);
} catch (error) {
  console.log(`No GPU is measured: ${(error as Error).message}`);
}

console.log(`Worst error in ulp: ${modes.map(({ label }) => label).join(" / ")}.\n`);
console.log(`| function | ${dtypes.join(" | ")} |\n|${" --- |".repeat(dtypes.length + 1)}`);
const failures: string[] = [];
for (const name of ops) {
  const cells: string[] = [];
  for (const dtype of dtypes) {
    const cases = await prepareCases(
      name,
      dtype,
      dtype === "float64" ? Math.ceil(samples / 20) : samples,
      seed,
    );
    const errors: string[] = [];
    for (const { label, device, portable } of modes) {
      await init(device, { portable });
      const { ulps, args } = await measure(cases, device);
      errors.push(ulps.toFixed(2));
      if (ulps > (isHalf(dtype) ? 1 : 4)) {
        failures.push(`${name}(${args.join(", ")}), ${dtype}, ${label}: ${ulps} ulp`);
      }
    }
    cells.push(errors.join(" / "));
  }
  console.log(`| \`${name}\` | ${cells.join(" | ")} |`);
}
if (failures.length) console.error(`\nPast the bound:\n${failures.join("\n")}`);
Deno.exit(failures.length ? 1 : 0);
