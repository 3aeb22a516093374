import { sumDType } from "../../dispatch/promotion.ts";
import { checkAnyDType } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import type { Tensor } from "../core/tensor.ts";
import { astype } from "../elementwise/cast.ts";

/**
 * Follows the `dtype` option of a sum or a product: the terms are cast to it, and so is their `total`. Integers that
 * are totalled in 64 bits and then narrowed have wrapped just as they would in the narrow dtype.
 */
export function totalIn(asked: unknown, t: Tensor, total: (terms: Tensor) => Tensor): Tensor {
  if (asked === undefined || asked === sumDType(t.dtype)) return total(t);
  const dtype = checkAnyDType(asked);
  return composite(() => astype(total(astype(t, dtype)), dtype));
}
