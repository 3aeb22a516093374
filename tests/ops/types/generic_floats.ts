// Never run: every op that keeps a float dtype gives `Tensor<D>` itself for a generic `D`.
import * as tenon from "../../../mod.ts";
import type { FloatDType, Plan, Tensor } from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

/** True only of one and the same type. One that is merely assignable would grow along a chain of ops. */
type Identical<A, B> = (<T>() => T extends A ? 1 : 2) extends (<T>() => T extends B ? 1 : 2) ? true : false;

/** Takes only results whose type is identical to that of `x`. */
declare function checkerFor<X>(
  x: X,
): <Results extends unknown[]>(
  ...results: Results & { [I in keyof Results]: Identical<Results[I], X> extends true ? unknown : never }
) => void;

export function ofOne<D extends FloatDType>(x: Tensor<D>): void {
  const same = checkerFor(x);
  // @ts-expect-error: the check can fail
  same(x.argmax());
  same(x.abs(), tenon.abs(x));
  same(x.ceil(), tenon.ceil(x));
  same(x.floor(), tenon.floor(x));
  same(x.trunc(), tenon.trunc(x));
  same(x.round(), tenon.round(x));
  same(x.neg(), tenon.neg(x));
  same(x.negative(), tenon.negative(x));
  same(x.positive(), tenon.positive(x));
  same(x.sign(), tenon.sign(x));
  same(x.square(), tenon.square(x));
  same(x.relu(), tenon.relu(x));
  same(x.reciprocal(), tenon.reciprocal(x));
  same(x.sqrt(), tenon.sqrt(x));
  same(x.rsqrt(), tenon.rsqrt(x));
  same(x.exp(), tenon.exp(x));
  same(x.expm1(), tenon.expm1(x));
  same(x.log(), tenon.log(x));
  same(x.log1p(), tenon.log1p(x));
  same(x.log2(), tenon.log2(x));
  same(x.log10(), tenon.log10(x));
  same(x.sin(), tenon.sin(x));
  same(x.cos(), tenon.cos(x));
  same(x.tan(), tenon.tan(x));
  same(x.asin(), tenon.asin(x));
  same(x.acos(), tenon.acos(x));
  same(x.atan(), tenon.atan(x));
  same(x.sinh(), tenon.sinh(x));
  same(x.cosh(), tenon.cosh(x));
  same(x.tanh(), tenon.tanh(x));
  same(x.asinh(), tenon.asinh(x));
  same(x.acosh(), tenon.acosh(x));
  same(x.atanh(), tenon.atanh(x));
  same(x.sigmoid(), tenon.sigmoid(x));
  same(x.erf(), tenon.erf(x));
  same(x.softplus(), tenon.softplus(x));
  same(x.gelu(), tenon.gelu(x));
  same(x.sum(), tenon.sum(x));
  same(x.prod(), tenon.prod(x));
  same(x.mean(), tenon.mean(x));
  same(x.variance(), tenon.variance(x));
  same(x.std(), tenon.std(x));
  same(x.min(), tenon.min(x));
  same(x.max(), tenon.max(x));
  same(x.logsumexp(), tenon.logsumexp(x));
  same(x.softmax(), tenon.softmax(x));
  same(x.logSoftmax(), tenon.logSoftmax(x));
  same(x.median(), tenon.median(x));
  same(x.norm(), tenon.norm(x));
  same(x.cumsum(), tenon.cumsum(x));
  same(x.cumprod(), tenon.cumprod(x));
  same(x.diff(), tenon.diff(x));
  same(x.sort(), tenon.sort(x));
  same(x.flatten(), tenon.flatten(x));
  same(x.flip(), tenon.flip(x));
  same(x.squeeze(), tenon.squeeze(x));
  same(x.expandDims(), tenon.expandDims(x));
  same(x.transpose(), tenon.transpose(x));
  same(x.matrixTranspose(), tenon.matrixTranspose(x));
  same(x.tril(), tenon.tril(x));
  same(x.triu(), tenon.triu(x));
  same(x.zerosLike(), tenon.zerosLike(x));
  same(x.onesLike(), tenon.onesLike(x));
  same(x.emptyLike(), tenon.emptyLike(x));
}

