// Plans a function's graph once, for tensors that lie in memory as these do, so that later calls record nothing.
import type { Backend } from "../../dispatch/backend.ts";
import { currentOp } from "../../dispatch/context.ts";
import { storagesOf } from "../../dispatch/graph/graph.ts";
import { isRecording, recordOnly, type RecordOptions } from "../../dispatch/graph/recording.ts";
import { Replayable } from "../../dispatch/graph/replayable.ts";
import { canFuse } from "../../dispatch/graph/run.ts";
import { listKey } from "../../dispatch/keys.ts";
import type { Storage } from "../../dispatch/storage.ts";
import type { View } from "../../dispatch/view.ts";
import { composite } from "./composite.ts";
import { hasFloor } from "./levels.ts";
import { withTemporaries } from "./ownership.ts";
import { placeholdersFor, tensorsOver } from "./placeholders.ts";
import { isTensor, type Tensor, traceOf, viewOf } from "./tensor.ts";

export interface Planned {
  readonly replayable: Replayable;
  /** Lets go of the graph's constants. */
  dispose(): void;
}

export function distinctStorages(views: readonly View[]): Storage[] {
  return [...new Set(storagesOf(views))];
}

/** `fn` gets tensors without memory in the place of the views. */
export function planOver(
  views: readonly View[],
  fn: (tensors: Tensor[]) => Tensor[],
  options?: RecordOptions,
): Planned {
  let planned!: Planned;
  withTemporaries(() => {
    const placeholders = placeholdersFor(views);
    const { result, nodes, release } = recordOnly(() => withTemporaries(() => fn(placeholders)), options);
    try {
      const results = result.map(viewOf), inputs = distinctStorages(placeholders.map(viewOf));
      const replayable = new Replayable(nodes, inputs, results);
      // An empty result has its memory already.
      const given = storagesOf(results).filter(({ pending }) => !pending);
      for (const storage of given) storage.retain();
      planned = { replayable, dispose: () => (release(), given.forEach((storage) => storage.release())) };
    } catch (error) {
      release();
      throw error;
    }
  });
  return planned;
}

const MAX_PLANS = 64;

/** A number for `settings`, in which the two zeros differ. */
export function spell(value: number | undefined): string {
  return Object.is(value, -0) ? "-0" : String(value);
}

/** What a plan depends on: how each view lies in its storage, and which of them share one. */
function layoutsKey(views: readonly View[], storages: readonly Storage[]): string {
  let key = "";
  for (const { storage, dtype, shape, strides, offset } of views) {
    key += ` ${dtype} ${listKey(shape)}/${listKey(strides)}@${offset}`;
    key += ` of ${storage.byteLength} in ${storages.indexOf(storage)}`;
  }
  return key;
}

/**
 * `composite` for a formula that takes longer to record than its kernels take to run. `formula` makes no tensor from
 * values, and depends on nothing but its tensors and what `settings` spells.
 */
export function plannedComposite(): (
  operands: Tensor | readonly Tensor[],
  settings: string,
  formula: (...operands: Tensor[]) => Tensor | Tensor[],
) => Tensor[] {
  const byBackend = new WeakMap<Backend, Map<string, Replayable | undefined>>();
  return (given, settings, formula) => {
    const operands = isTensor(given) ? [given] : given, views = operands.map(viewOf);
    const { backend } = views[0].storage;
    const record = (): Tensor[] => composite(() => [formula(...operands)].flat());
    const isPlain = (t: Tensor, i: number): boolean =>
      !traceOf(t) && t.size > 0 && views[i].storage.backend === backend;
    if (isRecording() || hasFloor() || !operands.every(isPlain) || !canFuse(backend)) return record();
    if (!byBackend.has(backend)) byBackend.set(backend, new Map());
    const plans = byBackend.get(backend)!, storages = distinctStorages(views);
    const key = `${currentOp()} ${settings}${layoutsKey(views, storages)}`;
    let plan = plans.get(key);
    // Planning costs more than recording, so it waits for a second call.
    if (!plans.has(key)) {
      if (plans.size >= MAX_PLANS) plans.clear();
      plans.set(key, undefined);
      return record();
    }
    if (!plan) plans.set(key, plan = planOver(views, (own) => [formula(...own)].flat()).replayable);
    return tensorsOver(plan.run(storages, () => {}));
  };
}
