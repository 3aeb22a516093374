// Never run: ways to use the types that version 0.1.0 accepts, and that a change of signature could break.
import {
  add,
  astype,
  clip,
  concat,
  cumsum,
  div,
  type DType,
  type exp,
  flatten,
  type FloatDType,
  fuse,
  type Fused,
  gelu,
  isin,
  matmul,
  max,
  mean,
  neg,
  type Nested,
  ones,
  prod,
  random,
  type ReduceOptions,
  reshape,
  scatter,
  scatterAdd,
  stack,
  sum,
  type Tensor,
  where,
  zeros,
  zerosLike,
} from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

export function typeArguments(t: Tensor<"int8">, u: Tensor<"uint8">): void {
  typeOf(sum<"int8">(t)).is<Tensor<"int64">>();
  typeOf(neg<"int8", "int8">(t)).is<Tensor<"int8">>();
  typeOf(zerosLike<"int8">(t, { dtype: "int8" })).is<Tensor<"int8">>();
  typeOf(t.mean<"int8">()).is<Tensor<"float32">>();
  typeOf(t.toArray<"int8">()).is<Promise<Nested<number>>>();
  typeOf(matmul<"int8", "uint8">(t, u)).is<Tensor<"int16">>();
  typeOf(u.add<Tensor<"uint8">, 0.5>(0.5)).is<Tensor<"float32">>();
  typeOf(concat<[Tensor<"int8">, Tensor<"uint8">]>([t, u])).is<Tensor<"int16">>();
  typeOf(clip<Tensor<"int8">, 0.5>(t, 0.5)).is<Tensor<"float32">>();
  typeOf(astype<"bool">(t, "bool")).is<Tensor<"bool">>();
  typeOf(zeros<"bool">(1)).is<Tensor<"bool">>();
  typeOf(fuse<[Tensor], Tensor>((x) => x.neg())).is<Fused<[Tensor], Tensor>>();
}

export function derivedTypes(
  total: ReturnType<typeof sum>,
  running: ReturnType<Tensor["cumsum"]>,
  ofBytes: ReturnType<typeof sum<"uint8">>,
  product: ReturnType<typeof matmul>,
  joined: ReturnType<typeof concat>,
  clipped: ReturnType<typeof clip>,
  made: ReturnType<typeof zeros>,
  nested: Awaited<ReturnType<Tensor["toArray"]>>,
  fused: ReturnType<typeof fuse>,
  options: Parameters<typeof sum>[1],
): void {
  typeOf(total).is<Tensor<FloatDType | "int64" | "uint64">>();
  typeOf(running).is<Tensor<FloatDType | "int64" | "uint64">>();
  typeOf(ofBytes).is<Tensor<"int64">>();
  typeOf(product).is<Tensor>();
  typeOf(joined).is<Tensor>();
  typeOf(clipped).is<Tensor>();
  typeOf(made).is<Tensor>();
  typeOf(nested).is<Nested<number | bigint | boolean>>();
  typeOf(fused).is<Fused<unknown[], unknown>>();
  typeOf(sum(made, options)).is<Tensor<FloatDType | "int64" | "uint64">>();
}

export function opsAsValues(t: Tensor<"float32">, flag: boolean, options: ReduceOptions): void {
  typeOf([t].map(gelu)).is<Tensor<"float32">[]>();
  typeOf(Promise.resolve(t).then(sum)).is<Promise<Tensor<"float32">>>();
  typeOf((flag ? sum : max)(t, options)).is<Tensor<"float32">>();
  for (const op of [sum, prod, mean, max, cumsum]) typeOf(op(t, 0)).is<Tensor<"float32">>();
  for (const name of ["mean", "sum", "cumsum", "std", "diff"] as const) t[name]({ axis: 0 });
  for (const name of ["tile", "repeat"] as const) t[name](2);
  for (const name of ["reshape", "broadcastTo"] as const) t[name]([2]);
  for (const name of ["data", "toArray", "item", "bytes"] as const) t[name]();
  (flag ? random.normal : random.uniform)([2], { seed: 1 }).add((flag ? zeros : ones)(2));
  const logged: typeof sum = (x, given) => sum(x, given);
  const table: Record<string, (x: Tensor, shape: number[]) => Tensor> = { reshape, isin };
  typeOf(logged(table.reshape(t, [1]).astype("bool"))).is<Tensor<"int64">>();
}

