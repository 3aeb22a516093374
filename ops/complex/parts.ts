// The ops that take complex numbers apart. A real tensor counts as one whose imaginary parts are 0.
import { isComplex } from "../../dispatch/dtype.ts";
import { apply } from "../core/apply.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { alias } from "../core/ownership.ts";
import { viewOf } from "../core/tensor.ts";
import type { Op } from "../types/signatures.ts";
import { joinParts } from "./complex.ts";
import { PART } from "./primitives.ts";

/**
 * The real parts, as a view.
 *
 * ```ts
 * await real(tensor([{ re: 1, im: 2 }])).toArray(); // [1]
 * ```
 */
export const real: Op<[], "real"> = defineOp(
  "real",
  (t) => isComplex(viewOf(t).dtype) ? apply(PART, [t], { index: 0 })[0] : alias(t),
  { surplus: "refusedButForMap" },
);

/**
 * The imaginary parts, as a view. A real tensor gives zeros.
 *
 * ```ts
 * await imag(tensor([{ re: 1, im: 2 }])).toArray(); // [2]
 * ```
 */
export const imag: Op<[], "real"> = defineOp(
  "imag",
  (t) => isComplex(viewOf(t).dtype) ? apply(PART, [t], { index: 1 })[0] : t.zerosLike(),
  { surplus: "refusedButForMap" },
);

/**
 * The complex conjugate. A real tensor stays as it is.
 *
 * ```ts
 * await conj(tensor([{ re: 1, im: 2 }])).toArray(); // [{ re: 1, im: -2 }]
 * ```
 */
export const conj: Op<[], "same"> = defineOp(
  "conj",
  (t) => isComplex(viewOf(t).dtype) ? composite(() => joinParts(real(t), imag(t).neg())) : alias(t),
  { surplus: "refusedButForMap" },
);

/**
 * The angle from the positive real axis, from -π to π: `atan2(imag(t), real(t))`.
 *
 * ```ts
 * await angle(tensor([{ re: 0, im: 2 }, { re: 3, im: 0 }])).toArray(); // [1.5707963705062866, 0]
 * ```
 */
export const angle: Op<[], "magnitude"> = defineOp(
  "angle",
  (t) => composite(() => imag(t).atan2(real(t))),
  { surplus: "refusedButForMap" },
);
