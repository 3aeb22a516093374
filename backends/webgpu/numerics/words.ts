// Values as the 32-bit words that memory holds and that threads exchange.
import type { Type } from "../../../compiler/ir/nodes.ts";
import { bitsOfType } from "../../../compiler/ir/primitives.ts";
import { join, type Value } from "../../../compiler/ir/value.ts";

export function wordCount(type: Type): number {
  return Math.ceil(bitsOfType(type) / 32);
}

/** The element at the low end of a word, or in two words. */
export function fromWords(type: Type, [word, high]: readonly Value[]): Value {
  if (high) return join("uint64", word, high).bitcast(type);
  if (type === "bool") return word.and(1).ne(0);
  return bitsOfType(type) === 32 ? word.bitcast(type) : word.cast(type);
}

/** The words of an element. A narrow one gets zeros above it. */
export function toWords(value: Value): Value[] {
  const width = bitsOfType(value.type);
  if (width === 64) return [value.bitcast("uint64").low(), value.bitcast("uint64").high()];
  if (width === 32) return [value.bitcast("uint32")];
  return [value.type === "bool" ? value.cast("uint32") : value.cast("uint32").and(2 ** width - 1)];
}
