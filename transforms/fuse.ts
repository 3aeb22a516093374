import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { withArithmetic } from "../dispatch/graph/arithmetic.ts";
import { refuseWhileRecording } from "../dispatch/graph/recording.ts";
import type { KernelReport } from "../dispatch/graph/run.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { runFused } from "../ops/core/composite.ts";
import { named } from "../ops/elementwise/define.ts";
import { scope } from "../ops/core/lifetimes.ts";
import type { Tensor } from "../ops/core/tensor.ts";

/** Options of `fuse`. */
export interface FuseOptions {
  /**
   * With `"wide"`, float16 and bfloat16 are widened to float32 on the way in, and only the results are
   * rounded. With `"round"`, the default, each op rounds as it does on its own.
   */
  readonly half?: "round" | "wide";
  /** With `"fast"`, float32 arithmetic on a GPU is the hardware's as it is. The default is `"exact"`. */
  readonly math?: "exact" | "fast";
}

/** What a fused call runs. */
export interface Plan {
  /** One entry for each dispatch, in order. */
  readonly kernels: readonly KernelReport[];
  /** The kernels with their IR and WGSL, as text. */
  toString(): string;
}

/** A function that `fuse` made. */
export type Fused<Args extends unknown[], Result> = ((...args: Args) => Result) & {
  /** Makes the call, frees its results, and tells which kernels it ran. */
  explain(...args: Args): Plan;
};

function isChosen(name: string, value: unknown, usual: string, other: string): boolean {
  if (value === undefined || value === usual || value === other) return value === other;
  const error = typeof value === "string" ? rangeError : typeError;
  throw error("fuse", `${name} must be "${usual}" or "${other}", not ${show(value)}`);
}

function refusePromise<R>(result: R): R {
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  throw typeError(
    "fuse",
    "the function must not be async: it only describes work, so it has no values to wait for",
  );
}

function showPlan(kernels: readonly KernelReport[]): string {
  const titles = kernels.map(({ name, device }, i) => `${i + 1}. ${name} on ${device}`);
  const listings = kernels.flatMap(({ ir, wgsl }, i) =>
    ir ? [`== ${titles[i]}: IR ==\n${ir}`, `== ${titles[i]}: WGSL ==\n${wgsl}`] : []
  );
  return [[`${kernels.length} kernel${kernels.length === 1 ? "" : "s"}`, ...titles].join("\n"), ...listings]
    .join("\n\n");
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
export function fuse<Args extends unknown[] = Tensor[], Result = unknown>(
  fn: (...args: Args) => Result,
  options?: FuseOptions,
): Fused<Args, Result> {
  if (typeof fn !== "function") throw typeError("fuse", `expected a function, not ${show(fn)}`);
  const { half, math } = checkOptions("fuse", options, ["half", "math"]);
  const wideHalves = isChosen("half", half, "round", "wide"), fast = isChosen("math", math, "exact", "fast");
  const call = (self: unknown, args: Args, report?: KernelReport[]): Result => {
    const body = (): Result => refusePromise(fn.apply(self, args));
    return runFused(fast ? () => withArithmetic("fast", body) : body, { wideHalves, report });
  };

  function explain(...args: Args): Plan {
    refuseWhileRecording("explain");
    const kernels: KernelReport[] = [];
    scope(() => void call(undefined, args, kernels));
    return { kernels, toString: () => showPlan(kernels) };
  }

  const fused = named<(...args: Args) => Result>(fn.name, function (this: unknown, ...args: Args) {
    return call(this, args);
  });
  return Object.assign(Object.defineProperty(fused, "length", { value: fn.length }), { explain });
}
