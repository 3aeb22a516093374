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

/** Making a bind group costs several times as much as a dispatch. This keeps the newest. */
export class BindGroupCache {
  readonly #entries = new Map<string, Entry>();

  constructor(readonly device: GPUDevice, readonly uniforms: GPUBufferBinding, readonly stats: Stats) {}

  get(signature: Signature, bindings: readonly Binding[]): GPUBindGroup {
    let key = signature.key;
    for (const { memory, byteOffset, byteLength } of bindings) {
      const slab = memory.slab!;
      key += byteLength === slab.size ? ` ${slab.id}` : ` ${slab.id}@${byteOffset}+${byteLength}`;
    }
    const entry = this.#entries.get(key);
    return entry ? unwrap(entry, bindings) : this.#create(key, signature, bindings);
  }

  clear(): void {
    this.#entries.clear();
  }

  #create(key: string, { groupLayout, writes }: Signature, bindings: readonly Binding[]): GPUBindGroup {
    const ranges = bindings.map(({ memory, byteOffset, byteLength }) => ({
      buffer: memory.slab!.buffer,
      offset: byteOffset,
      // Deno checks a binding's size against other pipelines of the same layout too, so none may be tiny.
      size: Math.min(
        Math.ceil(byteLength / WINDOW_ALIGNMENT) * WINDOW_ALIGNMENT,
        memory.slab!.size - byteOffset,
      ),
    }));
    const entries = [this.uniforms, ...ranges].map((resource, binding) => ({ binding, resource }));
    const group = this.device.createBindGroup({ layout: groupLayout, entries });
    this.stats.bindGroups++;
    // Until its result is disposed, a call gives no sign that it will ever meet these buffers again.
    if (bindings.some(({ memory }, i) => writes[i] && !memory.slab!.recycled)) return group;

    this.#entries.set(key, wrap(group, bindings));
    if (this.#entries.size > MAX_GROUPS) this.#entries.delete(this.#entries.keys().next().value!);
    return group;
  }
}
