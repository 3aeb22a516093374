// Complex arithmetic in real ops. Each formula computes all its branches and selects, so it fuses into one kernel.
import { type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import { finfo } from "../types/dtype_info.ts";

/** The real and the imaginary part, in float32 or float64. They broadcast. */
export type Parts = readonly [re: Tensor, im: Tensor];

/** An operand, which has no imaginary part if it is real. */
export type Mixed = readonly [re: Tensor, im?: Tensor];

/** One value, as a 0-d tensor beside `like`. */
export function constant(like: Tensor, value: number): Tensor {
  return filled([], value, { dtype: like.dtype, backend: viewOf(like).storage.backend });
}

export function whole([re, im]: Mixed): Parts {
  return [re, im ?? constant(re, 0)];
}

export function select(condition: Tensor, a: Parts, b: Parts): Parts {
  return [condition.where(a[0], b[0]), condition.where(a[1], b[1])];
}

export function isZero([x, y]: Parts): Tensor {
  return x.eq(0).logicalAnd(y.eq(0));
}

export function add([a, b]: Mixed, [c, d]: Mixed): Parts {
  return whole([a.add(c), b && d ? b.add(d) : b ?? d]);
}

export function subtract([a, b]: Mixed, [c, d]: Mixed): Parts {
  return whole([a.sub(c), b && d ? b.sub(d) : b ?? d?.neg()]);
}

type Product = (a: Tensor, b: Tensor) => Tensor;

export function multiply([a, b]: Mixed, [c, d]: Mixed, times: Product = (x, y) => x.mul(y)): Parts {
  if (b && d) return [times(a, c).sub(times(b, d)), times(a, d).add(times(b, c))];
  return whole([times(a, c), b ? times(b, c) : d && times(a, d)]);
}

/** Even, so that its root is a power of two as well, and enough to make any subnormal a normal number. */
const GROWTH = 2 ** 64;

export interface Scaled {
  readonly parts: Parts;
  readonly scale: Tensor;
}

/** Multiplies by a power of two, after which the parts can be added and neither has lost digits that count. */
export function inRange([x, y]: Parts): Scaled {
  const { max, smallestNormal, eps } = finfo(x), size = x.abs().maximum(y.abs());
  const scale = size.gt(max / 4).where(0.25, size.lt(smallestNormal / eps).where(GROWTH, constant(x, 1)));
  return { parts: [x.mul(scale), y.mul(scale)], scale };
}

/** The length, at a scale at which the squares are in range. That is quicker than `hypot`, and made of exact ops. */
export function abs([x, y]: Parts): Tensor {
  const factor = 2 ** (x.dtype === "float64" ? 768 : 96), bound = Math.sqrt(factor);
  const size = x.abs().maximum(y.abs()), isLarge = size.gt(bound), isSmall = size.lt(1 / bound);
  const by = (ifSmall: number): Tensor => isSmall.where(ifSmall, isLarge.where(1 / ifSmall, constant(x, 1)));
  const scale = by(factor),
    length = x.mul(scale).square().add(y.mul(scale).square()).sqrt().mul(by(1 / factor));
  return x.isInf().logicalOr(y.isInf()).where(Infinity, length);
}

/** Smith's method, which divides by the divisor's larger part first. */
export function divide(dividend: Mixed, [re, im]: Mixed): Parts {
  if (!im) return whole([dividend[0].div(re), dividend[1]?.div(re)]);
  const top = inRange(whole(dividend)), bottom = inRange([re, im]);
  // Turning both by a right angle makes the real part the larger.
  const turns = re.abs().lt(im.abs());
  const [[a, b], [c, d]] = [top, bottom].map(({ parts: [x, y] }) => select(turns, [y, x.neg()], [x, y]));
  // A zero divisor gives infinities, and an infinite one zeros.
  const ratio = d.eq(0).logicalOr(d.isInf()).where(0, d.div(c));
  const length = c.add(d.isInf().where(0, d.mul(ratio))), back = bottom.scale.div(top.scale);
  return [a.add(b.mul(ratio)).div(length).mul(back), b.sub(a.mul(ratio)).div(length).mul(back)];
}

export function reciprocal(z: Parts): Parts {
  return divide([constant(z[0], 1)], z);
}

export function sqrt(z: Parts): Parts {
  const [x, y] = z, { parts: [a, b], scale } = inRange(z);
  const larger = a.abs().add(a.hypot(b)).mul(0.5).sqrt().div(scale.sqrt());
  const smaller = larger.eq(0).where(0, y.abs().div(larger.mul(2)));
  const [re, im] = select(x.lt(0), [smaller, larger], [larger, smaller]);
  return select(y.isInf(), [y.abs(), y], [re, im.copysign(y)]);
}

/** The number of length 1 in the direction of `z`, or 0. */
export function sign(z: Parts): Parts {
  const { parts: [x, y] } = inRange(z), length = x.hypot(y), isLost = x.isNaN().logicalOr(y.isNaN());
  const share = (own: Tensor, other: Tensor): Tensor =>
    own.isInf().logicalAnd(other.isFinite()).where(own.sign(), own.div(length));
  const unit = (own: Tensor, other: Tensor): Tensor =>
    isLost.where(NaN, length.eq(0).where(0, share(own, other)));
  return [unit(x, y), unit(y, x)];
}
