import { record, type RecordOptions } from "../../dispatch/graph/recording.ts";
import { withTemporaries } from "./ownership.ts";

/**
 * Runs the ops that `fn` calls as one graph, as the body of a fused function or of an op that is built from
 * others. It frees every tensor that `fn` made but did not return.
 */
export function composite<R>(fn: () => R, options?: RecordOptions): R {
  // The inner scope leaves only the results held. The outer one frees those too if the graph cannot run.
  return withTemporaries(() => record(() => withTemporaries(fn), options));
}
