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

/** Where the views lie, and which of them share a storage. */
function layoutsKey(views: readonly View[], storages: readonly Storage[]): string {
  let key = "";
  for (const { storage, dtype, shape, strides, offset } of views) {
    const place = `${offset} of ${storage.byteLength} in ${storages.indexOf(storage)}`;
    key += ` ${dtype} ${listKey(shape)}/${listKey(strides)}@${place}`;
  }
  return key;
}

/**
 * `composite` for a long formula, which takes longer to record than its kernels take to run. `formula` makes no
 * tensor from values, and depends on nothing but its tensors, which are of one backend, and what `settings` spells.
 */
export function plannedComposite(): (
  inputs: Tensor | readonly Tensor[],
  settings: string,
  formula: (...tensors: Tensor[]) => Tensor | Tensor[],
) => Tensor[] {
  const byBackend = new WeakMap<Backend, Map<string, Replayable | undefined>>();
  return (inputs, settings, formula) => {
    const tensors = isTensor(inputs) ? [inputs] : inputs;
    const views = tensors.map(viewOf), { backend } = views[0].storage;
    const record = (): Tensor[] => composite(() => [formula(...tensors)].flat());
    if (isRecording() || hasFloor() || !canFuse(backend)) return record();
    if (tensors.some((t) => traceOf(t) || t.size === 0)) return record();
    if (!byBackend.has(backend)) byBackend.set(backend, new Map());
    const plans = byBackend.get(backend)!, storages = distinctStorages(views);
    const key = `${currentOp()} ${settings}${layoutsKey(views, storages)}`;
    // Planning costs more than recording, so it waits for a second call.
    if (!plans.has(key)) {
      if (plans.size >= MAX_PLANS) plans.clear();
      plans.set(key, undefined);
      return record();
    }
    if (!plans.get(key)) plans.set(key, planOver(views, (own) => [formula(...own)].flat()).replayable);
    return tensorsOver(plans.get(key)!.run(storages, () => {}));
  };
}
