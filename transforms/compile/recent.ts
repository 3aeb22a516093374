import { firstDifference, type Signature } from "./signature.ts";

/** Keeps the values that were used last, by signature, and disposes the others. */
export class Recent<Value extends { dispose(): void }> {
  /** The latest comes first. */
  readonly entries: { readonly key: Signature; readonly value: Value }[] = [];

  constructor(readonly capacity: number) {}

  find(key: Signature): Value | undefined {
    const { entries } = this, at = entries.findIndex((entry) => firstDifference(entry.key, key) < 0);
    if (at > 0) entries.unshift(...entries.splice(at, 1));
    return at < 0 ? undefined : entries[0].value;
  }

  add(key: Signature, value: Value): Value {
    if (this.entries.unshift({ key, value }) > this.capacity) this.entries.pop()!.value.dispose();
    return value;
  }

  dispose(): void {
    for (const { value } of this.entries.splice(0)) value.dispose();
  }
}
