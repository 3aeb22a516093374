import { isInteger } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { type Tensor, viewOf } from "./tensor.ts";

/** Checks a tensor that stands for one whole number, as a position or a seed may. */
export function checkIntegerTensor(name: string, t: Tensor): Tensor {
  const { dtype, shape } = viewOf(t);
  if (!isInteger(dtype)) throw typeError(`${name} must have an integer dtype, not ${dtype}`);
  if (shape.length > 0) throw rangeError(`${name} must be a 0-d tensor, not one of shape ${show(shape)}`);
  return t;
}
