// Random words for a batch of seeds, which the kernels take as one vector.
import { apply, type Input } from "../../ops/core/apply.ts";
import { RANDOM_WORDS } from "../../ops/core/kernel_primitives.ts";
import type { Tensor } from "../../ops/core/tensor.ts";
import type { AttributesOf } from "../primitive_table.ts";

export function randomWordsRule(
  { inputs, attributes }: { inputs: readonly Input[]; attributes: AttributesOf<typeof RANDOM_WORDS> },
): Tensor[] {
  const seeds = inputs[0] as Tensor;
  const [words] = apply(RANDOM_WORDS, inputs.with(0, seeds.astype("uint64").flatten()), attributes);
  return [words.reshape([...seeds.shape, ...attributes.shape])];
}
