import type { Backend } from "../../dispatch/backend.ts";
import { type DType, isComplex, isHalf } from "../../dispatch/dtype.ts";
import { sameShape, type Shape } from "../../dispatch/layout.ts";
import { hold } from "../../ops/core/ownership.ts";
import type { Tensor } from "../../ops/core/tensor.ts";

/** Stands for one value of a forward pass, without holding its memory. */
export interface Slot {
  readonly backend: Backend;
  readonly dtype: DType;
  readonly shape: Shape;
  /** Slots are numbered as they are made. */
  readonly number: number;
}

/** Undoes the broadcast and the cast that a value went through. */
function fitted(given: Tensor, shape: Shape, dtype: DType): Tensor {
  const g = isComplex(given.dtype) && !isComplex(dtype) ? given.real() : given;
  if (sameShape(g.shape, shape)) return g.dtype === dtype ? g : g.astype(dtype);
  const added = g.ndim - shape.length;
  const axis = g.shape.flatMap((length, i) => length !== (shape[i - added] ?? 1) ? [i] : []);
  return (axis.length > 0 ? g.sum({ axis }) : g).astype(dtype).reshape(shape);
}

/** The gradients that a backward pass has gathered and not yet passed on. No scope owns them. */
export class Cotangents {
  readonly #sums = new Map<Slot, Tensor>();

  add(slot: Slot, g: Tensor): void {
    // Many terms would stop adding up in 16 bits.
    const before = this.#sums.get(slot), dtype = before && isHalf(slot.dtype) ? "float32" : slot.dtype;
    const term = fitted(g, slot.shape, dtype);
    this.#sums.set(slot, hold(before ? before.add(term) : term));
    before?.dispose();
  }

  /** The caller must dispose it. */
  take(slot: Slot | undefined): Tensor | undefined {
    const sum = slot && this.#sums.get(slot);
    if (!sum) return undefined;
    const rounded = sum.dtype === slot.dtype ? sum : sum.astype(slot.dtype);
    this.#sums.delete(slot);
    if (rounded !== sum) sum.dispose();
    return rounded;
  }

  dispose(): void {
    for (const sum of this.#sums.values()) sum.dispose();
  }
}
