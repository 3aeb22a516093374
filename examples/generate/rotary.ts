// The frequencies of Llama's rotary embedding, with the scalings that stretch it over a longer context.
import type { Settings } from "./settings.ts";

type Scaling = (frequency: number, rope: Settings, context: number) => number;

const SCALINGS: Record<string, Scaling> = {
  default: (frequency) => frequency,
  linear: (frequency, rope) => frequency / rope.number("factor"),
  // Waves that turned often within the original context stay, slow ones are scaled, and those between are blended.
  llama3(frequency, rope, context) {
    const turns = rope.count("original_max_position_embeddings", context) * frequency / (2 * Math.PI);
    const low = rope.number("low_freq_factor"), high = rope.number("high_freq_factor");
    const kept = Math.min(Math.max((turns - low) / (high - low), 0), 1);
    return frequency * (kept + (1 - kept) / rope.number("factor"));
  },
};

export function rotaryFrequencies(config: Settings, headWidth: number, context: number): number[] {
  // Version 5 of transformers renamed rope_scaling and moved rope_theta into it. rope_type was once just type.
  const rope = config.section(config.values.rope_scaling ? "rope_scaling" : "rope_parameters");
  for (const settings of [config, rope]) settings.requireOff({ partial_rotary_factor: 1 });
  const base = rope.number("rope_theta", config.number("rope_theta", 10_000));
  const scale = rope.choice(rope.values.rope_type ? "rope_type" : "type", SCALINGS, "default");
  // Rounded where transformers rounds, since the position multiplies any difference.
  const f32 = Math.fround, unscaled = (i: number): number => f32(1 / f32(base ** f32(2 * i / headWidth)));
  return Array.from({ length: headWidth / 2 }, (_, i) => scale(unscaled(i), rope, context));
}
