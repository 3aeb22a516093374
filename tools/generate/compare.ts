// Compares logits and greedy tokens with those that make_folders.py got from transformers:
// deno run -A tools/generate/compare.ts DEVICE FOLDER...
import { join } from "node:path";
import { describeModel, loadModel } from "../../examples/generate/model.ts";
import { loadTokenizer } from "../../examples/generate/text.ts";
import { generate } from "../../examples/generate/tokens.ts";
import { describeDevice, init, load, scope } from "../../mod.ts";

/** Of the largest logit. Both sides compute in float32, and add in different orders. */
export const TOLERANCE = 1e-4;

export interface Comparison {
  found: { prompt: number[]; tokens: number[] };
  expected: { prompt: number[]; tokens: number[] };
  /** The largest error of a logit, over the largest logit. */
  error: number;
}

/** Runs on the default device. */
export function compare(folder: string): Promise<Comparison> {
  return scope(async () => {
    const saved = await load(`${folder}/expected.safetensors`);
    const [prompt, tokens, logits] = await Promise.all(
      [saved.prompt, saved.tokens, saved.logits].map(async (t) => Array.from(await t.data(), Number)),
    );
    const text = JSON.parse(await Deno.readTextFile(join(folder, "expected.json"))).prompt;
    const found = { prompt: (await loadTokenizer(folder)).encode(text).ids, tokens: [] as number[] };
    const model = await loadModel({ ...await describeModel(folder), endIds: [] });
    let error = 0, i = 0;
    for await (const step of generate(model, prompt, tokens.length, { temperature: 0, topK: 0, seed: 0n })) {
      found.tokens.push(step.id);
      for (const logit of await step.logits.data()) {
        error = Math.max(error, Math.abs(Number(logit) - logits[i++]));
      }
    }
    const largest = logits.reduce((most, logit) => Math.max(most, Math.abs(logit)), 0);
    return { found, expected: { prompt, tokens }, error: error / largest };
  });
}

if (import.meta.main) {
  const [device, ...folders] = Deno.args;
  if (folders.length === 0) throw new Error("Usage: deno run -A tools/generate/compare.ts DEVICE FOLDER...");
  await init(device);
  for (const folder of folders) {
    const { found, expected, error } = await compare(folder);
    const equal = expected.tokens.filter((id, i) => id === found.tokens[i]).length;
    const samePrompt = String(found.prompt) === String(expected.prompt);
    const passes = samePrompt && equal === expected.tokens.length && error <= TOLERANCE;
    console.log(
      `${passes ? "ok" : "FAILED"} ${folder}: the prompt's ids ${samePrompt ? "agree" : "differ"}, ` +
        `${equal} of ${expected.tokens.length} tokens agree, logits within ${
          error.toExponential(1)
        } of the largest`,
    );
    if (!passes) Deno.exitCode = 1;
  }
  console.log(`Device: ${describeDevice()}`);
}
