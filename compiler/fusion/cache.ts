import { listKey } from "../../dispatch/keys.ts";
import { type Graph, isResult, NodeKeys } from "../../dispatch/graph/graph.ts";
import type { Abilities } from "../../backends/webgpu/runtime/abilities.ts";
import { type Schedule, schedule } from "./schedule.ts";

/** A schedule is about as large as its key, so this bounds the cache's memory. */
const MAX_KEY_CHARACTERS = 2 ** 21;

function keyOf(graph: Graph): string {
  const keys = new NodeKeys();
  let key = "";
  for (const node of graph) {
    const call = keys.of(node), outputs = node.outputs.map(({ storage }) => keys.numberOf(storage));
    key += `${call} ${listKey(outputs)}${isResult(node) ? "!" : ";"}`;
  }
  return key;
}

/** Keeps the schedules that were used last, by the structure of their graphs. */
export class ScheduleCache {
  readonly #schedules = new Map<string, Schedule>();
  #characters = 0;

  constructor(readonly abilities: Abilities, readonly maxCharacters: number = MAX_KEY_CHARACTERS) {}

  get(graph: Graph): Schedule {
    const key = keyOf(graph), found = this.#schedules.get(key) ?? schedule(graph, this.abilities);
    // A map keeps its entries in the order they were added.
    if (!this.#schedules.delete(key)) this.#characters += key.length;
    this.#schedules.set(key, found);
    if (this.#characters > this.maxCharacters) this.#evictBefore(key);
    return found;
  }

  #evictBefore(newest: string): void {
    for (const oldest of this.#schedules.keys()) {
      if (this.#characters <= this.maxCharacters || oldest === newest) return;
      this.#characters -= oldest.length;
      this.#schedules.delete(oldest);
    }
  }
}
