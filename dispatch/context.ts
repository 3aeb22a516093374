// What a call runs within. Contexts nest as synchronous calls do, so none lasts across an await.
import type { Recording } from "./graph/recording.ts";

/**
 * What a backend may do with a recorded node's float32 arithmetic. With `flushing` it may take subnormals for
 * zero. With `fast` it may also fuse and reorder operations, and round division and roots otherwise. With
 * `guarding` the node only keeps other work in range: a mean may be an estimate, and a product is by `unitScale`.
 */
export type Arithmetic = "exact" | "flushing" | "fast" | "guarding";

export interface Context {
  /** The op that errors name. The user's own code runs under none. */
  readonly op: string | undefined;
  /** The part of the op's input that errors are about, such as one entry of a file. */
  readonly part: string | undefined;
  readonly arithmetic: Arithmetic;
  /** Where stub calls go instead of being run. */
  readonly recording: Recording | undefined;
}

const ROOT: Context = { op: undefined, part: undefined, arithmetic: "exact", recording: undefined };

/** The top of the stack. Those below it are held by the calls of `within` that are under way. */
let current = ROOT;

export function currentContext(): Context {
  return current;
}

export function currentOp(): string {
  return current.op ?? "an op";
}

/** The message of an error made now. */
export function messageFor(cause: string): string {
  return `Cannot run ${currentOp()}: ${current.part === undefined ? "" : `in ${current.part}, `}${cause}`;
}

/** How V8, JavaScriptCore and SpiderMonkey say that there is no memory for a buffer. */
const NO_MEMORY = /^(Array buffer allocation failed|out of memory)/i;

/** Within an op, the engine's failure to allocate becomes an error of ours. Any other error stays as it is. */
function explainNoMemory(error: unknown): unknown {
  const isNoMemory = current.op !== undefined && error instanceof Error && NO_MEMORY.test(error.message);
  return isNoMemory ? new RangeError(messageFor("the host is out of memory")) : error;
}

const clarifiers = new WeakMap<object, (args: readonly unknown[]) => Error>();

/** An error that says more once the op's arguments are known. They are not kept at hand, which would slow each call. */
export function errorOfArguments(make: (args: readonly unknown[]) => Error): Error {
  const error = make([]);
  clarifiers.set(error, make);
  return error;
}

/** To be called within the op that got `args`. */
export function clarified(error: unknown, args: readonly unknown[]): unknown {
  return clarifiers.get(error as object)?.(args) ?? error;
}

function within<R>(context: Context, fn: () => R): R {
  const outer = current;
  current = context;
  try {
    return fn();
  } catch (error) {
    throw explainNoMemory(error);
  } finally {
    current = outer;
  }
}

/** Runs `fn` under this name, whichever op is running: for work that was put off, such as a graph's nodes. */
export function runAs<R>(op: string | undefined, fn: () => R): R {
  return within({ op, part: undefined, arithmetic: current.arithmetic, recording: current.recording }, fn);
}

/** Runs `fn` as the op of this name, unless another op called it: the outermost one names the errors. */
export function runOp<R>(op: string, fn: () => R): R {
  return current.op === undefined ? runAs(op, fn) : fn();
}

/**
 * A function that calls `fn` as `runOp` would, or `guarded` if it gets more than `arity` arguments. Every op's call
 * comes through here, so it makes no closure and passes its arguments on only once.
 */
export function asOp<Args extends unknown[], R>(
  op: string,
  fn: (...args: Args) => R,
  { arity, guarded }: { arity: number; guarded: (...args: Args) => R } = { arity: Infinity, guarded: fn },
): (...args: Args) => R {
  const alone: Context = { op, part: undefined, arithmetic: "exact", recording: undefined };
  return (...args) => {
    const outer = current;
    if (outer.op !== undefined) return fn(...args);
    current = outer === ROOT
      ? alone
      : { op, part: undefined, arithmetic: outer.arithmetic, recording: outer.recording };
    try {
      return args.length > arity ? guarded(...args) : fn(...args);
    } catch (error) {
      throw explainNoMemory(clarified(error, args));
    } finally {
      current = outer;
    }
  };
}

/** Runs a user's callback, in which the ops name themselves. */
export function runUnnamed<R>(fn: () => R): R {
  return current.op === undefined ? fn() : runAs(undefined, fn);
}

/** Makes the errors of `fn` say which part of the op's input they are about. */
export function withPart<R>(part: string, fn: () => R): R {
  return within({ ...current, part }, fn);
}

/** Marks the nodes that `fn` records. */
export function withArithmetic<R>(arithmetic: Arithmetic, fn: () => R): R {
  return within({ ...current, arithmetic }, fn);
}

export function withRecording<R>(recording: Recording, fn: () => R): R {
  return within({ op: current.op, part: current.part, arithmetic: current.arithmetic, recording }, fn);
}

/** Runs `fn` in the context that was captured. */
export type Resume = <R>(fn: () => R) => R;

/** An asynchronous function calls this before its first await, and afterwards does in it what may fail. */
export function captureContext(): Resume {
  const context = current;
  return (fn) => within(context, fn);
}
