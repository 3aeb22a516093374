import { rangeError, show } from "../../dispatch/errors.ts";
import { apply } from "../core/apply.ts";
import { checkAxis, checkAxisOptions, checkCount } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { viewOf } from "../core/tensor.ts";
import { WINDOWS } from "../core/view_primitives.ts";
import type { Op } from "../types/signatures.ts";
import type { AxisOption } from "./axes.ts";

/**
 * A view of every run of `size` neighbours along an axis, the last by default. That axis then counts the windows,
 * and a new last axis goes through each. A reduction over it never stores them.
 *
 * ```ts
 * await slidingWindow(tensor([1, 2, 6, 4]), 3).mean(-1).toArray(); // [3, 4]
 * ```
 */
export const slidingWindow: Op<[size: number, options?: AxisOption], "same"> = defineOp(
  "slidingWindow",
  (t, given, options) => {
    const { shape } = viewOf(t), { axis: asked = -1 } = checkAxisOptions(options);
    const axis = checkAxis(asked, shape.length), size = checkCount("the size", given);
    if (size > shape[axis]) {
      throw rangeError(`a window of ${size} is longer than axis ${axis} of shape ${show(shape)}`);
    }
    return apply(WINDOWS, [t], { axis, size })[0];
  },
);
