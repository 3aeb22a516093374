// The language models against what transformers computed, and the loop that draws their tokens.
import assert from "node:assert/strict";
import { describeModel, loadModel } from "../../examples/generate/model.ts";
import { loadTokenizer, TextStream } from "../../examples/generate/text.ts";
import { generate, sample } from "../../examples/generate/tokens.ts";
import { compile, init, inspectFile, memory, ones, scope, tensor } from "../../mod.ts";
import { compare, TOLERANCE } from "../../tools/generate/compare.ts";
import { onEachDevice } from "../support/each_backend.ts";
import { editJson, editWeights, pinned, withCopy } from "./model_folders.ts";

const GREEDY = { temperature: 0, topK: 0, seed: 0n };

const open = async (folder) => loadModel(await describeModel(folder));
const idsOf = (model, count, sampling = GREEDY) =>
  Array.fromAsync(generate(model, [5, 6, 7], count, sampling), ({ id }) => id);

function testOnCpu(name, fn) {
  Deno.test(name, async () => {
    await init("cpu");
    await scope(fn);
  });
}

async function assertAgrees(folder) {
  const { found, expected, error } = await compare(folder);
  assert.deepEqual(found, expected);
  assert.ok(error <= TOLERANCE, `the logits are off by ${error} of the largest`);
}

for (const name of ["gpt2", "llama", "llama_linear"]) {
  onEachDevice(
    `${name} gives the logits and greedy tokens of transformers`,
    () => assertAgrees(pinned(name)),
  );
}

testOnCpu(
  "a GPT-2 file may lack the prefix, and hold masks and a copy of its tied head",
  () =>
    withCopy("gpt2", async (folder) => {
      await editWeights(folder, (weights) => ({
        ...Object.fromEntries(
          Object.entries(weights).map(([name, t]) => [name.replace("transformer.", ""), t]),
        ),
        "h.0.attn.bias": ones([1, 1, 64, 64], { dtype: "uint8" }).tril(),
        "h.0.attn.masked_bias": tensor(-1e4),
        "lm_head.weight": weights["transformer.wte.weight"],
      }));
      await assertAgrees(folder);
    }),
);

testOnCpu("the older spellings of the rotary settings mean the same", async () => {
  for (const [name, key] of [["llama", "rope_type"], ["llama_linear", "type"]]) {
    await withCopy(name, (folder) => {
      editJson(`${folder}/config.json`, ({ rope_parameters: { rope_theta, rope_type, ...rest } }) => (
        { rope_parameters: undefined, rope_theta, rope_scaling: { [key]: rope_type, ...rest } }
      ));
      return assertAgrees(folder);
    });
  }
});

testOnCpu("a setting that is wrong or not implemented is refused by name", async () => {
  const cases = [
    ["gpt2", { model_type: "bert" }, /model_type is "bert", and only these are implemented: gpt2, llama/],
    ["gpt2", { add_cross_attention: true }, /add_cross_attention is true, which is not implemented/],
    ["gpt2", { activation_function: "mish" }, /activation_function is "mish"/],
    ["gpt2", { pruned_heads: { 0: [1] } }, /pruned_heads is/],
    ["gpt2", { n_head: 3 }, /n_head is 3, which does not divide n_embd/],
    ["gpt2", { n_layer: "2" }, /n_layer is "2", but must be a whole number/],
    ["gpt2", { eos_token_id: ["</s>"] }, /eos_token_id is .*, but must be an id/],
    ["gpt2", { n_inner: 32 }, /c_fc.weight has the shape \[16,64\], but config.json implies \[16,32\]/],
    ["gpt2", { n_layer: 1 }, /holds transformer.h.1.*not in config.json/],
    ["gpt2", { tie_word_embeddings: false }, /has no weight lm_head.weight/],
    ["llama", { quantization_config: { bits: 4 } }, /quantization_config is/],
    ["llama", { sliding_window: 16 }, /sliding_window is 16/],
    ["llama", { partial_rotary_factor: 0.5 }, /partial_rotary_factor is 0.5/],
    ["llama", { num_key_value_heads: 3 }, /num_key_value_heads is 3/],
    ["llama", { rope_parameters: { rope_type: "yarn" } }, /rope_parameters.rope_type is "yarn"/],
    ["llama", { rope_scaling: { type: "dynamic" } }, /rope_scaling.type is "dynamic"/],
    ["llama", { rope_scaling: { type: "linear" } }, /rope_scaling.factor is missing/],
  ];
  for (const [name, changes, message] of cases) {
    await withCopy(name, async (folder) => {
      editJson(`${folder}/config.json`, changes);
      await assert.rejects(open(folder), message);
    });
  }
});

testOnCpu("a missing or broken file is named", async () => {
  const cut = (path) => Deno.truncateSync(path, Deno.statSync(path).size - 10), remove = Deno.removeSync;
  const write = (text) => (path) => Deno.writeTextFileSync(path, text);
  const cases = [
    ["gpt2", "config.json", remove, /config.json: there is no such file/],
    ["gpt2", "config.json", write("[]"), /config.json: it is not a JSON object/],
    ["gpt2", "generation_config.json", cut, /generation_config.json: .*JSON/],
    ["gpt2", "tokenizer.json", remove, /tokenizer.json: there is no such file/],
    ["gpt2", "tokenizer.json", write("{}"), /tokenizer.json: .*model/],
    ["gpt2", "model.safetensors", remove, /model.safetensors: there is no such file/],
    ["gpt2", "model.safetensors", cut, /Cannot read .*model.safetensors: /],
    ["llama", "model-00002-of-00002.safetensors", remove, /model-00002-of-00002.safetensors/],
    ["llama", "model-00002-of-00002.safetensors", cut, /model-00002-of-00002.safetensors/],
  ];
  for (const [name, file, damage, message] of cases) {
    await withCopy(name, async (folder) => {
      damage(`${folder}/${file}`);
      await assert.rejects(loadTokenizer(folder).then(() => open(folder)), message);
    });
  }
});

