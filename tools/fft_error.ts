// `deno task accuracy:fft [--device NAME] [--portable] [--python PATH] [--longest N] [--each]`: prints the relative
// RMS error of the Fourier transforms beside SciPy's, as a Markdown table. `--each` lists every length too.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import {
  type AnyDType,
  complex,
  describeDevice,
  fft,
  init,
  random,
  save,
  scope,
  type Tensor,
} from "../mod.ts";

const { values: options } = parseArgs({
  options: {
    device: { type: "string", default: "cpu" },
    portable: { type: "boolean", default: false },
    python: { type: "string", default: "python3" },
    longest: { type: "string", default: `${2 ** 24}` },
    each: { type: "boolean", default: false },
  },
});

const from = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, i) => first + i);

const LENGTHS = {
  "2 to 300": from(2, 300),
  "powers of two": from(9, 24).map((power) => 2 ** power),
  "factors up to 13": [360, 1000, 1001, 2187, 15_625, 28_561, 44_100, 117_649, 10 ** 6, 3 ** 14, 10 ** 7],
  "factors of 17 to 131": [17 * 30, 19 * 27, 17 * 60, 131 * 125, 23 * 2 ** 12, 31 * 2 ** 15, 31 * 2 ** 17],
  "primes": [509, 1021, 4099, 65_521, 65_537, 1_000_003, 4_194_301],
};
const NAMES = ["fft", "rfft", "irfft"] as const;
/** Short transforms come in a batch of so many points, or their errors would be a matter of luck. */
const LEAST_POINTS = 2 ** 14;

const judge = spawn(options.python, [fileURLToPath(new URL("fft_error.py", import.meta.url))], {
  stdio: ["pipe", "pipe", "inherit"],
});
const answers = createInterface(judge.stdout)[Symbol.asyncIterator](), folder = Deno.makeTempDirSync();

/** Tenon's error, and SciPy's. */
async function errorsOf(
  name: typeof NAMES[number],
  n: number,
  dtype: "float32" | "float64",
): Promise<number[]> {
  await scope(async () => {
    const shape = [Math.ceil(LEAST_POINTS / n), name === "irfft" ? Math.floor(n / 2) + 1 : n];
    const normal = (seed: number): Tensor => random.normal(shape, { seed, dtype });
    const input: Tensor<AnyDType> = name === "rfft" ? normal(0) : complex(normal(0), normal(1));
    await save(`${folder}/input.npy`, input);
    await save(`${folder}/result.npy`, name === "rfft" ? fft.rfft(input.real()) : fft[name](input, { n }));
  });
  judge.stdin.write(`${name} ${n} ${folder}\n`);
  const { done, value } = await answers.next();
  if (done) throw new Error(`${options.python} gave no answer. It needs NumPy and SciPy.`);
  return value.split(" ").map(Number);
}

/** Of the case that is worst beside SciPy. None is worse than a NaN. */
async function cellOf(lengths: readonly number[], dtype: "float32" | "float64"): Promise<string> {
  let worst = { ratio: -1, text: "" };
  for (const n of lengths.filter((n) => n <= Number(options.longest))) {
    for (const name of NAMES) {
      const [own, peer] = await errorsOf(name, n, dtype), ratio = own === peer ? 1 : own / peer;
      const text = `${ratio.toFixed(2)} (${own.toExponential(1)}, \`${name}\` of ${n})`;
      if (options.each) console.error(dtype, text);
      if (Number.isNaN(ratio) || ratio > worst.ratio) worst = { ratio, text };
    }
  }
  return worst.text;
}

try {
  await init(options.device, { portable: options.portable });
  console.log(`${describeDevice()}\n\n| lengths | float32 | float64 |\n| --- | --- | --- |`);
  for (const [kind, lengths] of Object.entries(LENGTHS)) {
    console.log(`| ${kind} | ${await cellOf(lengths, "float32")} | ${await cellOf(lengths, "float64")} |`);
  }
} finally {
  judge.stdin.end();
  Deno.removeSync(folder, { recursive: true });
}
