// A real or complex number in the IR, so that one routine serves both. Its arithmetic is the hardware's.
import { variable } from "../ir/memory.ts";
import type { Type } from "../ir/nodes.ts";
import { type Arg, constant, type Value } from "../ir/value.ts";
import { fromBits, magnitudeBits } from "../numerics/format.ts";

export class Element {
  /** The real part, and the imaginary one if it is complex. */
  constructor(readonly parts: readonly Value[]) {}

  get re(): Value {
    return this.parts[0];
  }

  #map(compute: (part: Value, i: number) => Value): Element {
    return new Element(this.parts.map(compute));
  }

  add(other: Element): Element {
    return this.#map((part, i) => part.fastAdd(other.parts[i]));
  }

  sub(other: Element): Element {
    return this.#map((part, i) => part.fastSub(other.parts[i]));
  }

  scale(factor: Arg): Element {
    return this.#map((part) => part.fastMul(factor));
  }

  conj(): Element {
    return this.#map((part, i) => i ? part.fastMul(-1) : part);
  }

  /** Without its imaginary part. */
  real(): Element {
    return this.#map((part, i) => i ? constant(part.type, 0) : part);
  }

  mul({ parts: [c, d] }: Element): Element {
    const [a, b] = this.parts;
    return b
      ? new Element([a.fastMul(c).fastSub(b.fastMul(d)), a.fastMul(d).fastAdd(b.fastMul(c))])
      : this.scale(c);
  }

  /** The square of the absolute value. */
  square(): Value {
    return this.parts.map((part) => part.fastMul(part)).reduce((a, b) => a.fastAdd(b));
  }

  /** The bits of the larger part's magnitude. They are ordered as the sizes are, with NaN last. */
  size(): Value {
    return this.parts.map(magnitudeBits).reduce((a, b) => a.max(b));
  }

  /** Exactly rounded, and in any range. */
  over(divisor: Value): Element {
    return this.#map((part) => part.div(divisor));
  }

  /** Nothing overflows on the way, and a number over itself is exactly 1. */
  div(divisor: Element): Element {
    if (this.parts.length === 1) return this.over(divisor.re);
    const size = fromBits(this.re.type, divisor.size());
    const [a, b] = this.over(size).parts, [c, d] = divisor.over(size).parts;
    const [re, im] = [a.mul(c).add(b.mul(d)), b.mul(c).sub(a.mul(d))];
    return new Element([re, im]).over(c.mul(c).add(d.mul(d)));
  }

  /** This if the condition holds. */
  or(other: Element, condition: Value): Element {
    return this.#map((part, i) => condition.select(part, other.parts[i]));
  }
}

/** A real value as an element of so many parts. */
export function elementOf(type: Type, parts: number, value: Value | number): Element {
  const re = typeof value === "number" ? constant(type, value) : value;
  return new Element(parts === 1 ? [re] : [re, constant(type, 0)]);
}

export function elementVariable(initial: Element): { get(): Element; set(value: Element): void } {
  const parts = initial.parts.map(variable);
  return {
    get: () => new Element(parts.map((part) => part.get())),
    set: (value) => parts.forEach((part, i) => part.set(value.parts[i])),
  };
}
