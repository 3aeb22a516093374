// Streams text from a Hugging Face folder of the GPT-2 or the Llama family: deno task generate FOLDER "prompt"
import process from "node:process";
// @ts-types="@types/cli-progress"
import { SingleBar } from "cli-progress";
import { describeDevice, init } from "../mod.ts";
import { readCommandLine } from "./generate/command_line.ts";
import { describeModel, type Description, loadModel, type Model } from "./generate/model.ts";
import { loadTokenizer, TextStream } from "./generate/text.ts";
import { generate } from "./generate/tokens.ts";

function checkPrompt(ids: number[], { context, vocabulary }: Description, tokens = 1): void {
  if (ids.length === 0) throw new Error("The prompt is empty");
  const stranger = ids.find((id) => !(id < vocabulary));
  if (stranger !== undefined) {
    throw new Error(`tokenizer.json gives the id ${stranger}, but the model's vocab_size is ${vocabulary}`);
  }
  const room = context - ids.length;
  if (tokens <= room) return;
  throw new Error(
    `The prompt has ${ids.length} tokens and the model's context holds ${context}, so ` +
      (room > 0 ? `--tokens can be at most ${room}` : "there is no room for more"),
  );
}

/** The bar shows only on a terminal. */
async function loadWithBar(description: Description): Promise<Model> {
  const bar = new SingleBar({ format: "Loading {bar} {percentage}%", clearOnComplete: true, linewrap: true });
  bar.start(1, 0);
  try {
    return await loadModel(description, (done, total) => bar.update(done / total));
  } finally {
    bar.stop();
  }
}

/** `times` has the milliseconds from the start to each token. */
function describeSpeed(times: number[]): string {
  if (times.length === 0) return "";
  // The first token waits for the prompt and for compiling, and the last has no step started behind it.
  const steps = times.length - 2, first = `, the first after ${(times[0] / 1000).toFixed(2)} s`;
  return steps < 1
    ? first
    : `${first}, then ${(1000 * steps / (times[steps] - times[0])).toFixed(1)} tokens a second`;
}

async function main(): Promise<void> {
  const { folder, prompt, tokens, device, sampling } = readCommandLine();
  const description = await describeModel(folder), tokenizer = await loadTokenizer(folder);
  const ids: number[] = tokenizer.encode(prompt).ids, { context, unused } = description;
  checkPrompt(ids, description, tokens);
  if (unused.length > 0) console.error(`Not taken from generation_config.json: ${unused.join(", ")}`);
  await init(device);
  const model = await loadWithBar(description), count = tokens ?? Math.min(100, context - ids.length);

  const text = new TextStream(tokenizer, ids), times: number[] = [], start = performance.now();
  process.stdout.write(prompt);
  for await (const { id } of generate(model, ids, count, sampling)) {
    times.push(performance.now() - start);
    process.stdout.write(text.push(id));
  }
  process.stdout.write(`${text.rest()}\n`);

  const isFull = ids.length + count === context;
  const end = times.length < count ? "the end of the text" : isFull ? "the end of the context" : "--tokens";
  console.error(`\nTokens: ${ids.length} in the prompt and ${times.length} new${describeSpeed(times)}`);
  console.error(`Stopped by ${end}.${sampling.temperature > 0 ? ` Seed: ${sampling.seed}` : ""}`);
  console.error(`Device: ${describeDevice()}`);
}

// A reader such as `head` may leave early.
process.stdout.on("error", () => process.exit(1));
try {
  await main();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
