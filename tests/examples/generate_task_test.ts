// `deno task generate`, as a user runs it.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { editJson, expectedTexts, pinned, withCopy } from "./model_folders.ts";

const CONFIG = fileURLToPath(new URL("../../deno.json", import.meta.url));

/** Runs in the folder of the pinned models. */
async function generate(...args) {
  // An enclosing `deno task` has set this to its own caller's folder.
  const { INIT_CWD: _, ...env } = Deno.env.toObject();
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["task", "--quiet", "--config", CONFIG, "generate", ...args],
    cwd: pinned(""),
    env,
    clearEnv: true,
  }).output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  // Deno tells of any package that it fetches meanwhile.
  return { code, out, err: err.replace(/^.*Download.* https?:.*\n/gm, "") };
}

Deno.test("generate prints the text of transformers, and its speed apart from it", async () => {
  const { prompt, text } = expectedTexts("gpt2");
  const { code, out, err } = await generate("gpt2", prompt, "--temperature", "0", "--tokens", "12");
  assert.deepEqual([code, out], [0, `${text}\n`], err);
  assert.match(err, /^Tokens: 37 in the prompt and 12 new, .* [\d.]+ tokens a second$/m);
});

Deno.test("generate stops at the end of the context, and names a seed that repeats its text", () =>
  withCopy("gpt2", async (folder) => {
    editJson(`${folder}/generation_config.json`, { eos_token_id: [], top_p: 0.9 });
    const first = await generate(folder, "The", "--device", "cpu");
    assert.match(first.err, /^Not taken from generation_config.json: top_p$/m);
    const [, seed] = first.err.match(/^Stopped by the end of the context. Seed: (\d+)$/m);
    assert.equal((await generate(folder, "The", "--device", "cpu", "--seed", seed)).out, first.out);
  }));

Deno.test("generate explains a wrong request", async () => {
  const cases = [
    [["gpt2"], /^Give a folder and a prompt.*\nUsage: /],
    [["gpt2", "a", "--top-p", "1"], /--top-p[^]*\nUsage: /],
    [["gpt2", "a", "--temperature", "hot"], /^--temperature must be .*, not "hot"\nUsage: /],
    [["gpt2", ""], /^The prompt is empty\n$/],
    [
      ["gpt2", "#".repeat(64)],
      /^The prompt has 64 tokens and the model's context holds 64, so there is no room/,
    ],
    [["gpt2", "#".repeat(60), "--tokens", "5"], /so --tokens can be at most 4\n$/],
    [["nowhere", "a"], /^Cannot read .*nowhere.config.json: there is no such file\n$/],
  ];
  for (const [args, message] of cases) {
    const { code, out, err } = await generate(...args);
    assert.deepEqual([code, out], [1, ""]);
    assert.match(err, message);
  }
});
