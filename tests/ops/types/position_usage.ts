// Never run: positions and seeds as tensors, beside the types that version 0.1.0 gave to specs and options.
import {
  random,
  type RandomOptions,
  type Seed,
  type SliceSpec,
  type Tensor,
  type UniformOptions,
} from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

export function positions(t: Tensor<"float16">, start: Tensor<"int32">, bare: Tensor): void {
  typeOf(t.slice(":", { start, length: 1 }, { start: 0, length: 2 })).is<Tensor<"float16">>();
  typeOf(t.with([":", { start: bare, length: 1 }], 0)).is<Tensor<"float16">>();
  // @ts-expect-error: only a spec with a length takes a tensor
  t.slice({ start });
}

export function seeds(seed: Tensor<"int64">, any: Seed, logits: Tensor<"float32">): void {
  typeOf(random.normal([2], { seed, dtype: "float64" })).is<Tensor<"float64">>();
  typeOf(random.integers([2], { seed: any, high: 5 })).is<Tensor<"int32">>();
  typeOf(random.bernoulli([2], { seed, p: logits })).is<Tensor<"bool">>();
  typeOf(random.categorical(logits, { seed })).is<Tensor<"int32">>();
  typeOf(random.split(1, 2)).is<bigint[]>();
  typeOf(random.split(seed, 2)).is<Tensor<"uint64">[]>();
  random.split(any, 2).map((own) => random.uniform([2], { seed: own }));
}

export function released(
  spec: SliceSpec,
  options: RandomOptions,
  uniform: UniformOptions<"float32">,
): unknown[] {
  return [typeof spec === "object" && spec?.step, BigInt(options.seed), BigInt(uniform.seed)];
}
