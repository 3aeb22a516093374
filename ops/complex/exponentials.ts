// The exponential, the logarithm and what is made of them, with the special cases of C's Annex G.
import type { Tensor } from "../core/tensor.ts";
import { finfo } from "../types/dtype_info.ts";
import {
  constant,
  inRange,
  isZero,
  type Mixed,
  multiply,
  type Parts,
  reciprocal,
  select,
  whole,
} from "./arithmetic.ts";

/** From here on `exp` is near overflow, although its product with a sine or a cosine need not be. */
function nearOverflow(x: Tensor): number {
  return Math.log(finfo(x).max) - 1;
}

export function exp([x, y]: Parts): Parts {
  const isHigh = x.gt(nearOverflow(x)),
    first = isHigh.where(x.mul(0.5), x).exp(),
    second = isHigh.where(first, 1);
  const [re, im] = [y.cos(), y.sin()].map((wave) => wave.mul(first).mul(second));
  // At either end of the real axis the length is known, even if the angle is not.
  const isEnd = x.isInf().logicalAnd(y.isFinite().logicalNot());
  return [isEnd.where(first, re), y.eq(0).where(y, isEnd.logicalAnd(x.lt(0)).where(0, im))];
}

export function expm1(z: Parts): Parts {
  const [x, y] = z, [re, im] = exp(z);
  const near = x.expm1().mul(y.cos()).sub(y.mul(0.5).sin().square().mul(2)).add(0);
  return [x.abs().lt(1).where(near, re.sub(1)), im];
}

/** The logarithm of the length. Near 1 it is taken from the square's distance to 1. */
function logOfLength(z: Parts): Tensor {
  const { parts: [x, y], scale } = inRange(z), length = x.hypot(y);
  const larger = x.abs().maximum(y.abs()), smaller = x.abs().minimum(y.abs());
  const near = larger.sub(1).mul(larger.add(1)).add(smaller.square()).log1p().mul(0.5);
  return length.gt(0.75).logicalAnd(length.lt(1.5)).where(near, length.log().sub(scale.log()));
}

export function log(z: Parts): Parts {
  return [logOfLength(z), z[1].atan2(z[0])];
}

export function log1p([x, y]: Parts): Parts {
  const [re, im] = log([x.add(1), y]), near = x.add(2).mul(x).add(y.square()).log1p().mul(0.5);
  return [x.abs().maximum(y.abs()).lt(0.5).where(near, re), im];
}

export function pow(base: Mixed, exponent: Mixed): Parts {
  const z = whole(base), w = whole(exponent), zero = constant(z[0], 0);
  const power = select(isZero(z).logicalAnd(w[0].gt(0)), [zero, zero], exp(multiply(log(z), exponent)));
  return select(isZero(w), [constant(zero, 1), zero], power);
}

/** By repeated squaring, which is exact where the products are. `count` is not 0. */
export function wholePower(z: Parts, count: number): Parts {
  if (count < 0) return wholePower(reciprocal(z), -count);
  if (count === 1) return z;
  const half = wholePower(z, count >> 1), square = multiply(half, half);
  return count % 2 ? multiply(square, z) : square;
}

/** `a * cos(y)` and `b * sin(y)`, where `a` and `b` are `sinh(x)` and `cosh(x)` in this order. */
function hyperbolic([x, y]: Parts, order: readonly ("sinh" | "cosh")[]): Tensor[] {
  const isHigh = x.abs().gt(nearOverflow(x)), root = x.abs().mul(0.5).exp(), half = root.mul(0.5);
  return [y.cos(), y.sin()].map((wave, i) => {
    const far = order[i] === "sinh" ? half.copysign(x) : half;
    return wave.mul(isHigh.where(far, x[order[i]]())).mul(isHigh.where(root, 1));
  });
}

export function sinh(z: Parts): Parts {
  const [x, y] = z, [re, im] = hyperbolic(z, ["sinh", "cosh"]);
  const staysX = x.eq(0).logicalOr(x.isInf()).logicalAnd(y.isFinite().logicalNot());
  return [staysX.where(x, re), y.eq(0).where(y, im)];
}

export function cosh(z: Parts): Parts {
  const [x, y] = z, [re, im] = hyperbolic(z, ["cosh", "sinh"]), isLost = y.isFinite().logicalNot();
  const onAxis = y.eq(0).where(y.mul(constant(x, 1).copysign(x)), x.eq(0).logicalAnd(isLost).where(0, im));
  return [x.isInf().logicalAnd(isLost).where(Infinity, re), onAxis];
}

/** Kahan's formula. Far from the imaginary axis the real part is ±1, and the squares would overflow. */
export function tanh([x, y]: Parts): Parts {
  const tangent = y.tan(),
    secantSquared = tangent.square().add(1),
    sine = x.sinh(),
    unit = constant(x, 1).copysign(x);
  const divisor = secantSquared.mul(sine.square()).add(1);
  const near: Parts = [
    secantSquared.mul(sine.square().add(1).sqrt()).mul(sine).div(divisor),
    tangent.div(divisor),
  ];
  const far: Parts = [unit, tangent.div(secantSquared).mul(4).mul(x.abs().mul(-2).exp())];
  const isFar = x.abs().gt(1 - Math.log(finfo(x).eps) / 2).logicalAnd(y.isFinite());
  const [re, im] = select(x.isInf(), [unit, constant(y, 0).copysign(y)], select(isFar, far, near));
  return [x.eq(0).where(x, re), y.eq(0).where(y, im)];
}
