// Windows over a batch. With shared starts the kernels take it as one more axis. Else the starts become indices.
import { type Cut, cutLayout, rowMajor, sizeOf, wholeCuts } from "../../dispatch/layout.ts";
import { lastStarts, windowShape } from "../../dispatch/positions.ts";
import type { SliceFromAttributes, Span, WithFromAttributes } from "../../dispatch/stubs.ts";
import { apply } from "../../ops/core/apply.ts";
import { composite } from "../../ops/core/composite.ts";
import { joinDevice } from "../../ops/core/join_device.ts";
import { SLICE_FROM, WITH_FROM } from "../../ops/core/kernel_primitives.ts";
import { scalarOf } from "../../ops/core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { SLICE } from "../../ops/core/view_primitives.ts";
import { filled } from "../../ops/create/filled.ts";
import { iota } from "../../ops/create/ranges.ts";
import { assemble } from "../../ops/shape/assemble.ts";
import type { BatchedCall } from "./rules.ts";

/** The first input and the spans, with the batch axis. */
function withBatchAxis(
  { inputs, batched, size, attributes }: Omit<BatchedCall<SliceFromAttributes>, "primitive">,
): { whole: Tensor; spans: Span[] } {
  const t = inputs[0] as Tensor;
  return {
    whole: batched[0] ? t : t.broadcastTo([size, ...t.shape]),
    spans: attributes.spans.map(({ axis, length }) => ({ axis: axis + 1, length })),
  };
}

/** Each span's starts as int32, in a shape of `rank` axes. They depend on a kernel that checks the worst one. */
function checkedStarts(starts: readonly Tensor[], lasts: readonly number[], rank: number): Tensor[] {
  return starts.map((start, i) => {
    const { backend } = viewOf(start).storage, lined = start.reshape(Array(rank).fill(1).with(0, start.size));
    if (start.size === 0) return lined.astype("int32");
    const least = start.min(), worst = least.lt(0).where(least, start.max());
    const zeros = filled([], 0, { dtype: "int32", backend }).broadcastTo([lasts[i] + 1]);
    return lined.astype("int32").add(
      apply(SLICE_FROM, [zeros, worst], { spans: [{ axis: 0, length: 1 }] })[0],
    );
  });
}

/** 0 to below `count`, along one axis of the shape that `start` has. */
function counting(start: Tensor, axis: number, count: number): Tensor {
  return iota(viewOf(start).storage.backend, count).reshape(start.shape.with(0, 1).with(axis, count));
}

/** Takes each span's `indices` along its axis, in one gather. They vary along that axis and the batch alone. */
function pick(t: Tensor, spans: readonly Span[], indices: readonly Tensor[]): Tensor {
  const axes = spans.map(({ axis }) => axis), front = axes.map((_, i) => i + 1);
  const flat = indices.reduce((sum, own, i) => sum.mul(t.shape[axes[i]]).add(own));
  // A tensor that all entries share is not copied for each.
  const moved = (viewOf(t).strides[0] === 0 ? t.slice(":1") : t).moveaxis(axes, front);
  const rest = moved.shape.slice(axes.length + 1);
  const picked = moved.reshape([moved.shape[0], -1, ...rest])
    .takeAlongAxis(flat.reshape([flat.shape[0], -1, ...rest.map(() => 1)]), 1);
  return picked.reshape([t.shape[0], ...axes.map((axis) => flat.shape[axis]), ...rest]).moveaxis(front, axes);
}

/** `t`, but failing if a start does. It stands for a result that no element of a window reaches. */
function guardedBy(starts: readonly Tensor[], t: Tensor): Tensor {
  const fits = starts.map((start) => start.ge(0).all()).reduce((a, b) => a.logicalAnd(b));
  return t.size > 0 ? fits.where(t, t) : fits.astype(t.dtype).slice(null).slice(":0").reshape(t.shape);
}

export function sliceFromRule(call: BatchedCall<SliceFromAttributes>): Tensor[] {
  const { whole, spans } = withBatchAxis(call), given = call.inputs.slice(1) as Tensor[];
  if (!call.batched.includes(true, 1)) return apply(SLICE_FROM, [whole, ...given], { spans });
  return composite(() => {
    const starts = checkedStarts(given, lastStarts(whole.shape, spans), whole.ndim);
    const shape = windowShape(whole.shape, spans);
    if (sizeOf(shape) === 0) return [guardedBy(starts, apply(SLICE, [whole], { cuts: wholeCuts(shape) })[0])];
    const indices = spans.map(({ axis, length }, i) => counting(starts[i], axis, length).add(starts[i]));
    return [pick(whole, spans, indices)];
  });
}

/** Writing each entry's window by itself beats a pass over them all, for so few entries of so many elements. */
const FEW_ENTRIES = 256, LARGE_ENTRY = 2 ** 14;

/** In one graph, each write but the first is in place, and that too if the tensor was donated. */
function writeEach(
  whole: Tensor,
  { inputs, batched, size, attributes: { cuts, spans } }: BatchedCall<WithFromAttributes>,
): Tensor {
  let written = whole;
  for (let entry = 0; entry < size; entry++) {
    const own = inputs.slice(1).map((input, i) => batched[i + 1] ? (input as Tensor).slice(entry) : input);
    [written] = apply(WITH_FROM, [written, ...own], { cuts: [entry, ...cuts], spans });
  }
  return written;
}

export function withFromRule(call: BatchedCall<WithFromAttributes>): Tensor[] {
  const { whole, spans } = withBatchAxis(call), { inputs, batched, size } = call;
  const cuts: Cut[] = [...wholeCuts([size]), ...call.attributes.cuts], given = inputs.slice(2) as Tensor[];
  const { dtype, shape, storage: { backend } } = viewOf(whole),
    region = cutLayout(rowMajor(shape), cuts).shape;
  const own = inputs[1] as Tensor;
  const value = batched[1] ? own.slice(":", ...Array<null>(region.length - own.ndim).fill(null)) : inputs[1];
  if (!batched.includes(true, 2)) return apply(WITH_FROM, [whole, value, ...given], { cuts, spans });
  return composite(() => {
    if (size > 0 && size <= FEW_ENTRIES && whole.size >= size * LARGE_ENTRY) return [writeEach(whole, call)];
    const starts = checkedStarts(given, lastStarts(region, spans), region.length);
    const window = windowShape(region, spans);
    if (sizeOf(window) === 0) return [guardedBy(starts, whole)];
    // Each element of the region looks up its place in the window, if it has one.
    const places = spans.map(({ axis }, i) => counting(starts[i], axis, region[axis]).sub(starts[i]));
    const nearest = places.map((place, i) => place.clip(0, spans[i].length - 1));
    const inside = places.map((place, i) => place.eq(nearest[i])).reduce((a, b) => a.logicalAnd(b));
    const part = isTensor(value)
      ? joinDevice(backend, value)
      : filled([], scalarOf(value), { dtype, backend });
    const picked = part.ndim > 0 ? pick(part.broadcastTo(window), spans, nearest) : part;
    const merged = inside.where(picked, apply(SLICE, [whole], { cuts })[0]);
    if (merged.size === whole.size && cuts.every((cut) => !cut || typeof cut === "number" || cut.step > 0)) {
      return [merged.reshape(shape)];
    }
    return [assemble([whole, merged], { dtype, shape, places: [wholeCuts(shape), cuts], replaces: true })];
  });
}
