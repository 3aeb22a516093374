import { checkOptions } from "../ops/core/arguments.ts";
import { defineOp, named } from "../ops/core/define_op.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import { checkFusing, type Plan, planOf, runFused } from "./fusing.ts";
import { withOwnHandles } from "./own_handles.ts";
import { checkFunction, refusePromise } from "./user_function.ts";

/** Options of `fuse`. */
export interface FuseOptions {
  /**
   * With `"wide"`, float16 and bfloat16 are widened to float32 on the way in, and only the results are
   * rounded. With `"round"`, the default, each op rounds as it does on its own.
   */
  readonly half?: "round" | "wide";
  /** With `"fast"`, float32 arithmetic is the hardware's as it is. The default is `"exact"`. */
  readonly math?: "exact" | "fast";
}

/** A function that `fuse` made. */
export type Fused<Args extends unknown[], Result> = ((...args: Args) => Result) & {
  /** Makes the call, frees its results, and tells which kernels it ran. */
  explain(...args: Args): Plan;
};

/**
 * `Fused`, unless `Args` and `Result` lose something of `F`, as they do of a generic or overloaded function.
 * @internal
 */
export type FusedAs<F, Args extends unknown[], Result> = [F] extends [never] ? Fused<Args, Result>
  : ((...args: Args) => Result) extends F ? Fused<Args, Result>
  // Under another name, `F` is not inferred from the type that the caller expects.
  : F extends infer Own ? Own & Pick<Fused<Args, Result>, "explain">
  : never;

function createFused<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  options?: FuseOptions,
): Fused<Args, Result> {
  checkFunction(fn);
  const fusing = checkFusing(checkOptions(options, ["half", "math"]));
  const bodyFor = (self: unknown, args: Args) => (): Result =>
    withOwnHandles(refusePromise(fn.apply(self, args), "fuse"));
  const explain = (...args: Args): Plan => planOf(fusing, bodyFor(undefined, args));
  const fused = named(fn.name, function (this: unknown, ...args: Args) {
    return runFused(fusing, bodyFor(this, args));
  });
  return Object.assign(Object.defineProperty(fused, "length", { value: fn.length }), { explain });
}

/**
 * Turns ordinary tensor code into a few kernels that give the same bits, except that a float sum may use its
 * tolerance. `fn` runs on every call, so it may look at shapes and branch on scalars; it cannot read values.
 * As in `scope`, the tensors that it makes but does not return are freed. Parameters without a type
 * are taken to be tensors.
 *
 * ```ts
 * const distance = fuse((a, b) => a.sub(b).square().sum().sqrt());
 * await distance(tensor([4, 6]), tensor([1, 2])).item(); // 5
 * ```
 */
export const fuse: <
  Args extends unknown[] = Tensor[],
  Result = unknown,
  F extends CallableFunction = never,
>(
  fn: F | ((...args: Args) => Result),
  options?: FuseOptions,
) => FusedAs<F, Args, Result> = defineOp<typeof createFused>("fuse", createFused) as typeof fuse;
