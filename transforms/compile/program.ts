// A compiled function for one signature: its listing, and a graph for each way that its arguments lie in memory.
import { isRecording } from "../../dispatch/graph/recording.ts";
import type { Replayable } from "../../dispatch/graph/replayable.ts";
import type { Storage } from "../../dispatch/storage.ts";
import type { View } from "../../dispatch/view.ts";
import { apply } from "../../ops/core/apply.ts";
import { hasFloor } from "../../ops/core/levels.ts";
import { tensorsOver } from "../../ops/core/placeholders.ts";
import { distinctStorages, type Planned, planOver } from "../../ops/core/planned.ts";
import { type Tensor, traceOf, viewOf } from "../../ops/core/tensor.ts";
import { type Fusing, runFused, withMath } from "../fusing.ts";
import { COMPACT, isCompact } from "./compact.ts";
import type { Listing } from "./listing.ts";
import { Recent } from "./recent.ts";
import { firstDifference, type Signature } from "./signature.ts";

const MAX_LAYOUTS = 4;

interface Graph extends Planned {
  /** Of each argument's tensor. */
  readonly layouts: readonly Signature[];
}

/** For each view: which storage it has, and how it lies there. */
function layoutsOf(views: readonly View[]): number[][] {
  const numbers = new Map<Storage, number>();
  return views.map(({ storage, offset, strides }, i) => {
    if (!numbers.has(storage)) numbers.set(storage, i);
    return [numbers.get(storage)!, storage.byteLength, offset, ...strides];
  });
}

export class Program {
  readonly #graphs = new Recent<Graph>(MAX_LAYOUTS);
  readonly #isForeign: boolean;
  /** The tensors that have come in too many layouts, such as each time another slice. They are copied first. */
  readonly #restless = new Set<number>();
  #isSound = false;

  constructor(readonly listing: Listing, readonly fusing: Fusing) {
    this.#isForeign = listing.isForeign;
  }

  /** False if the fused function that was to compute one of its constants has failed. */
  get isUsable(): boolean {
    return (this.#isSound ||= !this.listing.lacksValues) || isRecording();
  }

  /** `giveUp` disposes the donated arguments. */
  run(tensors: readonly Tensor[], giveUp: () => void): Tensor[] {
    // A user's kernel may have effects, and another transform has to see each primitive.
    if (this.#isForeign || isRecording() || hasFloor() || tensors.some(traceOf)) {
      return runFused(this.fusing, () => {
        const results = this.listing.applyTo(tensors);
        giveUp();
        return results;
      });
    }
    const copies: Tensor[] = [];
    const release = (): void => copies.forEach((t) => t.dispose());
    try {
      const views = tensors.map((t, i) =>
        this.#restless.has(i) && !isCompact(viewOf(t))
          ? viewOf(copies[copies.push(apply(COMPACT, [t], undefined)[0]) - 1])
          : viewOf(t)
      );
      return tensorsOver(this.#graphFor(views).run(distinctStorages(views), () => (giveUp(), release())));
    } finally {
      release();
    }
  }

  /** Blames the tensors whose layout is new. If only their combination is, it blames all that vary. */
  #noteRestless(layouts: readonly Signature[]): void {
    const strangers = layouts.map((layout, i) =>
      this.#graphs.entries.filter(({ value }) => firstDifference(value.layouts[i], layout) >= 0).length
    );
    const least = strangers.includes(MAX_LAYOUTS) ? MAX_LAYOUTS : 1;
    strangers.forEach((count, i) => count >= least && this.#restless.add(i));
  }

  #graphFor(views: readonly View[]): Replayable {
    const layouts = layoutsOf(views),
      key = ([] as number[]).concat(...layouts),
      found = this.#graphs.find(key);
    if (found) return found.replayable;
    if (this.#graphs.entries.length === MAX_LAYOUTS) this.#noteRestless(layouts);
    const { fusing, listing } = this, { wideHalves } = fusing;
    const planned = planOver(views, (own) => withMath(fusing, () => listing.applyTo(own)), { wideHalves });
    return this.#graphs.add(key, { ...planned, layouts }).replayable;
  }

  dispose(): void {
    this.#graphs.dispose();
    this.listing.dispose();
  }
}
