// NumPy's indexing by integer arrays. The other specs cut a region, in which the tensors' axes then become one.
import { isInteger } from "../../dispatch/dtype.ts";
import { typeError } from "../../dispatch/errors.ts";
import { broadcastShapes, checkLimits, rowMajorStrides, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { composite } from "../core/composite.ts";
import { joinDevice } from "../core/join_device.ts";
import { commonBackend } from "../core/operands.ts";
import { plannedComposite } from "../core/planned.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import type { SliceSpec, SliceWindow } from "./slice_specs.ts";

export type Spec = SliceSpec | SliceWindow | Tensor;

/** The specs select `take(source, indices, { axis }).transpose(moves)`. */
export interface TensorSelection {
  /** The specs with ":" for each tensor, and the shape of the region that those select. */
  readonly others: readonly (SliceSpec | SliceWindow)[];
  readonly region: Shape;
  /** The order of the region's axes in which those of the tensors are neighbours. */
  readonly order: readonly number[];
  /** The region in that order, with those axes merged into `axis`. */
  readonly source: Tensor;
  readonly axis: number;
  readonly indices: Tensor;
  readonly moves: readonly number[];
}

function checkIndices(spec: Tensor): void {
  const { dtype } = viewOf(spec);
  if (isInteger(dtype)) return;
  const hint = dtype === "bool" ? "; for a mask use maskedSelect or where" : "";
  throw typeError(`a tensor as a spec must hold integers, not ${dtype}${hint}`);
}

/** Row-major places in `lengths`. */
function mergeIndices(tensors: readonly Tensor[], lengths: Shape): Tensor {
  if (tensors.length === 1) return tensors[0];
  checkLimits(tensors.map(({ shape }) => shape).reduce((a, b) => broadcastShapes(a, b)));
  const zero = filled([], 0, { dtype: "uint8", backend: viewOf(tensors[0]).storage.backend });
  return rowMajorStrides(lengths).map((stride, i): Tensor => {
    // Taking from zeros that share one byte checks each index, and reads next to no memory.
    const index = zero.broadcastTo([lengths[i]]).take(tensors[i]).add(tensors[i].astype("int32"));
    return index.lt(0).where(index.add(lengths[i]), index).mul(stride);
  }).reduce((sum, places) => sum.add(places));
}

/** At least one spec is a tensor. The caller frees the tensors that this makes. */
export function resolveTensorSpecs(t: Tensor, specs: readonly Spec[]): TensorSelection {
  const tensors = specs.filter(isTensor), backend = commonBackend([t, ...tensors]);
  tensors.forEach(checkIndices);
  const others = specs.map((spec) => isTensor(spec) ? ":" : spec),
    cut = t.slice(...others),
    region = cut.shape;
  const isKept = (spec: Spec): boolean => typeof spec !== "number";
  /** Where a spec's axis is in the region, or would be. Those after "..." count from the back. */
  const axisOf = (i: number): number =>
    specs.slice(0, i).includes("...")
      ? region.length - specs.slice(i).filter(isKept).length
      : specs.slice(0, i).filter(isKept).length;
  const axes = [...specs.keys()].filter((i) => isTensor(specs[i])).map(axisOf), [axis] = axes;
  const lengths = axes.map((i) => region[i]), rest = [...region.keys()].filter((i) => !axes.includes(i));
  const order = rest.toSpliced(axis, 0, ...axes);
  const source = cut.transpose(order).reshape(rest.map((i) => region[i]).toSpliced(axis, 0, sizeOf(lengths)));
  const indices = mergeIndices(tensors.map((spec) => joinDevice(backend, spec)), lengths);

  // The indices' axes come first if another kind of spec stands between two of them. Here a number counts as one.
  const picking = [...specs.keys()].filter((i) => isTensor(specs[i]) || !isKept(specs[i]));
  const areApart = picking.at(-1)! - picking[0] >= picking.length;
  const moves = Array.from({ length: rest.length + indices.ndim }, (_, i) => i);
  if (areApart) moves.unshift(...moves.splice(axis, indices.ndim));
  return { others, region, order, source, axis, indices, moves };
}

const planned = plannedComposite();

export function pickByTensors(t: Tensor, specs: readonly Spec[]): Tensor {
  const pick = (own: Tensor, ...tensors: Tensor[]): Tensor => {
    const filledIn = specs.map((spec) => isTensor(spec) ? tensors.shift()! : spec);
    const { source, axis, indices, moves } = resolveTensorSpecs(own, filledIn);
    return source.take(indices, { axis }).transpose(moves);
  };
  const tensors = specs.filter(isTensor), words = specs.map((spec) => isTensor(spec) ? true : spec);
  // Only numbers, strings and null spell all that they mean.
  const isSpelled = (spec: Spec): boolean =>
    isTensor(spec) || spec === null || typeof spec === "string" || Number.isInteger(spec);
  if (!specs.every(isSpelled)) return composite(() => pick(t, ...tensors));
  return planned([t, ...tensors], JSON.stringify(words), pick)[0];
}
