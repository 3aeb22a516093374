// What every public op does around its own work.
import { asOp, captureContext } from "../../dispatch/context.ts";
import { refuseWhileRecording } from "../../dispatch/graph/recording.ts";
import { checkNoSurplus } from "./arguments.ts";
import { withTemporaries } from "./ownership.ts";
import type { Tensor } from "./tensor.ts";

/** What an op does about an argument beyond those that its implementation declares. */
export type Surplus =
  | "ignored"
  | "refused"
  /** The index and the list that `map` and `reduce` hand to a callback pass. */
  | "refusedButForMap"
  /** For views, whose own complaint helps more: `t.reshape(2, 3)` is told that a shape is an array. */
  | "refusedLast"
  /** The op takes a list of any length, or checks it itself. */
  | "variadic";

const USUAL_SURPLUS: Surplus = "ignored";

export interface OpOptions {
  readonly surplus?: Surplus;
}

type Untyped = (...args: unknown[]) => unknown;

/**
 * An implementation is checked against its op's last signature, but for the dtypes of the results. Where
 * that is a bare generic function, name it (`defineOp<typeof zeros>`): inference would leave its `D` open.
 */
type Implementation<F> = F extends (...args: infer Args) => infer R ? (...args: Args) => AnyDType<R> : never;

type AnyDType<R> = R extends Tensor ? Tensor
  : R extends Promise<infer Later> ? Promise<AnyDType<Later>>
  : R extends readonly Tensor[] ? Tensor[]
  : R extends { values: Tensor } ? { [Key in keyof R]: Tensor }
  : R;

/** Gives a function the name that stack traces and the console should show. */
export function named<F>(name: string, fn: F): F {
  return Object.defineProperty(fn, "name", { value: name });
}

/** The implementation behind its check for surplus arguments. */
function guarded(implementation: Untyped, surplus: Surplus): Untyped {
  if (surplus === "ignored" || surplus === "variadic") return implementation;
  const arity = implementation.length;
  return (...args) => {
    if (args.length <= arity) return implementation(...args);
    const [extra, next] = args.slice(arity);
    if (surplus === "refusedLast") {
      return withTemporaries(() => {
        const result = implementation(...args);
        checkNoSurplus(extra);
        return result;
      });
    }
    const isFromMap = typeof extra === "number" && Array.isArray(next);
    if (surplus === "refused" || !isFromMap) checkNoSurplus(extra);
    return implementation(...args);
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
  { surplus = USUAL_SURPLUS }: OpOptions = {},
): F {
  const run = guarded(implementation as Untyped, surplus);
  return expose(name, implementation as Untyped, asOp(name, run));
}

/**
 * Makes an op that waits for values. Inside a fused function it throws at once, where a rejection would go
 * unnoticed. Other errors reject. After an await, the implementation has to resume its context.
 */
export function defineAsyncOp<F>(
  name: string,
  implementation: NoInfer<Implementation<F>>,
  { surplus = USUAL_SURPLUS }: OpOptions = {},
): F {
  const run = guarded(implementation as Untyped, surplus);
  return expose(
    name,
    implementation as Untyped,
    asOp(name, (...args) => {
      refuseWhileRecording();
      const resume = captureContext();
      // Thrown within the op's context, a failure to allocate gets its name.
      const fail = (error: unknown): never =>
        resume(() => {
          throw error;
        });
      try {
        return (run(...args) as Promise<unknown>).catch(fail);
      } catch (error) {
        return Promise.reject(error).catch(fail);
      }
    }),
  );
}
