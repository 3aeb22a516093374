import type { Backend } from "./backend.ts";
import { type DType, DTYPES, isComplex, partDType } from "./dtype.ts";
import type { View as KernelView } from "./kernel.ts";
import { type Layout, rowMajorStrides, type Shape, sizeOf } from "./layout.ts";
import { type ScalarOperand, scalarOperand } from "./scalar.ts";
import { Storage } from "./storage.ts";
import { decodeElements } from "./typed_arrays.ts";

/** A view whose storage the library can hold and free. */
export interface View<Memory = unknown> extends KernelView<Memory> {
  readonly storage: Storage<Memory>;
}

/** An input of a kernel. */
export type Operand<Memory = unknown> = View<Memory> | ScalarOperand;

export function isView<Memory>(operand: Operand<Memory>): operand is View<Memory> {
  return operand.kind === "view";
}

/** A view that borrows `storage`: it adds no holder. */
export function viewOver<Memory>(storage: Storage<Memory>, dtype: DType, layout: Layout): View<Memory> {
  return {
    kind: "view",
    dtype,
    storage,
    shape: layout.shape,
    strides: layout.strides,
    offset: layout.offset,
  };
}

/** Where the parts of complex elements lie, on a further last axis. */
export function pairsLayout({ shape, strides, offset }: Layout): Layout {
  return { shape: [...shape, 2], strides: [...strides.map((stride) => 2 * stride), 1], offset: 2 * offset };
}

/** Where the real (0) or the imaginary (1) parts of complex elements lie. */
export function partLayout({ shape, strides, offset }: Layout, part: number): Layout {
  return { shape, strides: strides.map((stride) => 2 * stride), offset: 2 * offset + part };
}

/** A view that a kernel can take: a real one itself, or the parts of a complex one. */
export function pairsView(view: View): View {
  return isComplex(view.dtype) ? viewOver(view.storage, partDType(view.dtype), pairsLayout(view)) : view;
}

/** A dense view of a new storage that has no memory yet. The caller holds the storage. */
export function newView<Memory>(
  backend: Backend<Memory>,
  dtype: DType,
  shape: Shape,
  strides: readonly number[] = rowMajorStrides(shape),
): View<Memory> {
  const storage = new Storage(backend, sizeOf(shape) * DTYPES[dtype].bytes);
  return { kind: "view", dtype, storage, shape, strides, offset: 0 };
}

/** A row-major view of new memory. The caller holds its storage. */
export function allocateView<Memory>(backend: Backend<Memory>, dtype: DType, shape: Shape): View<Memory> {
  const view = newView(backend, dtype, shape);
  view.storage.allocate();
  return view;
}

/** The bytes that a view covers, without its repeats. */
function footprint({ shape, strides, dtype }: Layout & Pick<View, "dtype">): number {
  return sizeOf(shape.filter((_, axis) => strides[axis] !== 0)) * DTYPES[dtype].bytes;
}

/** The view whose layout a kernel should follow. Of equals, the last. */
export function largestOf<V extends Layout & Pick<View, "dtype">>(views: readonly V[]): V {
  return views.reduce((a, b) => footprint(b) >= footprint(a) ? b : a);
}

/** The value of a 0-d view in the host's memory. */
export function readScalar({ dtype, offset, storage }: View): ScalarOperand {
  const { bytes } = DTYPES[dtype];
  return scalarOperand(
    dtype,
    decodeElements(storage.backend.readNow!(storage.memory, offset * bytes, bytes), dtype)[0],
  );
}
