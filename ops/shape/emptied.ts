import type { Shape } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { withTemporaries } from "../core/ownership.ts";
import type { Tensor } from "../core/tensor.ts";
import { BROADCAST, RESHAPE } from "../core/view_primitives.ts";

/** A view of `t` in a shape that has no elements. */
export function emptied(t: Tensor, shape: Shape): Tensor {
  return withTemporaries(() =>
    apply(RESHAPE, apply(BROADCAST, [t], { shape: [0, ...t.shape] }), { shape })[0]
  );
}
