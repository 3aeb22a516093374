// What the rows of whole models share.
import { sizeOf } from "../dispatch/layout.ts";
import type { Shape, Tensor } from "../mod.ts";

export type Floats = Tensor<"float32">;

/** Consecutive parts of a vector, as views. */
export function partsOf(flat: Tensor, shapes: readonly Shape[]): Floats[] {
  let stop = 0;
  return shapes.map((shape) =>
    flat.slice({ start: stop, stop: stop += sizeOf(shape) }).reshape(shape) as Floats
  );
}

/** The same elements in row-major memory of their own. */
export function copyOf(t: Floats): Floats {
  return t.reshape(t.shape, { copy: true });
}

/** `start` runs once for each list of inputs, and gives the call. */
export function stateful(
  start: (...inputs: Tensor[]) => () => Tensor,
): { setUp(...inputs: Tensor[]): void; tenon(...inputs: Tensor[]): Tensor } {
  const calls = new WeakMap<Tensor, () => Tensor>();
  function setUp(...inputs: Tensor[]): () => Tensor {
    if (!calls.has(inputs[0])) calls.set(inputs[0], start(...inputs));
    return calls.get(inputs[0])!;
  }
  return { setUp, tenon: (...inputs) => setUp(...inputs)() };
}
