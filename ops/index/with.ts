import { rangeError, show } from "../../dispatch/errors.ts";
import {
  broadcastShapes,
  cutLayout,
  inverseOrder,
  MAX_RANK,
  rowMajor,
  sameShape,
  type Shape,
  wholeCuts,
} from "../../dispatch/layout.ts";
import { windowShape } from "../../dispatch/positions.ts";
import { composite } from "../core/composite.ts";
import { defineOp, named } from "../core/define_op.ts";
import { commonBackend } from "../core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { assemble } from "../shape/assemble.ts";
import { replaceWindow } from "../shape/positions.ts";
import { resolveSlice, type SliceSpec, type SliceWindow } from "../shape/slice_specs.ts";
import { resolveTensorSpecs, type Spec } from "../shape/tensor_specs.ts";
import type { AnyTensorLike, TensorLike } from "../types/result_types.ts";
import type { Op } from "../types/signatures.ts";
import { scatterSlices, updatesAs } from "./by_index.ts";

/** Each spec but "..." takes an axis or makes one. A longer list is refused before anything walks it. */
const MAX_SPECS = 2 * MAX_RANK + 1;

/** Checks that a value broadcasts to a part. As in NumPy, it may have further axes of length 1 in front. */
function extraAxes(value: TensorLike, part: Shape): null[] {
  const own = isTensor(value) ? viewOf(value).shape : [];
  const extra = Array<null>(Math.max(0, own.length - part.length)).fill(null);
  if (!sameShape(broadcastShapes(own, part), [...extra.map(() => 1), ...part])) {
    throw rangeError(`shape ${show(own)} does not broadcast to ${show(part)}`);
  }
  return extra;
}

function replaceByTensors(t: Tensor, specs: readonly Spec[], value: TensorLike): Tensor {
  const backend = commonBackend([t, value]);
  return composite(() => {
    const { others, region, order, source, axis, indices, moves } = resolveTensorSpecs(t, specs);
    const picked = source.shape.toSpliced(axis, 1, ...indices.shape), part = moves.map((i) => picked[i]);
    const values = updatesAs(t.dtype, backend, value).slice(...extraAxes(value, part).map(() => 0));
    const updates = values.broadcastTo(part).transpose(inverseOrder(moves));
    const replaced = scatterSlices(source, indices, updates, { axis, combine: "set" })
      .reshape(order.map((i) => region[i])).transpose(inverseOrder(order));
    const isWhole = others.every((spec) => spec === ":" || spec === "..." || spec === null);
    return isWhole ? replaced.reshape(t.shape) : t.with(others, replaced);
  });
}

/**
 * A copy of `t` in which the part that `slice(t, ...specs)` would show is `value`, broadcast and cast to the
 * dtype of `t`. A scalar must fit that dtype. Where integer tensors name an element twice, the last value wins.
 *
 * ```ts
 * await tensor([1, 2, 3]).with("1:", 0).toArray(); // [1, 0, 0]
 * ```
 */
const withSlice: Op<
  [
    specs: SliceSpec | SliceWindow | Tensor | readonly (SliceSpec | SliceWindow | Tensor)[],
    value: AnyTensorLike,
  ],
  "same"
> = defineOp(
  "with",
  (t, given, value) => {
    const { dtype, shape } = viewOf(t), specs = Array.isArray(given) ? given : [given];
    if (specs.length > MAX_SPECS) {
      throw rangeError(`${specs.length} specs are too many for the limit of ${MAX_RANK} axes`);
    }
    if (specs.some(isTensor)) return replaceByTensors(t, specs, value);
    const selection = resolveSlice(shape, specs), { cuts, spans } = selection;
    const extra = extraAxes(value, windowShape(cutLayout(rowMajor(shape), cuts).shape, spans));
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
