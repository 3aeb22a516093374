// Never run: types_test.ts asks the type checker to accept it.
import {
  add,
  arange,
  asarray,
  bincount,
  bitwiseAnd,
  clip,
  concat,
  type CumulativeOptions,
  type DataArrays,
  divmod,
  type DType,
  type FloatDType,
  fromBytes,
  fuse,
  type IntegerDType,
  isin,
  type Item,
  linspace,
  matmul,
  type Nested,
  type Plan,
  prod,
  random,
  scatterAdd,
  scope,
  stack,
  sub,
  take,
  type Tensor,
  tensor,
  type TensorLike,
} from "../../../mod.ts";
import type { View } from "../../../dispatch.ts";
import type { Promoted } from "../../../ops/types/result_types.ts";
import type { PROMOTIONS, SHORT_NAMES } from "./promotion_table.ts";
import { type Same, typeOf } from "./type_of.ts";

type Named<Row> = {
  [I in keyof Row]: Row[I] extends keyof typeof SHORT_NAMES ? typeof SHORT_NAMES[Row[I]] : never;
};
type Columns = Named<typeof PROMOTIONS["bool"]>;
type PromotedRow<A extends DType, Row> = { [I in keyof Row]: Promoted<A, Row[I] & DType> };
type WrongRows = {
  [A in DType]: Same<PromotedRow<A, Columns>, Named<typeof PROMOTIONS[A]>> extends true ? never : A;
}[DType];

export function promotion(wrongRows: WrongRows[]): void {
  typeOf(wrongRows).is<never[]>();
}

export function creation(dtype: DType): void {
  typeOf(tensor([[1, 2]])).is<Tensor<"float32">>();
  typeOf(tensor([1n])).is<Tensor<"int64">>();
  typeOf(tensor(true)).is<Tensor<"bool">>();
  typeOf(tensor([])).is<Tensor<"float32">>();
  typeOf(tensor([true, 2])).is<Tensor<"float32">>();
  typeOf(tensor([[true], [false]])).is<Tensor<"bool">>();
  typeOf(tensor([1n, true])).is<Tensor<"int64">>();
  typeOf(tensor(new Uint16Array(4), { shape: [2, 2] })).is<Tensor<"uint16">>();
  typeOf(tensor([1], { dtype: "int8" })).is<Tensor<"int8">>();
  typeOf(tensor([1], { dtype })).is<Tensor>();
  typeOf(fromBytes(new Uint8Array(2), { dtype: "bfloat16" })).is<Tensor<"bfloat16">>();
}

export function ops(
  i8: Tensor<"int8">,
  u8: Tensor<"uint8">,
  i64: Tensor<"int64">,
  mask: Tensor<"bool">,
  n: number,
): void {
  typeOf(i8.add(u8)).is<Tensor<"int16">>();
  typeOf(i8.mod(3)).is<Tensor<"int8">>();
  typeOf(add(-3, i8)).is<Tensor<"int8">>();
  typeOf(i8.mul(0.5)).is<Tensor<"float32">>();
  typeOf(i8.mul(n)).is<Tensor<"int8" | "float32">>();
  typeOf(i64.div(2n)).is<Tensor<"float64">>();
  typeOf(mask.add(1)).is<Tensor<"int32">>();
  typeOf(mask.add(1n)).is<Tensor<"int64">>();
  typeOf(i8.lt(u8)).is<Tensor<"bool">>();
  typeOf(divmod(i64, 7)).is<[Tensor<"int64">, Tensor<"int64">]>();
  typeOf(i8.reshape([-1]).slice("::2").transpose().astype("float16")).is<Tensor<"float16">>();
  typeOf(scope(() => ({ i8 }))).is<{ i8: Tensor<"int8"> }>();
}

export function math(
  i8: Tensor<"int8">,
  i64: Tensor<"int64">,
  half: Tensor<"float16">,
  mask: Tensor<"bool">,
): void {
  typeOf(i8.exp()).is<Tensor<"float32">>();
  typeOf(i64.reciprocal()).is<Tensor<"float64">>();
  typeOf(half.gelu()).is<Tensor<"float16">>();
  typeOf(i8.power(2).negative().relu().round()).is<Tensor<"int8">>();
  typeOf(mask.bitwiseXor(true)).is<Tensor<"bool">>();
  typeOf(i8.leftShift(i64)).is<Tensor<"int64">>();
  typeOf(half.logicalAnd(i64)).is<Tensor<"bool">>();
  typeOf(half.isNaN()).is<Tensor<"bool">>();
  typeOf(half.where(i8, 0)).is<Tensor<"int8">>();
  typeOf(mask.where(1, 0)).is<Tensor<"float32">>();
  typeOf(i8.clip(0, 5)).is<Tensor<"int8">>();
  typeOf(i8.clip(null, 0.5)).is<Tensor<"float32">>();
  typeOf(i8.clip(i64)).is<Tensor<"int64">>();
  typeOf(i8.clip(0.5, half)).is<Tensor<"float16">>();
}

