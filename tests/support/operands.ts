// Operands as plain data, so that the same ones can be made on any device, in any layout.
import type { DType } from "../../dispatch/dtype.ts";
import { rowMajorStrides, sizeOf } from "../../dispatch/layout.ts";
import { fromBytes, type Scalar, type Shape, type TensorLike } from "../../mod.ts";
import type { Random } from "./random.ts";
import { hostBeside } from "./backends.ts";
import { encodeValues, type Value } from "./values.ts";

/** How a tensor's elements lie in its storage. */
export interface Placement {
  /** The step along each axis, which may be negative. */
  readonly steps?: readonly number[];
  /** The axes from the outermost to the innermost in storage. */
  readonly order?: readonly number[];
  /** Unused elements before and after each axis. */
  readonly margin?: number;
  readonly broadcastTo?: Shape;
  /** Keeps a 0-d tensor on the CPU, whatever the device of the other operands. */
  readonly onCpu?: boolean;
}

/** Stored bytes, and the views that lead from them to the operand. */
export interface TensorSpec extends Placement {
  readonly dtype: DType;
  readonly bytes: Uint8Array;
  readonly storedShape: Shape;
  readonly slices: readonly string[];
}

export type OperandSpec = TensorSpec | Scalar;

/** Stores the row-major `values` of a tensor of `shape` as `placement` says. */
export function place(
  random: Random,
  dtype: DType,
  values: readonly Value[],
  shape: Shape,
  placement: Placement = {},
): TensorSpec {
  const { steps = shape.map(() => 1), order = shape.map((_, axis) => axis), margin = 0 } = placement;
  const spans = shape.map((length, axis) => length * Math.abs(steps[axis]));
  const starts = spans.map((span, axis) => steps[axis] > 0 ? margin : margin + span - 1);
  const storedShape = order.map((axis) => spans[axis] + 2 * margin), dense = rowMajorStrides(storedShape);
  const strides = shape.map((_, axis) => dense[order.indexOf(axis)]);
  const stored = new Array<Value | undefined>(sizeOf(storedShape));
  let next = 0;
  const fill = (axis: number, at: number): void => {
    if (axis === shape.length) stored[at] = values[next++];
    else {for (let i = 0; i < shape[axis]; i++) {
        fill(axis + 1, at + (starts[axis] + i * steps[axis]) * strides[axis]);
      }}
  };
  fill(0, 0);
  const slices = order.map((axis) => {
    const stop = starts[axis] + shape[axis] * steps[axis];
    return `${starts[axis]}:${stop < 0 ? "" : stop}:${steps[axis]}`;
  });
  return { ...placement, dtype, bytes: encodeValues(random, dtype, stored), storedShape, slices };
}

export function makeOperand(spec: OperandSpec, device: string): TensorLike {
  if (typeof spec !== "object") return spec;
  const { dtype, bytes, storedShape, slices, order, broadcastTo, onCpu } = spec;
  let view = fromBytes(bytes, { dtype, shape: storedShape, device: onCpu ? hostBeside(device) : device })
    .slice(...slices);
  if (order) view = view.transpose(order.map((_, axis) => order.indexOf(axis)));
  return broadcastTo ? view.broadcastTo(broadcastTo) : view;
}

export function showValue(value: Scalar): string {
  return typeof value === "bigint" ? `${value}n` : Object.is(value, -0) ? "-0" : String(value);
}

export function showOperand(spec: OperandSpec): string {
  if (typeof spec !== "object") return showValue(spec);
  const { dtype, storedShape, slices, order, broadcastTo, onCpu } = spec;
  return [
    `${dtype}[${storedShape.join(", ")}]`,
    onCpu && "on the CPU",
    slices.length > 0 && `sliced [${slices.join(", ")}]`,
    order && `stored in axis order [${order.join(", ")}]`,
    broadcastTo && `broadcast to [${broadcastTo.join(", ")}]`,
  ].filter(Boolean).join(" ");
}
