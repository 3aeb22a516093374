// Ops whose result's shape depends on the data. Only a count comes back to the host.
import type { Backend } from "../../dispatch/backend.ts";
import { dispatch } from "../../dispatch/call.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { refuseWhileRecording } from "../../dispatch/graph/recording.ts";
import { sameShape, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { stubs } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { checkNoOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { joinDevice } from "../core/join_device.ts";
import { gatherOperands } from "../core/operands.ts";
import { take } from "./take.ts";
import { share, type Tensor, viewOf, wrap } from "../core/tensor.ts";

/** Finds the flat places of the nonzero elements, and hands them to `finish`. */
async function compact<R>(
  op: string,
  backend: Backend,
  t: Tensor,
  finish: (places: Tensor<"int32">) => R,
): Promise<R> {
  const { size } = t;
  const counts = holdResult(op, () => {
    const inputs = [viewOf(op, joinDevice(op, backend, t).astype("bool").reshape([size]))],
      outputs = [{ dtype: "int32", shape: [size] } as const];
    return wrap(dispatch({ op, stub: stubs.cumsum, backend, inputs, outputs, attributes: { axis: 0 } })[0]);
  });
  try {
    const count = size &&
      new Int32Array((await backend.read(counts.storage.memory, 4 * (size - 1), 4)).buffer)[0];
    const outputs = [{ dtype: "int32", shape: [count] } as const];
    return composite(
      op,
      () =>
        finish(
          wrap(
            dispatch({
              op,
              stub: stubs.findSteps,
              backend,
              inputs: [counts],
              outputs,
              attributes: undefined,
            })[0],
          ),
        ),
    );
  } finally {
    counts.storage.release();
  }
}

/** The caller holds the storage itself: a tensor would be freed by a scope that ends while the call is pending. */
function holdResult(op: string, compute: () => Tensor): View {
  const result = composite(op, compute), view = viewOf(op, result);
  view.storage.retain();
  result.dispose();
  return view;
}

function coordinatesOf(places: Tensor<"int32">, shape: Shape): Tensor<"int32">[] {
  return shape.map((length, axis) => {
    const stride = sizeOf(shape.slice(axis + 1)),
      steps = stride > 1 && places.size > 0 ? places.floorDivide(stride) : places;
    return (axis > 0 ? steps.remainder(length) : steps.reshape(steps.shape)) as Tensor<"int32">;
  });
}

/**
 * The indices of the elements that are not zero, in row-major order: one int32 tensor for each axis.
 *
 * ```ts
 * const [places] = await nonzero(tensor([0, 7, 0, 9]));
 * await places.toArray(); // [1, 3]
 * ```
 */
export function nonzero(t: Tensor): Promise<Tensor<"int32">[]> {
  const op = "nonzero", extra = arguments[1];
  refuseWhileRecording(op);
  return (async () => {
    const { shape, storage } = viewOf(op, t);
    checkNoOptions(op, extra);
    if (shape.length === 0) throw rangeError(op, "a 0-d tensor has no indices; reshape it to [1]");
    return await compact(op, storage.backend, t, (places) => coordinatesOf(places, shape));
  })();
}

/**
 * The elements where `mask` is true, in row-major order, as NumPy's `t[mask]`. A mask with the shape of only the
 * leading axes picks whole rows.
 *
 * ```ts
 * const t = tensor([1, -2, 3]);
 * await (await maskedSelect(t, t.gt(0))).toArray(); // [1, 3]
 * ```
 */
export function maskedSelect<D extends DType>(t: Tensor<D>, mask: Tensor<"bool">): Promise<Tensor<D>> {
  const op = "maskedSelect", extra = arguments[2];
  refuseWhileRecording(op);
  return (async () => {
    const view = viewOf(op, t), { dtype, shape } = viewOf(op, mask), rest = view.shape.slice(shape.length);
    checkNoOptions(op, extra);
    if (dtype !== "bool") throw typeError(op, `the mask must be bool, not ${dtype}`);
    if (!sameShape(shape, view.shape.slice(0, shape.length))) {
      throw rangeError(
        op,
        `a mask of shape ${show(shape)} does not match the leading axes of ${show(view.shape)}`,
      );
    }
    const { backend } = gatherOperands(op, [t, mask]);
    view.storage.retain();
    try {
      return await compact(op, backend, mask, (places) => {
        const rows = joinDevice(op, backend, share<D>(view)).reshape([sizeOf(shape), ...rest]);
        return take(rows, places, { axis: 0 });
      });
    } finally {
      view.storage.release();
    }
  })();
}

/** The selections as methods. */
export interface CompactionMethods {
  /** The indices of the elements that are not zero: one int32 tensor for each axis. */
  nonzero(): Promise<Tensor<"int32">[]>;
  /** The elements, or the rows, where `mask` is true. */
  maskedSelect<D extends DType>(this: Tensor<D>, mask: Tensor<"bool">): Promise<Tensor<D>>;
}
