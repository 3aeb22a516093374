import { WINDOW_ALIGNMENT } from "../../../dispatch/windows.ts";
import type { Stats } from "./abilities.ts";
import type { Binding, Slab } from "./buffers.ts";
import type { Signature } from "./pipelines.ts";

const MAX_GROUPS = 4096;

/**
 * A bind group keeps its buffers' memory, so it must not outlive any of its slabs. It lies behind a weak map for
 * each of them. A `WeakRef` would not do: it holds on until the program next waits.
 */
type Entry = GPUBindGroup | WeakMap<Slab, Entry>;

function wrap(group: GPUBindGroup, bindings: readonly Binding[]): Entry {
  let entry: Entry = group;
  for (const { memory } of bindings.toReversed()) entry = new WeakMap([[memory.slab!, entry]]);
  return entry;
}

function unwrap(entry: Entry, bindings: readonly Binding[]): GPUBindGroup {
  for (const { memory } of bindings) entry = (entry as WeakMap<Slab, Entry>).get(memory.slab!)!;
  return entry as GPUBindGroup;
}

interface Cached {
  readonly signature: Signature;
  /** For each binding its slab's number, its offset and its length. */
  readonly ranges: readonly number[];
  readonly entry: Entry;
}

/** A text for a key would take as long to make as the dispatch takes to encode. */
function hashOf({ number }: Signature, bindings: readonly Binding[]): number {
  let hash = number;
  for (const { memory, byteOffset, byteLength } of bindings) {
    hash = Math.imul(Math.imul(hash, 0x9e3779b1) ^ memory.slab!.id, 0x85ebca6b) + byteOffset + 3 * byteLength;
    hash ^= hash >>> 15;
  }
  return hash >> 1;
}

function isFor({ ranges }: Cached, bindings: readonly Binding[]): boolean {
  return bindings.every(({ memory, byteOffset, byteLength }, i) =>
    ranges[3 * i] === memory.slab!.id && ranges[3 * i + 1] === byteOffset && ranges[3 * i + 2] === byteLength
  );
}

/** Making a bind group costs several times as much as a dispatch. This keeps the newest. */
export class BindGroupCache {
  readonly #entries = new Map<number, Cached>();

  constructor(readonly device: GPUDevice, readonly uniforms: GPUBufferBinding, readonly stats: Stats) {}

  get(signature: Signature, bindings: readonly Binding[]): GPUBindGroup {
    const key = hashOf(signature, bindings), cached = this.#entries.get(key);
    if (cached?.signature === signature && isFor(cached, bindings)) return unwrap(cached.entry, bindings);
    return this.#create(key, signature, bindings);
  }

  clear(): void {
    this.#entries.clear();
  }

  #create(key: number, signature: Signature, bindings: readonly Binding[]): GPUBindGroup {
    const { groupLayout, writes } = signature;
    const buffers = bindings.map(({ memory, byteOffset, byteLength }) => ({
      buffer: memory.slab!.buffer,
      offset: byteOffset,
      // Deno checks a binding's size against other pipelines of the same layout too, so none may be tiny.
      size: Math.min(
        Math.ceil(byteLength / WINDOW_ALIGNMENT) * WINDOW_ALIGNMENT,
        memory.slab!.size - byteOffset,
      ),
    }));
    const entries = [this.uniforms, ...buffers].map((resource, binding) => ({ binding, resource }));
    const group = this.device.createBindGroup({ layout: groupLayout, entries });
    this.stats.bindGroups++;
    // Until its result is disposed, a call gives no sign that it will ever meet these buffers again.
    if (bindings.some(({ memory }, i) => writes[i] && !memory.slab!.recycled)) return group;

    const ranges = bindings.flatMap((
      { memory, byteOffset, byteLength },
    ) => [memory.slab!.id, byteOffset, byteLength]);
    this.#entries.set(key, { signature, ranges, entry: wrap(group, bindings) });
    if (this.#entries.size > MAX_GROUPS) this.#entries.delete(this.#entries.keys().next().value!);
    return group;
  }
}
