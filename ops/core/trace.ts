// What `grad` and `vmap` attach to the tensors that pass through them.
import type { View } from "../../dispatch/view.ts";
import type { Input } from "./apply.ts";
import type { Primitive } from "./primitive.ts";
import type { Tensor } from "./tensor.ts";

let levels = 0;

/** False until a transform is first called. Until then no op need look at its inputs' traces. */
export function mayBeTraced(): boolean {
  return levels > 0;
}

/** One call of a transform. `apply` hands it each primitive that has one of its tensors among the inputs. */
export abstract class Level {
  /** A later level lies above an earlier one, and gets its primitives first. */
  readonly height: number = ++levels;
  /** Whether its function is running. */
  open = false;
  /** Whether its tensors each stand for many, and so have no values of their own. */
  abstract readonly batches: boolean;
  /** Why its tensors cannot be used once its function has returned. Without a reason they are constants then. */
  readonly afterwards?: string;

  /** It applies primitives to the inputs as they are one level down, and raises the results. */
  abstract apply<Attributes>(
    primitive: Primitive<Attributes>,
    inputs: readonly Input[],
    attributes: Attributes,
  ): Tensor[];
}

/** A tensor's place in a level, and what the tensor is one level down. */
export interface Trace {
  readonly level: Level;
  readonly view: View;
  readonly below: Trace | undefined;
  /** The level's own record of the value. */
  readonly slot: unknown;
}
