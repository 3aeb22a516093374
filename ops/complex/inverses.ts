// The inverse trigonometric and hyperbolic functions, by Kahan's formulas. A zero's sign picks the side of a cut.
import type { Tensor } from "../core/tensor.ts";
import { finfo } from "../types/dtype_info.ts";
import { constant, type Parts, select, sqrt } from "./arithmetic.ts";

/** Whether 1 is lost beside the number, whose square might overflow. One infinite part is enough. */
function isLarge([x, y]: Parts): Tensor {
  const bound = 1 / finfo(x).eps;
  return x.abs().gt(bound).logicalOr(y.abs().gt(bound));
}

function halfLength([x, y]: Parts): Tensor {
  return x.mul(0.5).hypot(y.mul(0.5));
}

/** Of a large number. */
function logOfTwice(z: Parts): Tensor {
  return halfLength(z).log().add(2 * Math.LN2);
}

export function acos(z: Parts): Parts {
  const [x, y] = z, [a, b] = sqrt([x.neg().add(1), y.neg()]), [c, d] = sqrt([x.add(1), y]);
  const near: Parts = [a.atan2(c).mul(2), c.mul(b).sub(d.mul(a)).asinh()];
  const [re, im] = select(isLarge(z), [y.abs().atan2(x), logOfTwice(z).copysign(y).neg()], near);
  return [x.eq(0).where(Math.PI / 2, re), im];
}

export function acosh(z: Parts): Parts {
  const [re, im] = acos(z);
  return [im.abs(), re.copysign(z[1])];
}

export function asinh(z: Parts): Parts {
  const [x, y] = z, [a, b] = sqrt([y.add(1), x.neg()]), [c, d] = sqrt([y.neg().add(1), x]);
  const near: Parts = [a.mul(d).sub(c.mul(b)).asinh(), y.atan2(a.mul(c).sub(b.mul(d)))];
  const [re, im] = select(isLarge(z), [logOfTwice(z).copysign(x), y.atan2(x.abs())], near);
  return [re, y.eq(0).where(y, im)];
}

export function atanh(z: Parts): Parts {
  const [x, y] = z, size = x.abs(), gap = size.neg().add(1), length = halfLength(z);
  const usual = size.mul(4).div(gap.square().add(y.square())).log1p().mul(0.25);
  // Beside the poles at ±1 the square of the imaginary part may underflow.
  const isAtPole = gap.eq(0).logicalAnd(y.abs().lt(finfo(x).eps));
  const near: Parts = [
    isAtPole.where(y.abs().log().sub(Math.LN2).mul(-0.5), usual),
    y.mul(2).atan2(gap.mul(size.add(1)).sub(y.square())).mul(0.5),
  ];
  const far: Parts = [
    length.isInf().where(0, size.mul(0.25).div(length).div(length)),
    y.isNaN().where(y, constant(y, Math.PI / 2).copysign(y)),
  ];
  const [re, im] = select(isLarge(z), far, near);
  return [x.eq(0).where(x, re.copysign(x)), im];
}
