// Cuts a tensor apart along an axis.
import { rangeError } from "../../dispatch/errors.ts";
import { apply } from "../core/apply.ts";
import { checkAxis, checkAxisOptions, checkCount, checkInteger } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { viewOf } from "../core/tensor.ts";
import { SPLIT } from "../core/view_primitives.ts";
import type { Op } from "../types/signatures.ts";
import type { AxisOption } from "./axes.ts";
import { along } from "./slice_specs.ts";
import { slice } from "./views.ts";

/** A broadcast or empty tensor can be long at no cost, but each piece is an object on the host. */
const MAX_PIECES = 2 ** 20;

function checkPieces(count: number): void {
  if (count > MAX_PIECES) throw rangeError(`${count} pieces are more than the limit of ${MAX_PIECES}`);
}

/**
 * Views of `t` cut along an axis, the first by default: into equal `sections`, or at a list of indices.
 *
 * ```ts
 * const [, second] = split(tensor([1, 2, 3, 4]), 2);
 * await second.toArray(); // [3, 4]
 * ```
 */
export const split: Op<[sections: number | readonly number[], options?: AxisOption], "pieces"> = defineOp(
  "split",
  (t, sections, options) => {
    const { shape } = viewOf(t),
      { axis: asked = 0 } = checkAxisOptions(options);
    const axis = checkAxis(asked, shape.length);
    if (Array.isArray(sections)) {
      checkPieces(sections.length + 1);
      const cuts = Array.from(sections, (cut) => checkInteger("each index", cut));
      return [...cuts, undefined].map((stop, i) => slice(t, ...along(axis, { start: cuts[i - 1], stop })));
    }
    const count = checkCount("the number of sections", sections), length = shape[axis] / count;
    if (!Number.isInteger(length)) {
      throw rangeError(`axis ${axis} of length ${shape[axis]} does not divide into ${count} equal sections`);
    }
    checkPieces(count);
    return apply(SPLIT, [t], { axis, count, keepsAxis: true });
  },
);

/**
 * A view for each index of an axis, the first by default, without that axis.
 *
 * ```ts
 * const [left] = unstack(tensor([[1, 2], [3, 4]]), 1);
 * await left.toArray(); // [1, 3]
 * ```
 */
export const unstack: Op<[options?: AxisOption], "pieces"> = defineOp("unstack", (t, options) => {
  const { shape } = viewOf(t), { axis: asked = 0 } = checkAxisOptions(options);
  const axis = checkAxis(asked, shape.length), count = shape[axis];
  checkPieces(count);
  return apply(SPLIT, [t], { axis, count, keepsAxis: false });
});
