import { runOp, runUnnamed, withArithmetic } from "../dispatch/context.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { refuseWhileRecording } from "../dispatch/graph/recording.ts";
import type { KernelReport } from "../dispatch/graph/run.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { composite } from "../ops/core/composite.ts";
import { defineOp, named } from "../ops/core/define_op.ts";
import { scope } from "../ops/core/lifetimes.ts";
import type { Tensor } from "../ops/core/tensor.ts";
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

/** What a fused call runs. */
export interface Plan {
  /** One entry for each kernel, or on a GPU for each dispatch, in order. */
  readonly kernels: readonly KernelReport[];
  /** The kernels with their IR and WGSL, as text. */
  toString(): string;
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
type FusedAs<F, Args extends unknown[], Result> = [F] extends [never] ? Fused<Args, Result>
  : ((...args: Args) => Result) extends F ? Fused<Args, Result>
  // Under another name, `F` is not inferred from the type that the caller expects.
  : F extends infer Own ? Own & Pick<Fused<Args, Result>, "explain">
  : never;

/** One of two words, of which the first is the default. */
function checkChoice<Word extends string>(name: string, value: unknown, [usual, other]: [Word, Word]): Word {
  if (value === undefined || value === usual) return usual;
  if (value === other) return other;
  const error = typeof value === "string" ? rangeError : typeError;
  throw error(`${name} must be "${usual}" or "${other}", not ${show(value)}`);
}

function showPlan(kernels: readonly KernelReport[]): string {
  const titles = kernels.map(({ name, device }, i) => `${i + 1}. ${name} on ${device}`);
  const listings = kernels.flatMap(({ ir, wgsl }, i) =>
    ir ? [`== ${titles[i]}: IR ==\n${ir}`, `== ${titles[i]}: WGSL ==\n${wgsl}`] : []
  );
  return [[`${kernels.length} kernel${kernels.length === 1 ? "" : "s"}`, ...titles].join("\n"), ...listings]
    .join("\n\n");
}

function createFused<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  options?: FuseOptions,
): Fused<Args, Result> {
  checkFunction(fn);
  const { half, math } = checkOptions(options, ["half", "math"]);
  const wideHalves = checkChoice("half", half, ["round", "wide"]) === "wide";
  const fast = checkChoice("math", math, ["exact", "fast"]) === "fast";
  const call = (self: unknown, args: Args, report?: KernelReport[]): Result => {
    const body = (): Result => withOwnHandles(refusePromise(fn.apply(self, args), "fuse"));
    return runUnnamed(() =>
      composite(fast ? () => withArithmetic("fast", body) : body, { wideHalves, report })
    );
  };

  function explain(...args: Args): Plan {
    runOp("explain", refuseWhileRecording);
    const kernels: KernelReport[] = [];
    scope(() => void call(undefined, args, kernels));
    return { kernels, toString: () => showPlan(kernels) };
  }

  const fused = named(fn.name, function (this: unknown, ...args: Args) {
    return call(this, args);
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
