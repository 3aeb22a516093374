// The determinant and what is akin to it, as products that neither overflow nor vanish on the way.
import { isComplex } from "../../dispatch/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import { finfo } from "../types/dtype_info.ts";
import { asMatrix, asRow, diagonalNumbers, identityLike } from "./matrices.ts";
import { callPivots, callSolve, callSvd } from "./stub_calls.ts";

function signOfProduct(pivots: Tensor): Tensor {
  const sign = pivots.sign().prod(-1);
  // Complex factors let the magnitude drift from 1, and real ones may give -0.
  return isComplex(sign.dtype) ? sign.sign() : sign.add(0);
}

export function signAndLogarithm(a: Tensor): Tensor[] {
  const pivots = callPivots(a);
  return [signOfProduct(pivots), pivots.abs().log().sum(-1)];
}

/** The plain product is the more exact, and is taken wherever no order of its factors leaves the range. */
export function determinant(a: Tensor): Tensor {
  const pivots = callPivots(a),
    logarithms = pivots.abs().log(),
    reach = -Math.log(finfo(logarithms).smallestNormal);
  const isSafe = logarithms.maximum(0).sum(-1).lt(reach).logicalAnd(logarithms.minimum(0).sum(-1).gt(-reach));
  return isSafe.where(pivots.prod(-1), signOfProduct(pivots).mul(logarithms.sum(-1).exp()));
}

/** For each of some numbers that are not negative, the product of the others. */
function productsOfOthers(values: Tensor): Tensor {
  const before = (terms: Tensor): Tensor =>
    terms.cumsum({ axis: -1, includeInitial: true }).slice("...", ":-1");
  const logarithms = values.log();
  return before(logarithms).add(before(logarithms.flip(-1)).flip(-1)).exp();
}

/** Up to this side, a cofactor is one entry or a difference of two products. */
export const MAX_DIRECT_SIDE = 3;

/** The cofactors of small matrices, as polynomials: these are quick, and have derivatives at singular matrices too. */
export function directCofactors(a: Tensor): Tensor {
  const n = a.shape.at(-1)!, axis = [-2, -1];
  const shifted = (down: number, right: number): Tensor => a.roll([-down, -right], { axis });
  const minors = n < 2
    ? a.onesLike()
    : n === 2
    ? diagonalNumbers(a).eq(0).where(a, a.neg()).flip(axis)
    : shifted(1, 1).mul(shifted(2, 2)).sub(shifted(1, 2).mul(shifted(2, 1)));
  return a.isFinite().all({ axis, keepdims: true }).where(minors, NaN);
}

/**
 * The slopes of the determinant. The singular values give them where it is no normal number, or the inverse
 * overflows. Each way gets a matrix that it is soon done with in the place of those that the other takes.
 */
export function cofactors(a: Tensor): Tensor {
  const det = asMatrix(determinant(a)), size = det.abs(), identity = identityLike(a);
  const isNormal = size.ge(finfo(size).smallestNormal).logicalAnd(size.isFinite());
  const inverse = callSolve(isNormal.where(a, identity), identity, undefined);
  const isRegular = isNormal.logicalAnd(inverse.isFinite().all({ axis: [-2, -1], keepdims: true }));
  const [s, u, vh] = callSvd(isRegular.where(identity, a), "thin");
  const sign = asMatrix(signOfProduct(callPivots(u.matmul(vh))));
  const singular = u.mul(asRow(productsOfOthers(s))).matmul(vh).conj().mul(sign);
  return isRegular.where(inverse.matrixTranspose().mul(det), singular);
}
