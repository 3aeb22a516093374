import { rangeError, show } from "../../dispatch/errors.ts";
import { checkAxis, checkAxisOptions, checkIntegers } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { alias } from "../core/ownership.ts";
import { viewOf } from "../core/tensor.ts";
import type { Op } from "../types/signatures.ts";
import { type AxesOption, flatten } from "./axes.ts";
import { concat } from "./joining.ts";
import { along } from "./slice_specs.ts";
import { reshape, slice } from "./views.ts";

/**
 * `t` moved `shift` places along an axis; what leaves at one end comes back at the other. Lists give a shift for
 * each of several axes. Without an axis it rolls the elements in row-major order.
 *
 * ```ts
 * await roll(tensor([1, 2, 3]), 1).toArray(); // [3, 1, 2]
 * ```
 */
export const roll: Op<[shift: number | readonly number[], options?: AxesOption], "same"> = defineOp(
  "roll",
  (t, shift, options) => {
    const { shape } = viewOf(t), { axis } = checkAxisOptions(options);
    if (axis === undefined) return composite(() => reshape(roll(flatten(t), shift, 0), shape));
    const shifts = checkIntegers("the shifts", Array.isArray(shift) ? shift : [shift]);
    const axes = checkIntegers("the axes", Array.isArray(axis) ? axis : [axis]);
    if (shifts.length !== axes.length && shifts.length !== 1 && axes.length !== 1) {
      throw rangeError(`shifts ${show(shifts)} do not pair up with axes ${show(axes)}`);
    }
    return composite(() => {
      let rolled = alias(t);
      for (let i = 0; i < (axes.length === 1 ? shifts : axes).length; i++) {
        const own = checkAxis(axes[i % axes.length], shape.length);
        const cut = -shifts[i % shifts.length] % shape[own];
        if (!cut) continue;
        const parts = [{ start: cut }, { stop: cut }].map((range) => slice(rolled, ...along(own, range)));
        rolled = concat(parts, own);
      }
      return rolled;
    });
  },
);