export function madeInAnyDType<D extends DType>(t: Tensor<D>): Tensor<D>[] {
  let total = zeros(t.shape, { dtype: t.dtype }), like = t.zerosLike();
  total = total.add(t);
  like = t;
  return [total, like, t.add(like.onesLike()), t.zerosLike().flip().neg(), t.zerosLike().maximum(t).max()];
}

export function wrapped<Args extends unknown[], R>(fn: (...args: Args) => R): Fused<Args, R> {
  return fuse(fn);
}

export function anyFunction<F extends (t: Tensor) => Tensor>(fn: F, t: Tensor): Fused<[Tensor], Tensor> {
  const fused = fuse(fn);
  fused.explain(fused(t));
  return fused;
}

export function inferred(t: Tensor<"int8">): Fused<[Tensor], Tensor> {
  typeOf(fuse((a, b) => a.lt(b))(t, t)).is<Tensor<"bool">>();
  typeOf(fuse((...all) => all.length)(t, t)).is<number>();
  typeOf(fuse((a: Tensor, k?: number) => a.lt(k ?? 2))(t)).is<Tensor<"bool">>();
  fuse(sum)(t).add(wrapped(sum)(t)).add(fuse(gelu)(t));
  const scaled: (x: Tensor, k: number) => Tensor = fuse((x, k) => x.mul(k));
  return fuse((x) => scaled(x, 2));
}

export function mixed<D extends FloatDType, E extends DType, T extends Tensor<"float32">>(
  [x, any, some]: [Tensor<D>, Tensor<E>, T],
  [wide, single]: [Tensor<"float64">, Tensor<"float32">],
): [Tensor<"float64">[], Tensor<FloatDType>[], Tensor<"float32">[]] {
  return [
    [wide.mul(x), x.matmul(wide), concat([x, wide]), stack([wide, x]), x.where(x, wide)],
    [any.mean(), any.exp(), x.add(single), x.matmul(single), x.clip(single), concat([x, single])],
    [some.add(1), some.mul(some), some.mean(), some.matmul(some), some.clip(0, 1), concat([some, some])],
  ];
}

export function forwarded(...args: Parameters<typeof sum>): ReturnType<typeof sum> {
  return sum(...args);
}

export function madeWith(options: Parameters<typeof zeros>[1]): Tensor {
  return zeros([2], options);
}

export const forwarders = [
  (...args: Parameters<typeof add>): Tensor => add(...args),
  (...args: Parameters<typeof div>): ReturnType<typeof div> => div(...args),
  (...args: Parameters<typeof matmul>): Tensor => matmul(...args),
  (...args: Parameters<typeof where>): Tensor => where(...args),
  (...args: Parameters<typeof scatter>): Tensor => scatter(...args),
  (...args: Parameters<typeof scatterAdd>): Tensor => scatterAdd(...args),
  (...args: Parameters<typeof zerosLike>): Tensor => zerosLike(...args),
];

export function choiceOfOps(t: Tensor<"float32">, i: number): Tensor<"float32">[] {
  return [[add, matmul][i](t, t), [neg, zerosLike][i](t)];
}

export function unbounded<D extends DType>(t: Tensor<D>): Tensor<D>[] {
  return [clip(t), t.clip(), clip(t, null, null), clip(t, {}), clip(t, true)];
}

export function untypedDType(t: Tensor<"float32">, json: string): Tensor<"int8"> {
  return zerosLike(t, { dtype: JSON.parse(json) });
}

export const replacements: [typeof exp, typeof zerosLike, typeof matmul, typeof flatten] = [
  (t) => t.exp(),
  (t, options) => zeros(t.shape, options),
  (a, b) => matmul(a, b),
  (t) => neg(flatten(t)),
];
