import { runUnnamed } from "../dispatch/context.ts";
import type { AnyDType, DType, FloatDType } from "../dispatch/dtype.ts";
import { show, typeError } from "../dispatch/errors.ts";
import { defineOp } from "../ops/core/define_op.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import { withOwnHandles } from "./own_handles.ts";
import { mapTensors, tensorsOf } from "./walk.ts";

/**
 * A tree with `R` in the place of each tensor.
 * @internal
 */
export type Replaced<T, R> = T extends Tensor<AnyDType> ? R
  : T extends (...args: never) => unknown ? T
  : T extends object ? { [Key in keyof T]: Replaced<T[Key], R> }
  : T;

/**
 * A function that leaves its result's dtype open is taken to keep each tensor's.
 * @internal
 */
export type Mapped<T, R> = [Tensor<FloatDType>, R] extends [R, Tensor<DType>] ? T : Replaced<T, R>;

/** The functions of `tree`. */
export interface Trees {
  /**
   * A tree like the first, with what `fn` gives for the tensors at each place. Other leaves stay as they are.
   *
   * ```ts
   * const sums = tree.map((a, b) => a.add(b), { w: [tensor(1)] }, { w: [tensor(2)] });
   * await sums.w[0].item(); // 3
   * ```
   */
  map<T, R>(fn: (...tensors: Tensor[]) => R, first: T, ...others: unknown[]): Mapped<T, R>;
  /**
   * The tensors of a tree themselves, in the order of its keys.
   *
   * ```ts
   * tree.leaves({ w: [zeros(2), zeros(3)], rate: 0.1 }).map((t) => t.size); // [2, 3]
   * ```
   */
  leaves(tree: unknown): Tensor[];
  /**
   * Frees every tensor of a tree.
   *
   * ```ts
   * tree.dispose({ w: [zeros(2), zeros(3)] }); // undefined
   * ```
   */
  dispose(tree: unknown): void;
}

function map(fn: (...tensors: Tensor[]) => unknown, ...trees: unknown[]): unknown {
  if (typeof fn !== "function") throw typeError(`expected a function first, not ${show(fn)}`);
  if (trees.length === 0) throw typeError("expected a tree after the function");
  // Trees that differ are refused before `fn` has made anything.
  mapTensors(trees, () => undefined);
  return mapTensors(
    trees,
    (tensors) => withOwnHandles(runUnnamed(() => fn(...tensors)), (t) => tensors.includes(t)),
  );
}

/**
 * Works on trees: tensors and scalars in arrays and plain objects, nested to any depth.
 *
 * ```ts
 * tree.map((t) => t.shape, { layers: [zeros([2, 3])] }); // { layers: [[2, 3]] }
 * ```
 */
export const tree: Trees = Object.freeze({
  map: defineOp<typeof map>("tree.map", map, { surplus: "variadic" }) as Trees["map"],
  leaves: defineOp<Trees["leaves"]>("tree.leaves", tensorsOf),
  dispose: defineOp<Trees["dispose"]>("tree.dispose", (value) => {
    for (const t of tensorsOf(value)) t.dispose();
  }),
});
