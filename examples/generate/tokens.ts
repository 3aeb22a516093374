// The loop that draws one token after another.
import { compile, random, type Tensor, tensor, tree, zeros } from "../../mod.ts";
import type { Model } from "./model.ts";
import type { Floats } from "./weights.ts";

export interface Sampling {
  /** 0 takes the likeliest token. */
  temperature: number;
  /** How many of the likeliest tokens may be drawn; 0 for all. */
  topK: number;
  seed: bigint;
}

/** All that changes from token to token stays on the device, so a step uploads nothing and is only replayed. */
interface State {
  caches: Floats[];
  position: Tensor<"int32">;
  seed: Tensor;
}

/** The prompt goes in pieces, which bounds the memory of the activations. */
const PIECE = 512;

/** Gives a token as a vector of one id, and the next seed. */
export function sample(logits: Tensor, seed: Tensor, { temperature, topK }: Sampling): [Tensor, Tensor] {
  if (temperature === 0) return [logits.argmax({ keepdims: true }), seed];
  const [now, later] = random.split(seed, 2);
  const draw = (from: Tensor) => random.categorical(from.div(temperature), { seed: now }).reshape([1]);
  if (topK === 0 || topK >= logits.size) return [draw(logits), later];
  const { values, indices } = logits.topk(topK);
  return [indices.take(draw(values)), later];
}

function startState(model: Model, length: number, seed: bigint): State {
  return {
    caches: Array.from({ length: model.layers }, () => zeros(model.cacheShape(length))),
    position: tensor(0, { dtype: "int32" }),
    seed: tensor(seed, { dtype: "uint64" }),
  };
}

function compileStep(model: Model, sampling: Sampling) {
  return compile((state: State, ids: Tensor) => {
    const span = { start: state.position, end: state.position.add(BigInt(ids.size)) };
    const { logits, caches } = model.predict(ids, span, state.caches);
    const [token, seed] = sample(logits, state.seed, sampling);
    return { state: { caches, position: span.end, seed }, token, logits };
  }, { donate: [0] });
}

/** Yields up to `count` tokens, and stops before an end of text. Each one's logits last until the next is asked for. */
export async function* generate(
  model: Model,
  prompt: number[],
  count: number,
  sampling: Sampling,
): AsyncGenerator<{ id: number; logits: Tensor }> {
  using step = compileStep(model, sampling);
  let state = startState(model, prompt.length + count, sampling.seed);
  let next: Tensor[] = [];
  function advance(ids: Tensor): void {
    const result = step(state, ids);
    state = result.state;
    next = [result.token, result.logits];
  }
  try {
    for (let start = 0; start < prompt.length; start += PIECE) {
      using ids = tensor(prompt.slice(start, start + PIECE), { dtype: "int32" });
      tree.dispose(next);
      advance(ids);
    }
    for (let i = 1; i <= count; i++) {
      using token = next[0], logits = next[1];
      const read = token.item();
      // The host prepares the next step while a GPU works on this one.
      if (i < count) advance(token);
      const id = Number(await read);
      if (model.endIds.includes(id)) return;
      yield { id, logits };
    }
  } finally {
    tree.dispose([state, next]);
  }
}