export function ofTwo<D extends FloatDType>(x: Tensor<D>, n: number): void {
  const same = checkerFor(x);
  same(x.add(x), x.add(n), tenon.add(x, x), tenon.add(n, x));
  same(x.sub(x), x.sub(n), tenon.sub(x, x), tenon.sub(n, x));
  same(x.subtract(x), x.subtract(n), tenon.subtract(x, x), tenon.subtract(n, x));
  same(x.mul(x), x.mul(n), tenon.mul(x, x), tenon.mul(n, x));
  same(x.multiply(x), x.multiply(n), tenon.multiply(x, x), tenon.multiply(n, x));
  same(x.div(x), x.div(n), tenon.div(x, x), tenon.div(n, x));
  same(x.divide(x), x.divide(n), tenon.divide(x, x), tenon.divide(n, x));
  same(x.floorDivide(x), x.floorDivide(n), tenon.floorDivide(x, x), tenon.floorDivide(n, x));
  same(x.remainder(x), x.remainder(n), tenon.remainder(x, x), tenon.remainder(n, x));
  same(x.mod(x), x.mod(n), tenon.mod(x, x), tenon.mod(n, x));
  same(x.fmod(x), x.fmod(n), tenon.fmod(x, x), tenon.fmod(n, x));
  same(x.pow(x), x.pow(n), tenon.pow(x, x), tenon.pow(n, x));
  same(x.power(x), x.power(n), tenon.power(x, x), tenon.power(n, x));
  same(x.maximum(x), x.maximum(n), tenon.maximum(x, x), tenon.maximum(n, x));
  same(x.minimum(x), x.minimum(n), tenon.minimum(x, x), tenon.minimum(n, x));
  same(x.copysign(x), x.copysign(n), tenon.copysign(x, x), tenon.copysign(n, x));
  same(x.nextafter(x), x.nextafter(n), tenon.nextafter(x, x), tenon.nextafter(n, x));
  same(x.atan2(x), x.atan2(n), tenon.atan2(x, x), tenon.atan2(n, x));
  same(x.hypot(x), x.hypot(n), tenon.hypot(x, x), tenon.hypot(n, x));
  same(x.logaddexp(x), x.logaddexp(n), tenon.logaddexp(x, x), tenon.logaddexp(n, x));
  same(x.matmul(x), tenon.matmul(x, x));
  same(x.dot(x), tenon.dot(x, x));
  same(x.outer(x), tenon.outer(x, x));
  same(x.vecdot(x), tenon.vecdot(x, x));
  same(x.tensordot(x), tenon.tensordot(x, x));
  same(...x.divmod(x), ...tenon.divmod(x, n));
}

export async function others<D extends FloatDType>(
  x: Tensor<D>,
  [ids, mask, list]: [Tensor<"int32">, Tensor<"bool">, Tensor<D>[]],
  [n, either]: [number, Tensor<D> | number],
): Promise<void> {
  const same = checkerFor(x), { dtype } = x;
  same(x.reshape([-1]), tenon.reshape(x, [-1]));
  same(x.broadcastTo([2]), tenon.broadcastTo(x, [2]));
  same(x.permuteDims([0]), tenon.permuteDims(x, [0]));
  same(x.moveaxis(0, 1), tenon.moveaxis(x, 0, 1));
  same(x.slice("1:"), tenon.slice(x, "1:"));
  same(x.roll(1), tenon.roll(x, 1));
  same(x.pad(1), tenon.pad(x, 1));
  same(x.tile(2), tenon.tile(x, 2));
  same(x.repeat(2), tenon.repeat(x, 2));
  same(x.take(ids), tenon.take(x, ids));
  same(x.takeAlongAxis(ids), tenon.takeAlongAxis(x, ids));
  same(x.quantile(0.5), tenon.quantile(x, 0.5));
  same(x.fullLike(n), tenon.fullLike(x, n));
  same(x.astype(x.dtype), tenon.astype(x, x.dtype));
  same(x.clip(0, n), tenon.clip(x, 0, n));
  same(x.clip(x, x), tenon.clip(x, x, x));
  same(x.clip(null, x), tenon.clip(x, null, x));
  same(x.clip(ids), tenon.clip(x, ids));
  same(x.clip({ min: 0, max: x }), tenon.clip(x, { min: 0, max: x }));
  same(x.clip({ max: n }), tenon.clip(x, { max: n }));
  same(x.scatter(ids, x, { combine: "max" }), tenon.scatter(x, ids, n));
  same(x.putAlongAxis(ids, n), tenon.putAlongAxis(x, ids, x));
  same(x.slice(ids, ids), x.with([ids, ":"], n));
  same(x.cummax(), tenon.cummin(x, 0));
  same(x.scatterAdd(ids, x), tenon.scatterAdd(x, ids, x));
  same(x.scatterAdd(ids, n), tenon.scatterAdd(x, ids, n));
  same(x.sum({ dtype: x.dtype }), tenon.sum(x, { dtype: x.dtype }));
  same(x.cumsum({ axis: 0, dtype: x.dtype }), tenon.cumsum(x, { axis: 0, dtype: x.dtype }));
  same(x.diff({ prepend: x }), tenon.diff(x, { prepend: x }));
  same(x.with(0, n), tenon.with(x, 0, x));
  same(
    x.mul(mask),
    mask.mul(x),
    x.div(ids),
    ids.sub(x),
    x.add(1n),
    x.mul(true),
    x.mul(either),
    x.matmul(ids),
  );
  same(mask.where(x, x), mask.where(x, 0), tenon.where(mask, -Infinity, x), tenon.where(mask, x, either));
  same(tenon.concat([x, x]), tenon.stack([x, x.exp(), x]), tenon.concat(list), tenon.stack([x, ...list]));
  same(tenon.concat([x, ids]), tenon.stack([...list, x]));
  same(ids.bincount({ length: 2, weights: x }), tenon.bincount(ids, { length: 2, weights: x }));
  same(
    x.topk(1).values,
    x.split(2)[0],
    tenon.unstack(x)[0],
    ...tenon.meshgrid(x, x),
    ...tenon.broadcastArrays(x),
  );
  same(await x.unique(), (await x.uniqueAll()).values, await x.maskedSelect(mask), await x.to("cpu"));
  same(tenon.asarray(x), tenon.asarray([1], { dtype }), tenon.tensor([1], { dtype }));
  same(
    tenon.zeros(1, { dtype }),
    tenon.ones(1, { dtype }),
    tenon.empty(1, { dtype }),
    tenon.full(1, n, { dtype }),
  );
  same(tenon.eye(1, { dtype }), tenon.arange(n, { dtype }), tenon.linspace(0, 1, n, { dtype }));
  same(
    x.zerosLike().mean(),
    x.onesLike().mul(x),
    x.matmul(tenon.eye(2, { dtype })).sum(),
    x.fullLike(1).exp(),
  );
  same(tenon.zeros(1, { dtype }).add(n).variance(), x.sum({ dtype }).mean(), tenon.asarray(x).cumsum());
  same(tenon.random.permutation(x, { seed: 1 }));
}

