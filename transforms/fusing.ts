// What `fuse` and `compile` share: their options, how a body becomes one graph, and the report of its kernels.
import { runOp, runUnnamed, withArithmetic } from "../dispatch/context.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { refuseWhileRecording } from "../dispatch/graph/recording.ts";
import type { KernelReport } from "../dispatch/graph/run.ts";
import { composite } from "../ops/core/composite.ts";
import { scope } from "../ops/core/lifetimes.ts";

/** What a fused call runs. */
export interface Plan {
  /** One entry for each kernel, or on a GPU for each dispatch, in order. */
  readonly kernels: readonly KernelReport[];
  /** The kernels with their IR and WGSL, as text. */
  toString(): string;
}

export interface Fusing {
  readonly wideHalves: boolean;
  readonly fast: boolean;
}

/** One of two words, of which the first is the default. */
function checkChoice<Word extends string>(name: string, value: unknown, [usual, other]: [Word, Word]): Word {
  if (value === undefined || value === usual) return usual;
  if (value === other) return other;
  const error = typeof value === "string" ? rangeError : typeError;
  throw error(`${name} must be "${usual}" or "${other}", not ${show(value)}`);
}

export function checkFusing({ half, math }: { half?: unknown; math?: unknown }): Fusing {
  return {
    wideHalves: checkChoice("half", half, ["round", "wide"]) === "wide",
    fast: checkChoice("math", math, ["exact", "fast"]) === "fast",
  };
}

export function withMath<R>({ fast }: Fusing, body: () => R): R {
  return fast ? withArithmetic("fast", body) : body();
}

export function runFused<R>(fusing: Fusing, body: () => R, report?: KernelReport[]): R {
  return runUnnamed(() => composite(() => withMath(fusing, body), { wideHalves: fusing.wideHalves, report }));
}

function showPlan(kernels: readonly KernelReport[]): string {
  const titles = kernels.map(({ name, device }, i) => `${i + 1}. ${name} on ${device}`);
  const listings = kernels.flatMap(({ ir, wgsl }, i) =>
    Object.entries({ IR: ir, WGSL: wgsl }).flatMap(([kind, code]) =>
      code ? `== ${titles[i]}: ${kind} ==\n${code}` : []
    )
  );
  return [[`${kernels.length} kernel${kernels.length === 1 ? "" : "s"}`, ...titles].join("\n"), ...listings]
    .join("\n\n");
}

/** Runs `body` as a graph, frees its results, and tells which kernels it ran. */
export function planOf(fusing: Fusing, body: () => unknown): Plan {
  runOp("explain", refuseWhileRecording);
  const kernels: KernelReport[] = [];
  scope(() => void runFused(fusing, body, kernels));
  return { kernels, toString: () => showPlan(kernels) };
}
