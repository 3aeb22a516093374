// Trains a small CNN on Fashion-MNIST, or resumes that, and tests it: deno task train [FOLDER]
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { describeDevice, init } from "../mod.ts";
// @ts-types="@types/cli-progress"
import { SingleBar } from "cli-progress";
import { DEBIAN_FOLDER, readExamples } from "./train/data.ts";
import { accuracy, train } from "./train/loop.ts";

const USAGE = `Usage: deno task train [FOLDER] [options]
  FOLDER             the four IDX files, gzipped or not (${DEBIAN_FOLDER})
  --epochs N         passes over the training set (4)
  --checkpoint FILE  where to save, and to resume from (fashion-mnist.safetensors)
  --until STEP       pause after this step
  --device NAME      cpu or webgpu (a hardware GPU if there is one)`;

function countOf(name: string, text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) {
    throw new Error(`--${name} must be a whole number from 1 to 999999, not "${text}"`);
  }
  return Number(text);
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      epochs: { type: "string", default: "4" },
      checkpoint: { type: "string", default: "fashion-mnist.safetensors" },
      until: { type: "string" },
      device: { type: "string" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(USAGE);
  if (positionals.length > 1) throw new Error(USAGE);
  // A task runs in the project's folder, but paths are the caller's.
  const [folder, checkpoint] = [positionals[0] ?? DEBIAN_FOLDER, values.checkpoint].map((path) =>
    resolve(process.env.INIT_CWD ?? ".", path)
  );
  const epochs = countOf("epochs", values.epochs),
    until = values.until === undefined ? undefined : countOf("until", values.until);

  await init(values.device);
  const examples = readExamples(folder, "train"), unseen = readExamples(folder, "t10k");
  console.log(`Training on ${describeDevice()}`);
  console.log(`${existsSync(checkpoint) ? "Resuming from" : "Saving to"} ${checkpoint}`);
  const bar = new SingleBar({
    format: "{bar} step {value}/{total} | loss {loss} | {speed} images/s",
    barsize: 30,
    // Else a run that is interrupted would leave the terminal without wrapping.
    linewrap: true,
    stream: process.stdout,
    noTTYOutput: true,
    notTTYSchedule: 5000,
  });
  const params = await train(
    examples,
    { epochs, checkpoint, until },
    ({ step, steps, loss, imagesPerSecond }) => {
      const figures = { loss: loss.toFixed(3), speed: Math.round(imagesPerSecond) };
      if (bar.isActive) bar.update(step, figures);
      else bar.start(steps, step, figures);
    },
  ).finally(() => bar.stop());
  console.log(`Test accuracy: ${(100 * await accuracy(params, unseen)).toFixed(2)}%`);
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