export async function reads(
  i64: Tensor<"int64">,
  mask: Tensor<"bool">,
  half: Tensor<"bfloat16">,
): Promise<void> {
  typeOf(await i64.data()).is<BigInt64Array<ArrayBuffer>>();
  typeOf(await mask.data()).is<Uint8Array<ArrayBuffer>>();
  typeOf(await half.data()).is<Float32Array<ArrayBuffer>>();
  typeOf(await i64.item()).is<bigint>();
  typeOf(await mask.item()).is<boolean>();
  typeOf(await half.to("cpu")).is<Tensor<"bfloat16">>();
}

export async function nestedReads<D extends FloatDType>(
  [i64, mask, t]: [Tensor<"int64">, Tensor<"bool">, Tensor<D>],
  [n, oneOrTwo]: [number, 1 | 2],
): Promise<number> {
  typeOf(await i64.toArray(0)).is<bigint>();
  typeOf(await mask.toArray(1)).is<boolean[]>();
  typeOf(await i64.toArray(3)).is<bigint[][][]>();
  typeOf(await i64.toArray(oneOrTwo)).is<bigint[] | bigint[][]>();
  typeOf(await i64.toArray(n)).is<Nested<bigint>>();
  typeOf(await i64.toArray()).is<Nested<bigint>>();
  // @ts-expect-error: not a number of axes
  await i64.toArray("int8");
  return (await t.toArray(2))[0][1];
}

export function standardOptions(u8: Tensor<"uint8">, dtype: DType, options: CumulativeOptions): void {
  typeOf(u8.sum({ dtype: "float64" })).is<Tensor<"float64">>();
  typeOf(prod(u8, { axis: [0], dtype: "uint8" })).is<Tensor<"uint8">>();
  typeOf(u8.cumprod({ dtype })).is<Tensor>();
  typeOf(u8.cumsum(options)).is<Tensor<"int64">>();
  typeOf(u8.cumsum({ axis: 0 })).is<Tensor<"int64">>();
  typeOf(u8.sum({ dtype: undefined })).is<Tensor<"int64">>();
  typeOf(u8.sort({ stable: true }).reshape([-1], { copy: false })).is<Tensor<"uint8">>();
  typeOf(u8.astype("int8", { copy: true, device: "cpu" })).is<Tensor<"int8">>();
  typeOf(asarray(u8, { copy: true })).is<Tensor<"uint8">>();
  typeOf(isin(1, u8)).is<Tensor<"bool">>();
  typeOf(u8.clip({ min: 1, max: 5 })).is<Tensor<"uint8">>();
  typeOf(clip(u8, { max: 0.5 })).is<Tensor<"float32">>();
  typeOf(arange(0, 5, { step: 2 })).is<Tensor<"int32">>();
  typeOf(arange(0, { stop: 1, step: 0.5 })).is<Tensor<"float32">>();
  typeOf(arange(5n, { step: 2n })).is<Tensor<"int64">>();
  typeOf(arange(5, { step: 2, dtype: "int8" })).is<Tensor<"int8">>();
  typeOf(linspace(0n, 5n, 2, { dtype: "int64" })).is<Tensor<"int64">>();
  // @ts-expect-error: not a dtype
  u8.sum({ dtype: 1 });
  // @ts-expect-error: an unknown option
  u8.sum({ type: "int8" });
  // @ts-expect-error: without a dtype it is int64
  const _: Tensor<"float64"> = u8.sum();
  // @ts-expect-error: no dtype holds both
  u8.astype("uint64").clip({ min: u8.astype("int8") });
}

export function mistakes(t: Tensor<"int8">): void {
  // @ts-expect-error: the check above can fail
  typeOf(t).is<Tensor<"int16">>();
  // @ts-expect-error: not a dtype
  t.astype("int");
  // @ts-expect-error: an unknown option
  tensor([1], { type: "int8" });
  // @ts-expect-error: strings are not values
  tensor(["1"]);
  // @ts-expect-error: the dtype is required
  fromBytes(new Uint8Array(1), {});
  // @ts-expect-error: an array is not an operand
  t.add([1]);
  // @ts-expect-error: the shape is read-only
  t.shape[0] = 1;
}

