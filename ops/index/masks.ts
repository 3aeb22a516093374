// Ops whose result's shape depends on the data. Only a count comes back to the host.
import type { Backend } from "../../dispatch/backend.ts";
import { captureContext } from "../../dispatch/context.ts";
import type { AnyDType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { sameShape, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { composite } from "../core/composite.ts";
import { defineAsyncOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { CUMSUM, FIND_STEPS } from "../core/kernel_primitives.ts";
import { commonBackend } from "../core/operands.ts";
import { alias } from "../core/ownership.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { FixedOp, Op } from "../types/signatures.ts";
import { take } from "./take.ts";

/** Finds the flat places of the nonzero elements, and hands them to `finish`. */
async function compact<R>(backend: Backend, t: Tensor, finish: (places: Tensor<"int32">) => R): Promise<R> {
  const { size } = t, resume = captureContext();
  const [counts] = composite(() => {
    const truths = joinDevice(backend, t).astype("bool").reshape([size]);
    return apply(CUMSUM, [truths], { axis: 0, dtype: "int32" });
  });
  try {
    const count = size &&
      new Int32Array((await backend.read(viewOf(counts).storage.memory, 4 * (size - 1), 4)).buffer)[0];
    return resume(() =>
      composite(() => finish(apply(FIND_STEPS, [counts], { count })[0] as Tensor<"int32">))
    );
  } finally {
    counts.dispose();
  }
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
export const nonzero: FixedOp<[], Promise<Tensor<"int32">[]>, [t: Tensor<AnyDType>]> = defineAsyncOp(
  "nonzero",
  (t) => {
    const { shape, storage } = viewOf(t);
    if (shape.length === 0) throw rangeError("a 0-d tensor has no indices; reshape it to [1]");
    return compact(storage.backend, t, (places) => coordinatesOf(places, shape));
  },
  { surplus: "refused" },
);

/**
 * The elements where `mask` is true, in row-major order, as NumPy's `t[mask]`. A mask with the shape of only the
 * leading axes picks whole rows.
 *
 * ```ts
 * const t = tensor([1, -2, 3]);
 * await (await maskedSelect(t, t.gt(0))).toArray(); // [1, 3]
 * ```
 */
export const maskedSelect: Op<[mask: Tensor<"bool">], "later"> = defineAsyncOp(
  "maskedSelect",
  async (t, mask) => {
    const view = viewOf(t), { dtype, shape } = viewOf(mask), rest = view.shape.slice(shape.length);
    if (dtype !== "bool") throw typeError(`the mask must be bool, not ${dtype}`);
    if (!sameShape(shape, view.shape.slice(0, shape.length))) {
      throw rangeError(
        `a mask of shape ${show(shape)} does not match the leading axes of ${show(view.shape)}`,
      );
    }
    // The user may dispose `t` during the wait.
    const backend = commonBackend([t, mask]), held = alias(t);
    try {
      return await compact(backend, mask, (places) => {
        const rows = joinDevice(backend, held).reshape([sizeOf(shape), ...rest]);
        return take(rows, places, { axis: 0 });
      });
    } finally {
      held.dispose();
    }
  },
  { surplus: "refused" },
);
