import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { sameShape } from "../../dispatch/layout.ts";
import { checkAxis, checkAxisOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { commonBackend } from "../core/operands.ts";
import { withTemporaries } from "../core/ownership.ts";
import { plannedComposite } from "../core/planned.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import type { AxisOption } from "../shape/axes.ts";
import type { FixedOp } from "../types/signatures.ts";

const planned = plannedComposite();

function checkKeys(given: unknown): Tensor[] {
  const keys: unknown = isTensor(given) ? given.unstack() : given;
  if (!Array.isArray(keys)) {
    throw typeError(`the keys must be a tensor or an array of them, not ${show(keys)}`);
  }
  if (keys.length === 0) throw rangeError("it needs at least one key");
  const shapes = Array.from(keys, (key) => viewOf(key).shape);
  const other = shapes.find((shape) => !sameShape(shape, shapes[0]));
  if (other) throw rangeError(`the keys must have one shape, not ${show(shapes[0])} and ${show(other)}`);
  commonBackend(keys);
  return keys;
}

/**
 * The indices that sort by several keys along an axis, the last by default. As in NumPy, the last key decides first.
 * The keys are tensors of one shape and any dtypes, or the slices of one tensor.
 *
 * ```ts
 * await lexsort([tensor([9, 4, 7]), tensor([1n, 1n, 0n])]).toArray(); // [2, 1, 0]
 * ```
 */
export const lexsort: FixedOp<[options?: AxisOption], Tensor<"int32">, [keys: Tensor | readonly Tensor[]]> =
  defineOp("lexsort", (given, options) =>
    withTemporaries(() => {
      const keys = checkKeys(given), { axis: asked = -1 } = checkAxisOptions(options);
      const axis = checkAxis(asked, keys[0].ndim);
      // Each sort is stable, so it keeps the order of those before it among its ties.
      return planned(keys, `${axis}`, (first, ...others) =>
        others.reduce<Tensor>(
          (order, key) => order.takeAlongAxis(key.takeAlongAxis(order, axis).argsort({ axis }), axis),
          first.argsort({ axis }),
        ))[0];
    }));