export function fusion(x: Tensor<"int8">): void {
  const fused = fuse((t: Tensor<"int8">, k: number) => ({ below: t.lt(k), total: t.sum() }), {
    half: "wide",
  });
  typeOf(fused(x, 2)).is<{ below: Tensor<"bool">; total: Tensor<"int64"> }>();
  typeOf(fused.explain(x, 2)).is<Plan>();
  // @ts-expect-error: an argument is missing
  fused(x);
  // @ts-expect-error: there is no such choice
  fuse(fused, { math: "quick" });
  typeOf(fuse((t) => t.floorDivide(3n).astype("int32"))(x)).is<Tensor<"int32">>();
}

export function wrongDTypes(
  mask: Tensor<"bool">,
  i8: Tensor<"int8">,
  u64: Tensor<"uint64">,
  f32: Tensor<"float32">,
): void {
  // @ts-expect-error: two bools have no difference
  sub(mask, mask);
  // @ts-expect-error: two bools have no difference
  mask.subtract(true);
  // @ts-expect-error: two bools have no difference
  mask.neg();
  // @ts-expect-error: two bools have no difference
  mask.positive();
  // @ts-expect-error: two bools have no difference
  divmod(mask, mask);
  // @ts-expect-error: floats have no bits
  bitwiseAnd(f32, f32);
  // @ts-expect-error: floats have no bits
  i8.bitwiseOr(0.5);
  // @ts-expect-error: floats have no bits
  f32.bitwiseNot();
  // @ts-expect-error: floats have no bits
  f32.leftShift(1);
  // @ts-expect-error: floats have no bits
  i8.rightShift(f32);
  // @ts-expect-error: no dtype holds both
  add(u64, i8);
  // @ts-expect-error: no dtype holds both
  i8.div(u64);
  // @ts-expect-error: no dtype holds both
  mask.where(i8, u64);
  // @ts-expect-error: no dtype holds both
  matmul(u64, i8);
  // @ts-expect-error: no dtype holds both
  i8.dot(u64);
  // @ts-expect-error: no dtype holds both
  concat([u64, i8]);
  // @ts-expect-error: no dtype holds both
  stack([i8, mask, u64], 1);
  // @ts-expect-error: no dtype holds both
  clip(u64, i8);
  // @ts-expect-error: no dtype holds both
  clip(0, u64, i8);
  // @ts-expect-error: no dtype holds both
  i8.clip(null, u64);
  // @ts-expect-error: indices are integers
  take(i8, f32);
  // @ts-expect-error: indices are integers
  i8.take(mask);
  // @ts-expect-error: indices are integers
  i8.takeAlongAxis(f32);
  // @ts-expect-error: indices are integers
  bincount(f32, { length: 2 });
  // @ts-expect-error: indices are integers
  f32.bincount({ length: 2, weights: f32 });
  // @ts-expect-error: indices are integers
  scatterAdd(i8, f32, 1);
  // @ts-expect-error: indices are integers
  i8.scatterAdd(f32, 1);
  typeOf(mask.sub(1)).is<Tensor<"int32">>();
  typeOf(u64.lt(i8).logicalAnd(f32)).is<Tensor<"bool">>();
  typeOf(u64.add(f32).take(i8).take([0, 1])).is<Tensor<"float32">>();
}

export function unknownDTypes(
  t: Tensor,
  either: Tensor<"bool" | "float32">,
  u64: Tensor<"uint64">,
  like: TensorLike,
  n: number,
): Tensor[] {
  return [
    sub(t, t),
    t.neg(),
    t.positive(),
    t.bitwiseAnd(t),
    t.leftShift(n),
    u64.add(t),
    sub(like, like),
    t.where(like, like),
    t.matmul(u64),
    t.take(t),
    t.bincount({ length: 2 }),
    t.scatterAdd(t, like),
    either.sub(either),
    either.bitwiseNot(),
    u64.leftShift(n),
    ...t.divmod(t),
  ];
}

export function anyDType<D extends DType, E extends DType, T extends Tensor>(
  t: Tensor<D>,
  other: Tensor<E>,
  some: T,
): Tensor<D>[] {
  t.add(other).sub(1).bitwiseAnd(some).matmul(other).take(other).lt(0);
  return [t.mul(t), add(t, t).abs().maximum(t), t.sub(t), t.neg(), t.flip().max()];
}

