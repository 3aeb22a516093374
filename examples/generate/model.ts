// A model from its folder, in two steps, so that a mistake shows before gigabytes have been read.
import { gpt2 } from "./gpt2.ts";
import type { Architecture, Predict } from "./layers.ts";
import { llama } from "./llama.ts";
import { Settings } from "./settings.ts";
import { type Progress, Weights } from "./weights.ts";

export interface Description extends Architecture {
  folder: string;
  /** The ids that end a text. */
  endIds: number[];
  /** What generation_config.json suggests besides. Only the command line says how to sample. */
  unused: string[];
}

export interface Model extends Description {
  predict: Predict;
}

/** The entries of generation_config.json that have no bearing on sampling. */
const NOT_SAMPLING = /^_|^output_|_token_id$|^transformers_version$|^use_cache$/;

export async function describeModel(folder: string): Promise<Description> {
  const config = await Settings.read(folder, "config.json");
  const generation = await Settings.read(folder, "generation_config.json", { optional: true });
  const family = config.choice("model_type", { gpt2, llama });
  config.requireOff({ quantization_config: null, pruned_heads: {}, is_causal: true });
  return {
    ...family(config),
    folder,
    endIds: generation.ids("eos_token_id", config.ids("eos_token_id")),
    unused: Object.keys(generation.values).filter((name) => !NOT_SAMPLING.test(name)),
  };
}

/** Puts the weights on the default device. They belong to the caller's scope. */
export async function loadModel(description: Description, progress?: Progress): Promise<Model> {
  const weights = await Weights.open(description.folder, progress);
  const predict = await description.load(weights);
  weights.requireAllRead();
  return { ...description, predict };
}
