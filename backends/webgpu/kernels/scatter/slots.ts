// How a kernel finds the slot that an update goes to, and checks its index.
import type { DType } from "../../../../dispatch/dtype.ts";
import { broadcastLayout, type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import { when } from "../../../../compiler/ir/control.ts";
import { variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Flag } from "../../runtime/flags.ts";
import { type Access, axisUniforms, type GpuView, locate, unravel } from "../access.ts";
import type { KernelBuilder } from "../define.ts";
import { fromFront, outOfRange } from "../indices.ts";
import { declareFlag, type Workspace } from "../workspace.ts";

/** The slot of an update whose index is out of range. It is above all others. */
export const NO_SLOT = 2 ** 32 - 1;

/** The items have shape [outer, count, inner], and the slots [outer, length, inner]. */
export interface SlotArgs {
  readonly indices: Access;
  readonly shape: Shape;
  readonly length: number;
  readonly flag: Flag;
}

/** Binds a view for a walk over a shape that it broadcasts to. */
export function bindAs(space: Workspace, view: GpuView, shape: Shape): Access {
  return space.bind({ ...view, ...broadcastLayout(view, shape) });
}

export function slotArgs(space: Workspace, indices: GpuView, shape: Shape, length: number): SlotArgs {
  return {
    indices: bindAs(space, indices, shape),
    shape,
    length,
    flag: space.gpu.flags.take(outOfRange(length)),
  };
}

/** Declares an input of three axes with any strides. The result loads the element at some coordinates. */
export function declareStrided<Args>(
  k: KernelBuilder<Args>,
  name: string,
  dtype: DType,
  get: (args: Args) => Access,
): (coordinates: readonly Value[]) => Value {
  const buffer = k.input(name, dtype, get), offset = k.index("offset", (args) => get(args).offset);
  const strides = axisUniforms(k, "stride", 3, 0, (args) => get(args).strides);
  return (coordinates) => buffer.load(locate(offset, coordinates, strides));
}

export interface Slots {
  readonly items: Value;
  /** Of an item that exists. */
  find(item: Value): { readonly slot: Value; readonly coordinates: readonly Value[] };
  /** Raises the flag if this thread has met an index out of range. */
  report(): void;
}

export function declareSlots<Args extends SlotArgs>(k: KernelBuilder<Args>, dtype: DType): Slots {
  const indexAt = declareStrided(k, "indices", dtype, (args) => args.indices);
  const shape = axisUniforms(k, "shape", 3, 1, (args) => args.shape),
    length = k.index("length", (args) => args.length);
  const raise = declareFlag(k, (args) => args.flag), faulty = variable(constant("bool", false));
  return {
    items: k.index("items", (args) => sizeOf(args.shape)),
    find(item) {
      const coordinates = unravel(item, shape), [outer, , column] = coordinates;
      const position = fromFront(indexAt(coordinates), length), isStray = position.ge(length);
      faulty.set(faulty.get().or(isStray));
      return {
        coordinates,
        slot: isStray.select(NO_SLOT, outer.mul(length).add(position).mul(shape[2]).add(column)),
      };
    },
    report: () => when(faulty.get(), raise),
  };
}
