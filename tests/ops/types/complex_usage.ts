// Never run: the types of complex tensors, and that real programs stay real.
import {
  allClose,
  type AnyDType,
  bincount,
  canCast,
  checkpoint,
  compile,
  type Complex,
  complex,
  type ComplexDType,
  concat,
  cov,
  customVjp,
  type DType,
  einsum,
  encodeNpy,
  encodeNpz,
  finfo,
  full,
  fuse,
  grad,
  interp,
  isin,
  jvp,
  keep,
  linspace,
  load,
  nn,
  nonzero,
  random,
  resultType,
  save,
  scope,
  stack,
  type Tensor,
  tensor,
  tree,
  unique,
  vjp,
  vmap,
  where,
  zeros,
} from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

type Single = Tensor<"complex64">;
type Double = Tensor<"complex128">;

declare const z: Single, w: Double, x: Tensor<"float32">, wide: Tensor<"float64">, ids: Tensor<"int32">;
const c = { re: 1, im: 2 };

export async function inAndOut(any: Tensor): Promise<void> {
  typeOf(tensor(c)).is<Single>();
  typeOf(tensor([[c, 1]])).is<Single>();
  typeOf(tensor([1], { dtype: "complex128" })).is<Double>();
  typeOf(zeros(2, { dtype: "complex64" })).is<Single>();
  typeOf(full(2, c)).is<Single>();
  typeOf(linspace(0, c, 3)).is<Single>();
  typeOf(linspace(c, 1, 3, { dtype: "complex128" })).is<Double>();
  typeOf(linspace(0, 1, 3)).is<Tensor<"float32">>();
  typeOf(complex(x, 1)).is<Single>();
  typeOf(complex(x, wide)).is<Double>();
  typeOf(any.astype("complex64")).is<Single>();
  typeOf(await z.item()).is<Complex>();
  typeOf(await z.toArray(1)).is<Complex[]>();
  typeOf(await w.data()).is<Float64Array<ArrayBuffer>>();
  typeOf(await z.to("cpu")).is<Single>();
  typeOf(await load("z.npy", { like: z })).is<Single>();
  await Promise.all([encodeNpy(z), encodeNpz({ z, state: [w] }), save("z.npy", z), save("z.npz", { z })]);
  typeOf(resultType("int8", any, 1)).is<DType>();
  typeOf(resultType(z, "float64", c)).is<AnyDType>();
  canCast(z, finfo("complex128").dtype);
}

export async function ops(): Promise<void> {
  typeOf(z.mul(2).add(x).div(c).exp().conj()).is<Single>();
  typeOf(z.mul(wide)).is<Double>();
  typeOf(x.mul(c)).is<Single>();
  typeOf(where(z.eq(c), w, 0)).is<Double>();
  for (const real of [z.real(), z.imag(), z.abs(), z.angle(), z.norm(), z.std()]) typeOf(real).is<typeof x>();
  typeOf(z.slice(0).reshape([1]).transpose().take(ids).with([0], c).pad(1, { value: c })).is<Single>();
  typeOf(z.sum().mean().cumprod().nanToNum().round()).is<Single>();
  typeOf(concat([z, wide])).is<Double>();
  typeOf(stack([z, z])).is<Single>();
  typeOf(x.matmul(z).correlate(z)).is<Single>();
  typeOf(einsum("i,i", z, w)).is<Double>();
  typeOf(cov(z)).is<Single>();
  typeOf(interp(x, x, z)).is<Single>();
  typeOf(bincount(ids, { length: 2, weights: z })).is<Single>();
  typeOf(await unique(z)).is<Single>();
  typeOf(await z.maskedSelect(z.isNaN())).is<Single>();
  typeOf(random.permutation(z, { seed: 1 })).is<Single>();
  typeOf(isin(z, [c, 1]).logicalAnd(allClose(z, c))).is<Tensor<"bool">>();
  typeOf(z.diff({ prepend: c })).is<Single>();
  await nonzero(z);
}

export function transforms(): void {
  const turn = (t: Single) => t.mul(c);
  typeOf(scope(() => keep(turn(z)))).is<Single>();
  typeOf(fuse(turn)(z)).is<Single>();
  typeOf(compile(turn)(z)).is<Single>();
  typeOf(vmap(turn)(z)).is<Single>();
  typeOf(checkpoint(turn)(z)).is<Single>();
  typeOf(customVjp(turn, (g) => [g])(z)).is<Single>();
  typeOf(grad((t: typeof x) => t.mul(c).abs().sum())(x)).is<typeof x>();
  typeOf(vjp((t) => t.mul(c), x)[1](c)[0]).is<typeof x>();
  typeOf(jvp((t) => t.mul(c), [x], [x])[1]).is<Single>();
  typeOf(tree.map((t) => t.neg(), { z }).z).is<Single>();
  tree.dispose({ z });
}

export function generic<D extends ComplexDType>(t: Tensor<D>): Tensor<D> {
  return t.mul(t.conj()).add(1).sqrt().sum();
}

export function refused(): void {
  // @ts-expect-error: a bare Tensor is real
  const _: Tensor = z;
  // @ts-expect-error: no order
  z.lt(1);
  // @ts-expect-error: no order
  z.max();
  // @ts-expect-error: no order
  z.sort();
  // @ts-expect-error: no order
  z.median();
  // @ts-expect-error: no order
  z.cummax();
  // @ts-expect-error: no order
  z.topk(1);
  // @ts-expect-error: no floor
  x.floorDivide(c);
  // @ts-expect-error: the parts are real
  complex(z, 1);
  // @ts-expect-error: layers are real
  nn.layerNorm(z);
}
