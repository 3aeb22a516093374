// Evenly spread integers, and orders.
import { type IntegerDType, isFloat, RANGES } from "../../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../../dispatch/errors.ts";
import type { Shape } from "../../../dispatch/layout.ts";
import { checkDType, checkInteger, checkOptions } from "../../core/arguments.ts";
import { composite } from "../../core/composite.ts";
import { ONE } from "../../core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../../core/tensor.ts";
import type { IntegersOptions, RandomOptions, Seed } from "./options.ts";
import { checkSource, checkWhole, draw } from "./source.ts";

export function integers(shape: Shape, options: IntegersOptions<IntegerDType | "bool", Seed>): Tensor {
  const given = checkOptions(options, ["seed", "low", "high", "dtype", "device"]);
  const source = checkSource(shape, given), { low: from = 0, high: to } = given;
  const low = checkWhole("low", from), high = checkWhole("high", to);
  const { dtype: named = typeof from === "bigint" || typeof to === "bigint" ? "int64" : "int32" } = given;
  const dtype = checkDType(named);
  if (isFloat(dtype)) throw typeError(`the dtype must be an integer or bool, not ${dtype}`);
  if (low >= high) throw rangeError(`low (${show(from)}) must be below high (${show(to)})`);
  if (low < RANGES[dtype][0] || high - 1n > RANGES[dtype][1]) {
    throw rangeError(`the values from ${show(from)} to below ${show(to)} do not fit ${dtype}`);
  }
  return composite(() => {
    const offsets = draw(source, "integers", high - low > 2n ** 32n ? "uint64" : "uint32", high - low - 1n)
      .astype(dtype);
    // An offset may wrap in the dtype, and then the sum wraps back.
    return low === 0n ? offsets : offsets.add(dtype === "bool" ? ONE : low);
  });
}

export function permutation(what: number | Tensor, options: RandomOptions<Seed>): Tensor {
  const view = isTensor(what) ? viewOf(what) : undefined;
  const given = checkOptions(options, view ? ["seed"] : ["seed", "device"]);
  if (view?.shape.length === 0) throw rangeError("a 0-d tensor has no axis to shuffle");
  const source = checkSource([view ? view.shape[0] : checkInteger("the length", what)], given, what);
  return composite(() => {
    const order = draw(source, "permutation", "uint64").argsort();
    return isTensor(what) ? what.take(order, { axis: 0 }) : order;
  });
}
