import { isComplex, isFloat } from "../../dispatch/dtype.ts";
import { joinParts } from "../complex/complex.ts";
import { checkNumber, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { alias } from "../core/ownership.ts";
import { plannedComposite, spell } from "../core/planned.ts";
import { viewOf } from "../core/tensor.ts";
import { finfo } from "../types/dtype_info.ts";
import type { Op } from "../types/signatures.ts";

/** Options of `nanToNum`. */
export interface NanToNumOptions {
  /** What replaces NaN. The default is 0. */
  readonly nan?: number;
  /** What replaces `Infinity`. The default is the dtype's greatest finite value. */
  readonly posinf?: number;
  /** What replaces `-Infinity`. The default is the dtype's least finite value. */
  readonly neginf?: number;
}

const planned = plannedComposite();

/**
 * `t` with numbers in the place of NaN and the infinities. Integers and bools stay as they are, and each
 * part of a complex number is taken by itself.
 *
 * ```ts
 * await nanToNum(tensor([1, NaN, Infinity]), { posinf: 9 }).toArray(); // [1, 0, 9]
 * ```
 */
export const nanToNum: Op<[options?: NanToNumOptions], "same"> = defineOp("nanToNum", (t, options) => {
  const { dtype } = viewOf(t), max = isFloat(dtype) ? finfo(dtype).max : 0;
  if (isComplex(dtype)) {
    return composite(() => joinParts(nanToNum(t.real(), options), nanToNum(t.imag(), options)));
  }
  const { nan = 0, posinf = max, neginf = -max } = checkOptions(options, ["nan", "posinf", "neginf"]);
  const [missing, high, low] = Object.entries({ nan, posinf, neginf }).map((entry) => checkNumber(...entry));
  if (!isFloat(dtype)) return alias(t);
  return planned(
    t,
    [missing, high, low].map(spell).join(),
    (x) => x.isNaN().where(missing, x.eq(Infinity).where(high, x.eq(-Infinity).where(low, x))),
  )[0];
});