export function anyFloat<D extends FloatDType>(t: Tensor<D>, n: number): Tensor<D> {
  // @ts-expect-error: no float has bits
  t.bitwiseNot();
  return sub(1, t.mul(n).exp().div(t).sub(0.5).sqrt()).cumsum().softmax().mean();
}

export function lists<D extends DType, T extends Tensor, List extends readonly Tensor[]>(
  [i8, u64, half]: [Tensor<"int8">, Tensor<"uint64">, Tensor<"float16">],
  [t, generic, some, either]: [Tensor, Tensor<D>, T, Tensor<"int8" | "uint64">],
  [ids, generics, list]: [readonly Tensor<"uint64">[], Tensor<D>[], List],
): Tensor[] {
  typeOf(concat([half, u64, i8])).is<Tensor<"float16">>();
  typeOf(stack([u64, i8, half])).is<Tensor<"float16">>();
  typeOf(clip(u64, i8, half)).is<Tensor<"float16">>();
  typeOf(u64.clip(half, i8)).is<Tensor<"float16">>();
  typeOf(concat(ids)).is<Tensor<"uint64">>();
  typeOf(concat([half, ...ids])).is<Tensor<"float16">>();
  typeOf(concat([tensor([1]), tensor([1n])])).is<Tensor<"float32">>();
  return [
    concat([t, u64]),
    concat([either, either]),
    concat([generic, generic, u64]),
    concat([some, i8]),
    concat(generics),
    concat([...generics, generic]),
    concat<List>(list),
    stack(list),
    stack(t.size ? [half, half] : [i8]),
    stack([u64, i8, generic.exp()]),
    stack([...list, some]),
    stack(ids.map((id) => id.add(1))),
    [ids].map((each) => stack(each))[0],
  ];
}

export function bounds<D extends DType, B extends TensorLike | null>(
  [i8, u64, t]: [Tensor<"int8">, Tensor<"uint64">, Tensor<D>],
  [like, bound, maybe]: [TensorLike, B, Tensor<"float32"> | null],
): Tensor[] {
  typeOf(i8.clip(t.size ? u64 : 0)).is<Tensor<"int8">>();
  typeOf(i8.clip(maybe)).is<Tensor<"int8" | "float32">>();
  return [clip(like, like, like), clip(t, bound, bound), clip(u64, i8, like), clip(u64, i8, t.exp())];
}

export function genericResults<D extends DType>(t: Tensor<D>): Tensor[] {
  return [
    t.exp().add(1),
    t.sub(t.mean()).div(t.std()),
    matmul(t.exp(), t.sqrt().neg()),
    t.where(t.mean(), t.sum()),
  ];
}

export function someDTypes(bytes: Tensor<"int8" | "uint8">, t: Tensor): void {
  typeOf(bytes.add(bytes)).is<Tensor<"int8" | "uint8" | "int16">>();
  typeOf(bytes.sum()).is<Tensor<"int64">>();
  typeOf(t.mean()).is<Tensor<FloatDType>>();
  typeOf(t.sum()).is<Tensor<FloatDType | "int64" | "uint64">>();
}

export function anyInteger<D extends IntegerDType>(t: Tensor<D>): Tensor<D> {
  return t.leftShift(t).bitwiseXor(t).take(t);
}

export function namedResults<D extends DType>(
  t: Tensor<D>,
): Promise<[DataArrays[D], Item<D>, Nested<Item<D>>]> {
  return Promise.all([t.data(), t.item(), t.toArray()]);
}

export function dtypeIsNeverGuessed(): Tensor<"float64">[] {
  // @ts-expect-error: without a dtype it is float32
  const uniform: Tensor<"float64"> = random.uniform([2], { seed: 1 });
  // @ts-expect-error: so is this
  const normal: Tensor<"float64"> = random.normal([2], { seed: 1 });
  return [uniform, normal, random.normal([2], { seed: 1, dtype: "float64" })];
}

export function differences<D extends DType>(t: Tensor<D>, ids: Tensor<"int64">): Tensor<D> {
  typeOf(ids.diff({ prepend: 0, append: ids })).is<Tensor<"int64">>();
  typeOf(ids.diff({ prepend: tensor(0.5) })).is<Tensor>();
  return t.diff({ append: t });
}

export function kernelView(view: View<ArrayBuffer>): void {
  typeOf(view.storage.memory).is<ArrayBuffer>();
  typeOf<keyof typeof view.storage>("memory").is<"backend" | "byteLength" | "memory">();
}