testOnCpu("weights of another dtype are refused", () =>
  withCopy("gpt2", async (folder) => {
    const name = "transformer.ln_f.bias";
    await editWeights(folder, (weights) => ({ ...weights, [name]: weights[name].astype("int8") }));
    await assert.rejects(open(folder), /ln_f.bias is int8, which is not implemented/);
  }));

testOnCpu("16-bit weights take 16 bits, and a text leaves nothing behind", async () => {
  const entries = Object.values(await inspectFile(`${pinned("llama")}/model.safetensors.index.json`));
  const bytes = entries.reduce((sum, { shape }) => sum + shape.reduce((a, b) => a * b, 2), 0);
  const before = memory().live, model = await open(pinned("llama")), loaded = memory().live;
  // The rest is the rotary frequencies and a flag for each head.
  assert.equal(loaded - before, bytes + 4 * 4 + 8);
  await idsOf(model, 5);
  for await (const _ of generate(model, Array(600).fill(5), 5, { temperature: 1, topK: 5, seed: 1n })) break;
  assert.equal(memory().live, loaded);
});

testOnCpu(
  "the model is traced once for the prompt and once for all tokens, up to the end of the context",
  async () => {
    const model = await open(pinned("gpt2")), lengths = [];
    const predict = (ids, ...rest) => (lengths.push(ids.size), model.predict(ids, ...rest));
    const ids = await idsOf({ ...model, predict, endIds: [] }, 61, { temperature: 1, topK: 5, seed: 1n });
    assert.deepEqual([ids.length, lengths], [61, [3, 1]]);
  },
);

testOnCpu(
  "any id of a list ends the text, and generation_config.json wins over config.json",
  () =>
    withCopy("gpt2", async (folder) => {
      const all = await idsOf(await open(folder), 8), upTo = (id) => all.slice(0, all.indexOf(id));
      assert.ok(upTo(all[2]).length < upTo(all[6]).length, `${all}`);
      editJson(`${folder}/config.json`, { eos_token_id: all[2] });
      editJson(`${folder}/generation_config.json`, { eos_token_id: [0, all[6]] });
      assert.deepEqual(await idsOf(await open(folder), 8), upTo(all[6]));
      Deno.removeSync(`${folder}/generation_config.json`);
      assert.deepEqual(await idsOf(await open(folder), 8), upTo(all[2]));
    }),
);

onEachDevice("a seed decides the text, and the likeliest one token is the greedy one", async () => {
  const model = await open(pinned("gpt2")),
    drawn = (seed, topK) => idsOf(model, 6, { temperature: 2, topK, seed });
  assert.deepEqual(await drawn(1n, 20), await drawn(1n, 20));
  assert.notDeepEqual(await drawn(1n, 20), await drawn(2n, 20));
  assert.deepEqual(await drawn(1n, 1), await idsOf(model, 6));
});

testOnCpu("tokens are drawn with the chances that temperature and top-k give", async () => {
  const logits = [0, 2, -1, 1], draws = 2000;
  for (const [temperature, topK, allowed] of [[2, 0, [0, 1, 2, 3]], [0.5, 9, [0, 1, 2, 3]], [2, 2, [1, 3]]]) {
    using draw = compile((seed) => sample(tensor(logits), seed, { temperature, topK }));
    const counts = [0, 0, 0, 0];
    for (let i = 0, token, seed = tensor(7, { dtype: "uint64" }); i < draws; i++) {
      [token, seed] = draw(seed);
      counts[await token.item()]++;
    }
    const weights = logits.map((logit, id) => allowed.includes(id) ? Math.exp(logit / temperature) : 0);
    weights.forEach((weight, id) => {
      const p = weight / weights.reduce((a, b) => a + b);
      assert.ok(Math.abs(counts[id] - draws * p) <= 4 * Math.sqrt(draws * p * (1 - p)), `${counts}`);
    });
  }
});

Deno.test("text streams in whole characters, and keeps its spaces", async () => {
  const prompt = "The joint", rest = " is  naïve , isn't it ?\n日本語 🙂🙂 the end";
  for (const name of ["gpt2", "llama", "llama_linear"]) {
    const tokenizer = await loadTokenizer(pinned(name)), start = tokenizer.encode(prompt).ids;
    const stream = new TextStream(tokenizer, start);
    const ids = tokenizer.encode(prompt + rest).ids.slice(start.length);
    const pieces = ids.map((id) => stream.push(id));
    assert.equal(pieces.join(""), rest);
    assert.deepEqual(pieces.filter((piece) => /[日本語🙂]/u.test(piece)), [..."日本語🙂🙂"]);

    const half = tokenizer.encode("🙂").ids.slice(-4, -2);
    assert.deepEqual([9999, ...half].map((id) => stream.push(id)), ["", "", ""]);
    assert.equal(stream.rest(), "\uFFFD");
  }
});
