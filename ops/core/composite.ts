import { blame } from "../../dispatch/errors.ts";
import { record, recordAs, type RecordOptions } from "../../dispatch/graph/recording.ts";
import { runInScope } from "../../dispatch/scope.ts";
import { TENSOR_OWNERSHIP } from "./lifetimes.ts";

/** Runs the ops that `fn` calls as one graph. It frees every tensor that `fn` made but did not return. */
export function runFused<R>(fn: () => R, options?: RecordOptions): R {
  // The inner scope leaves only the results held. The outer one frees those too if the graph cannot run.
  return runInScope(() => record(() => runInScope(fn, TENSOR_OWNERSHIP), options), TENSOR_OWNERSHIP);
}

/** Runs an op that is built from other ops. They are fused, and their errors name `op`. */
export function composite<R>(op: string, fn: () => R): R {
  try {
    return recordAs(op, () => runFused(fn));
  } catch (error) {
    throw blame(op, error);
  }
}