export function layerNorm<D extends FloatDType>(
  x: Tensor<D>,
  w: Tensor<D>,
  b: Tensor<D>,
  eps = 1e-5,
): Tensor<D> {
  const along = { axis: -1, keepdims: true };
  return x.sub(x.mean(along)).div(x.variance(along).add(eps).sqrt()).mul(w).add(b);
}

export function inFunctions<D extends "float32" | "float64">(
  x: Tensor<D>,
  w: Tensor<D>,
  eps: number,
): Tensor<D> {
  const { add, div, matmul, mean, mul, relu, sqrt, sub, variance } = tenon;
  return relu(matmul(mul(div(sub(x, mean(x, -1)), sqrt(add(variance(x, -1), eps))), w), w));
}

export function longChain<D extends FloatDType>(x: Tensor<D>, w: Tensor<D>, n: number): Tensor<D> {
  const a = x.matmul(w).relu().sub(x.mean()).div(x.std().add(n)).softmax().matmul(w).gelu().clip(0, 6)
    .cumsum();
  const b = a.matmul(a).mul(a.sum()).add(a.onesLike()).logSoftmax().norm().maximum(a.variance()).tanh().pow(
    2,
  );
  const c = tenon.concat([a, b]).matmul(b).where(a, b).sub(b.median()).dot(a).prod().mul(n).sqrt().add(b);
  return layerNorm(c.matmul(b).relu(), a.mean(), b.sum()).add(c).mean().mul(a).mean().div(b).sum().sub(c);
}

export function noise<D extends FloatDType>(x: Tensor<D>): Tensor<D> {
  const options = { seed: 1, dtype: x.dtype };
  let drawn = tenon.random.normal(x.shape, options);
  drawn = drawn.sub(drawn.mean()).matmul(x).add(tenon.random.uniform(x.shape, options).sum()).mul(x);
  return x.sub(drawn.std()).relu().add(tenon.concat([drawn, x]));
}

export function twoFloats<D extends FloatDType, E extends FloatDType>(
  x: Tensor<D>,
  y: Tensor<E>,
): Tensor<D>[] {
  const some: Tensor<FloatDType>[] = [x.add(y), x.matmul(y).relu(), tenon.concat([x, y]), x.clip(y).mean()];
  // @ts-expect-error: the result may be of E
  const sum: Tensor<D> = x.add(y);
  // @ts-expect-error: so may this
  const product: Tensor<D> = x.matmul(y);
  // @ts-expect-error: and this
  const joined: Tensor<D> = tenon.concat([x, y]);
  // @ts-expect-error: and this
  const clipped: Tensor<D> = x.clip(0, y);
  // @ts-expect-error: float16 would become float32
  const widened: Tensor<D> = x.mul(tenon.tensor(1));
  return [sum, product, joined, clipped, widened, some[0].astype(x.dtype)];
}

export function fusion<D extends FloatDType>(
  x: Tensor<D>,
  half: Tensor<"float16">,
  ids: Tensor<"int32">,
): void {
  const same = checkerFor(x), fused = tenon.fuse(layerNorm, { half: "wide" });
  const inline = tenon.fuse(<E extends FloatDType>(t: Tensor<E>) => ({ out: t.matmul(t).relu() }));
  same(fused(x, x, x), tenon.fuse(fused)(x, x, x, 1e-6), inline(x).out, tenon.fuse(tenon.gelu)(x));
  same(tenon.fuse((t: Tensor<D>) => t.mean())(x));
  typeOf(fused(half, half, half)).is<Tensor<"float16">>();
  typeOf(fused.explain(half, half, half)).is<Plan>();
  typeOf(inline.explain(x)).is<Plan>();
  // @ts-expect-error: not a float
  fused(ids, ids, ids);
  // @ts-expect-error: an argument is missing
  fused.explain(half);
}
