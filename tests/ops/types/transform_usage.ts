// Never run: the transforms keep the types of trees, interfaces and generic dtypes included.
import {
  checkpoint,
  compile,
  customVjp,
  dot,
  type FloatDType,
  fuse,
  grad,
  hessian,
  jacobian,
  jvp,
  keep,
  linalg,
  max,
  type Shape,
  sin,
  sum,
  type Tensor,
  tree,
  valueAndGrad,
  vjp,
  vmap,
} from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

type F32 = Tensor<"float32">;

interface Params {
  w: F32[];
  bias: Tensor<"float64">;
}

const loss = (params: Params, x: F32, scale: number) => params.w[0].mul(x).mul(scale).sum();

export function ofTrees(params: Params, x: F32): void {
  typeOf(grad(loss)(params, x, 2)).is<Params>();
  typeOf(grad(loss, { argnums: 1 })(params, x, 2)).is<F32>();
  typeOf(grad(loss, { argnums: [1, 0] })(params, x, 2)).is<[F32, Params]>();
  typeOf(valueAndGrad(loss)(params, x, 2)).is<[F32, Params]>();
  typeOf(fuse(valueAndGrad(loss))(params, x, 2)).is<[F32, Params]>();
  typeOf(grad((t: F32) => [t.sum(), { best: t.argmax() }], { hasAux: true })(x)).is<
    [F32, { best: Tensor<"int32"> }]
  >();
  typeOf(valueAndGrad((t: F32) => [t.sum(), t.argmax()], { hasAux: true })(x)).is<
    [[F32, Tensor<"int32">], F32]
  >();
  typeOf(grad((t) => t.sum())(x)).is<Tensor>();
  typeOf(grad(grad((t: F32) => t.sin()))(x)).is<F32>();

  const [y, pullback] = vjp(loss, params, x, 2);
  typeOf(pullback(y)).is<[Params, F32, number]>();
  typeOf(vjp((t) => t.exp(), x)[1](1)).is<[F32]>();
  typeOf(jvp(loss, [params, x, 2], [params, 1, 0])).is<[F32, F32]>();
  typeOf(jacobian((p: Params) => ({ first: p.w[0] }))(params)).is<{ first: Params }>();
  typeOf(hessian((t: F32) => t.prod())(x)).is<F32>();
  typeOf(vmap(loss, { inAxes: [null, 0, null] })(params, x, 2)).is<F32>();
  typeOf(vmap(grad(loss))(params, x, 2)).is<Params>();
  typeOf(checkpoint(loss)(params, x, 2)).is<F32>();
  typeOf(customVjp((t: F32, k: number) => t.mul(k), (g, _, _t, k) => [g.mul(k), null])(x, 2)).is<F32>();

  typeOf(tree.map((p, g) => p.sub(g.mul(0.1)), params, params)).is<Params>();
  typeOf(tree.map((t) => t.shape, params)).is<{ w: Shape[]; bias: Shape }>();
  typeOf(keep(params)).is<Params>();

  // @ts-expect-error: an argument is missing
  grad(loss)(params, x);
  // @ts-expect-error: a promise is no tensor
  grad((t: F32) => t.to("cpu"));
  // @ts-expect-error: the tangents follow the arguments
  jvp(loss, [params, x, 2], [x, x, 0]);
}

const norm = <D extends FloatDType>(p: { w: Tensor<D>[] }): Tensor<D> => p.w[0].square().sum();

export function ofGenerics<D extends FloatDType>(
  p: { w: Tensor<D>[] },
  narrow: { w: F32[] },
): { w: Tensor<D>[] }[] {
  typeOf(grad(norm)(narrow)).is<{ w: F32[] }>();
  typeOf(vmap(norm)(narrow)).is<F32>();
  typeOf(valueAndGrad(norm)(narrow)).is<[F32, { w: F32[] }]>();
  return [grad(norm)(p), valueAndGrad(norm)(p)[1], tree.map((t) => t.mul(2), p)];
}

export const descend = <P>(params: P, cost: (params: P) => Tensor): P =>
  tree.map((p, g) => p.sub(g), params, grad(cost)(params));

/** The ops take complex numbers too, which must not show where they are passed as they are. */
export function ofOps(x: Tensor<"float32">, bare: Tensor): Tensor[] {
  typeOf(grad(sum)(x).dtype).is<"float32">();
  typeOf(grad(grad(sin))(x).dtype).is<"float32">();
  typeOf(valueAndGrad(dot)(x, x)[0].dtype).is<"float32">();
  typeOf(vmap(grad(linalg.det))(x).dtype).is<"float32">();
  return [compile(grad(sum))(bare), compile(grad(max))(bare), compile(grad(dot))(bare, bare)];
}
