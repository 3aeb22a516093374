// Brings equal complex numbers together, for the set functions. The order is NumPy's: by real part, with NaN last.
import type { Tensor } from "../core/tensor.ts";
import { lexsort } from "./lexsort.ts";

/** The indices that sort a vector. Ties keep their order, and so do all the numbers that have a NaN. */
export function complexOrder(z: Tensor): Tensor {
  return lexsort([z.imag(), z.real()].map((part) => z.isNaN().where(NaN, part)));
}

/** For each element of a vector, how many distinct values come before its own. All NaNs count as one. */
export function complexRanks(z: Tensor): Tensor {
  const order = complexOrder(z), sorted = z.take(order), previous = sorted.slice(":-1");
  if (z.size === 0) return order;
  const isNew = sorted.slice("1:").ne(previous).logicalAnd(previous.eq(previous));
  return order.scatter(order, isNew.cumsum({ dtype: "int32", includeInitial: true }));
}
