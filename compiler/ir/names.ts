import type { Func, Place, Ref } from "./nodes.ts";

/** Gives each value, place and function a name of its own, in order of first use. */
export class Names {
  readonly #names = new Map<Ref | Place | Func, string>();
  readonly #counts = new Map<string, number>();

  of(item: Ref | Place | Func): string {
    let name = this.#names.get(item);
    if (name === undefined) {
      const stem = "name" in item ? `${item.name}_` : "v", count = this.#counts.get(stem) ?? 0;
      this.#counts.set(stem, count + 1);
      this.#names.set(item, name = `${stem}${count}`);
    }
    return name;
  }
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
