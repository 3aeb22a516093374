// The namespace `random`, and its types.
import type { AnyDType, DType, FloatDType, IntegerDType } from "../../../dispatch/dtype.ts";
import type { Shape } from "../../../dispatch/layout.ts";
import { defineOp } from "../../core/define_op.ts";
import type { Tensor } from "../../core/tensor.ts";
import type { Chosen } from "../../types/result_types.ts";
import { bernoulli, categorical } from "./choices.ts";
import { normal, uniform } from "./floats.ts";
import { integers, permutation } from "./integers.ts";
import type {
  BernoulliOptions,
  IntegersOptions,
  NormalOptions,
  RandomOptions,
  Seed,
  UniformOptions,
} from "./options.ts";
import { split } from "./split.ts";

/**
 * The functions of `random`. None keeps any state: the seed alone decides the values.
 * @internal
 */
export interface Random {
  /**
   * Floats spread evenly from `low` to below `high`, with the same bits on every device.
   *
   * ```ts
   * await random.uniform([2], { seed: 1 }).toArray(); // [0.8902591466903687, 0.8946846723556519]
   * ```
   */
  uniform<D extends FloatDType = "float32">(
    shape: Shape,
    options: UniformOptions<D, Seed>,
  ): Tensor<Chosen<D, D>>;
  /**
   * Normally distributed floats. Devices differ in the last bits, as their `log` and `cos` do.
   *
   * ```ts
   * random.normal([2, 3], { seed: 1, mean: 10, std: 2 }).shape; // [2, 3]
   * ```
   */
  normal<D extends FloatDType = "float32">(
    shape: Shape,
    options: NormalOptions<D, Seed>,
  ): Tensor<Chosen<D, D>>;
  /**
   * Integers spread evenly from `low` to below `high`, the same on every device and in every dtype.
   *
   * ```ts
   * await random.integers([4], { seed: 1, low: 1, high: 7, dtype: "uint8" }).toArray(); // [2, 3, 6, 3]
   * ```
   */
  integers<D extends IntegerDType | "bool">(
    shape: Shape,
    options: IntegersOptions<D, Seed> & { dtype: D },
  ): Tensor<D>;
  /**
   * Integers spread evenly from `low` to below `high`, as int32.
   *
   * ```ts
   * await random.integers([4], { seed: 1, low: 1, high: 7 }).toArray(); // [2, 3, 6, 3]
   * ```
   */
  integers(
    shape: Shape,
    options: IntegersOptions<never, Seed> & { low?: number; high: number },
  ): Tensor<"int32">;
  /**
   * Integers spread evenly from `low` to below `high`, as int64 since a bound is a bigint.
   *
   * ```ts
   * await random.integers([2], { seed: 1, high: 10n }).toArray(); // [2n, 4n]
   * ```
   */
  integers(
    shape: Shape,
    options: IntegersOptions<never, Seed> & ({ low: bigint } | { high: bigint }),
  ): Tensor<"int64">;
  /**
   * Integers spread evenly from `low` to below `high`, in a dtype that is known only at run time.
   *
   * ```ts
   * const options = { seed: 1, high: 10, dtype: "int8" } as const;
   * random.integers([2], options).dtype; // "int8"
   * ```
   */
  integers(shape: Shape, options: IntegersOptions<IntegerDType | "bool", Seed>): Tensor;
  /**
   * The numbers from 0 to below `length`, in a random order.
   *
   * ```ts
   * await random.permutation(4, { seed: 1 }).toArray(); // [2, 0, 3, 1]
   * ```
   */
  permutation(length: number, options: RandomOptions<Seed>): Tensor<"int32">;
  /**
   * `t` shuffled along its first axis.
   *
   * ```ts
   * await random.permutation(tensor([10, 20, 30]), { seed: 1 }).toArray(); // [30, 10, 20]
   * ```
   */
  permutation<D extends AnyDType = DType>(
    t: Tensor<D>,
    options: Pick<RandomOptions<Seed>, "seed">,
  ): Tensor<D>;
  /**
   * Bools, each true with the chance `p`. They are the same on every device.
   *
   * ```ts
   * await random.bernoulli([3], { seed: 1, p: 1 }).toArray(); // [true, true, true]
   * ```
   */
  bernoulli(shape: Shape, options: BernoulliOptions): Tensor<"bool">;
  /**
   * An index along the last axis for each row of `logits`, with the chances that `softmax` gives.
   *
   * ```ts
   * await random.categorical(tensor([[0, -Infinity], [-Infinity, 5]]), { seed: 1 }).toArray(); // [0, 1]
   * ```
   */
  categorical(logits: Tensor, options: Pick<RandomOptions<Seed>, "seed">): Tensor<"int32">;
  /**
   * `count` independent 64-bit seeds.
   *
   * ```ts
   * const [first, second] = random.split(1, 2);
   * first === second; // false
   * ```
   */
  split(seed: number | bigint, count: number): bigint[];
  /**
   * The seeds that the number gives, as 0-d tensors on the device of `seed`.
   *
   * ```ts
   * await random.split(tensor(1n), 2)[1].item() === random.split(1, 2)[1]; // true
   * ```
   */
  split(seed: Tensor, count: number): Tensor<"uint64">[];
  /**
   * `count` independent seeds, from one whose kind is known only at run time.
   *
   * ```ts
   * [1, tensor(1n)].map((seed) => random.split(seed, 3).length); // [3, 3]
   * ```
   */
  split(seed: Seed, count: number): bigint[] | Tensor<"uint64">[];
}

/**
 * Random tensors from an explicit seed, made on the device by the counter-based generator Philox4x32-10.
 *
 * ```ts
 * random.normal([2, 3], { seed: 1 }).shape; // [2, 3]
 * ```
 */
export const random: Random = Object.freeze({
  uniform: defineOp<typeof uniform>("random.uniform", uniform),
  normal: defineOp<typeof normal>("random.normal", normal),
  integers: defineOp<typeof integers>("random.integers", integers),
  permutation: defineOp<typeof permutation>("random.permutation", permutation),
  bernoulli: defineOp<typeof bernoulli>("random.bernoulli", bernoulli),
  categorical: defineOp<typeof categorical>("random.categorical", categorical),
  split: defineOp<typeof split>("random.split", split),
}) as Random;
