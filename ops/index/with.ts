import { rangeError, show } from "../../dispatch/errors.ts";
import { broadcastShapes, cutLayout, rowMajor, sameShape, wholeCuts } from "../../dispatch/layout.ts";
import { windowShape } from "../../dispatch/positions.ts";
import { defineOp, named } from "../core/define_op.ts";
import { isTensor, viewOf } from "../core/tensor.ts";
import { assemble } from "../shape/assemble.ts";
import { replaceWindow } from "../shape/positions.ts";
import { resolveSlice, type SliceSpec, type SliceWindow } from "../shape/slice_specs.ts";
import type { TensorLike } from "../types/result_types.ts";
import type { Op } from "../types/signatures.ts";

/**
 * A copy of `t` in which the part that `slice(t, ...specs)` would show is `value`, broadcast and cast to the
 * dtype of `t`. A scalar must fit that dtype.
 *
 * ```ts
 * await tensor([1, 2, 3]).with("1:", 0).toArray(); // [1, 0, 0]
 * ```
 */
const withSlice: Op<
  [specs: SliceSpec | SliceWindow | readonly (SliceSpec | SliceWindow)[], value: TensorLike],
  "same"
> = defineOp(
  "with",
  (t, specs, value) => {
    const { dtype, shape } = viewOf(t),
      selection = resolveSlice(shape, Array.isArray(specs) ? specs : [specs]);
    const { cuts, spans } = selection, part = windowShape(cutLayout(rowMajor(shape), cuts).shape, spans);
    const own = isTensor(value) ? viewOf(value).shape : [];
    // As in NumPy, the value may have further axes of length 1 in front.
    const extra = Array<null>(Math.max(0, own.length - part.length)).fill(null);
    if (!sameShape(broadcastShapes(own, part), [...extra.map(() => 1), ...part])) {
      throw rangeError(`shape ${show(own)} does not broadcast to ${show(part)}`);
    }
    if (spans.length > 0) return replaceWindow(t, value, selection);
    return assemble([t, value], {
      dtype,
      shape,
      places: [wholeCuts(shape), extra.length > 0 ? [...extra, ...cuts] : cuts],
      replaces: true,
    });
  },
  { surplus: "refused" },
);

// `with` is a reserved word, so the function has another name.
named("withSlice", withSlice);
export {
  /** A copy with a slice replaced: `t.with([0, "1:"], 5)` is `t` after Python's `t[0, 1:] = 5`. */
  withSlice as with,
};
