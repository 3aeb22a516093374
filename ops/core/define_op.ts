// What every public op does around its own work.
import { asOp, captureContext, clarified } from "../../dispatch/context.ts";
import type { AnyDType, ComplexDType } from "../../dispatch/dtype.ts";
import { refuseWhileRecording } from "../../dispatch/graph/recording.ts";
import type { Complex } from "../../dispatch/scalar.ts";
import { runPending } from "../../dispatch/scope.ts";
import { fairly } from "../../dispatch/turns.ts";
import { checkNoSurplus } from "./arguments.ts";
import { openLevels, refuseBatched } from "./levels.ts";
import { findTensors, TENSOR_OWNERSHIP, withTemporaries } from "./ownership.ts";
import type { Tensor } from "./tensor.ts";

/** What an op does about an argument beyond those that its implementation declares. */
export type Surplus =
  | "refused"
  /** The index and the list that `map` and `reduce` hand to a callback pass. */
  | "refusedButForMap"
  /** The default. After an op's only parameter an index alone passes too, as `Array.from` hands it on. */
  | "refusedButForIndex"
  /** For views, whose own complaint helps more: `t.reshape(2, 3)` is told that a shape is an array. */
  | "refusedLast"
  /** The op takes a list of any length, or checks it itself. */
  | "variadic";

export interface OpOptions {
  readonly surplus?: Surplus;
}

type Untyped = (...args: unknown[]) => unknown;

/**
 * An implementation is checked against its op's last signature, but for the dtypes of the results. Where
 * that is a bare generic function, name it (`defineOp<typeof zeros>`): inference would leave its `D` open.
 */
type Implementation<F> = F extends (...args: infer Args) => unknown
  ? (...args: Plain<Args>) => Loose<ReturnType<F>>
  : never;

/** Behind a signature, the real types stand for the complex ones too. */
type Plain<Args> = { [I in keyof Args]: PlainValue<Args[I]> };

type PlainValue<T> = T extends Tensor ? T
  : T extends Tensor<AnyDType> ? Tensor
  : T extends ComplexDType | Complex ? never
  : T;

type Loose<R> = R extends Tensor<AnyDType> ? Tensor
  : R extends Promise<infer Later> ? Promise<Loose<Later>>
  : R extends readonly Tensor<AnyDType>[] ? Tensor[]
  : R extends { [Key in keyof R]: Tensor<AnyDType> } & object ? { [Key in keyof R]: Tensor }
  : R;

/** Gives a function the name that stack traces and the console should show. */
export function named<F>(name: string, fn: F): F {
  return Object.defineProperty(fn, "name", { value: name });
}

/** Whether the arguments past `arity` are only what a callback gets. */
function isFromCaller(args: readonly unknown[], arity: number, surplus: Surplus): boolean {
  const [extra, next] = args.slice(arity), [index, list] = args.slice(-2);
  if (surplus !== "refusedButForMap" && surplus !== "refusedButForIndex") return false;
  if (typeof extra === "number") {
    return Array.isArray(next) || surplus === "refusedButForIndex" && arity === 1;
  }
  // The op has taken the index for one of its own parameters.
  return surplus === "refusedButForIndex" && typeof index === "number" && Array.isArray(list) &&
    index in list && list[index] === args.at(-3);
}

/** The implementation behind its check for surplus arguments. */
function guarded(implementation: Untyped, surplus: Surplus): Untyped {
  if (surplus === "variadic") return implementation;
  const arity = implementation.length;
  return (...args) => {
    if (args.length <= arity || isFromCaller(args, arity, surplus)) return implementation(...args);
    const check = (): void => checkNoSurplus(args.slice(arity).find((extra) => extra !== undefined));
    if (surplus !== "refusedLast") return check(), implementation(...args);
    return withTemporaries(() => {
      const result = implementation(...args);
      check();
      return result;
    });
  };
}

function expose<F>(name: string, { length }: Untyped, op: Untyped): F {
  // The function of "random.normal" is called "normal".
  return Object.defineProperty(named(name.split(".").at(-1)!, op), "length", { value: length }) as F;
}

/**
 * Makes a public op. Every error made while it runs names it, unless another op called it. The implementation
 * declares each parameter without a default, since their number tells which arguments are surplus.
 */
export function defineOp<F>(
  name: string,
  implementation: NoInfer<Implementation<F>>,
  { surplus = "refusedButForIndex" }: OpOptions = {},
): F {
  const run = implementation as Untyped;
  return expose(name, run, asOp(name, run, { arity: run.length, guarded: guarded(run, surplus) }));
}

/**
 * Makes an op that waits for values. Inside a fused function or `vmap` it throws at once, where a rejection would go
 * unnoticed. Other errors reject. After an await, the implementation has to resume its context.
 */
export function defineAsyncOp<F>(
  name: string,
  implementation: NoInfer<Implementation<F>>,
  { surplus = "refusedButForIndex" }: OpOptions = {},
): F {
  const run = guarded(implementation as Untyped, surplus);
  return expose(
    name,
    implementation as Untyped,
    asOp(name, (...args) => {
      refuseWhileRecording();
      if (openLevels.length > 0) findTensors(args).forEach(refuseBatched);
      const resume = captureContext();
      // Thrown within the op's context, a failure to allocate gets its name.
      const fail = (error: unknown): never =>
        resume(() => {
          throw clarified(error, args);
        });
      // A loop of calls that fail must let the event loop turn too.
      const failFairly = (error: unknown): Promise<never> =>
        Promise.resolve(fairly(undefined)).then(() => fail(error));
      try {
        return runPending(
          () => (run(...args) as Promise<unknown>).then(fairly, failFairly),
          TENSOR_OWNERSHIP,
        );
      } catch (error) {
        return failFairly(error);
      }
    }),
  );
}
