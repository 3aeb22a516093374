// Never run: the result types of the ops on tables and signals.
import {
  convolve,
  cov,
  einsum,
  type FloatDType,
  histogram,
  interp,
  lexsort,
  type Tensor,
} from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

export function known(
  half: Tensor<"float16">,
  byte: Tensor<"uint8">,
  stamps: Tensor<"int64">,
  unsigned: Tensor<"uint64">,
): void {
  typeOf(byte.sum({ skipNaN: true })).is<Tensor<"int64">>();
  typeOf(half.slidingWindow(3).mean({ axis: -1, skipNaN: true })).is<Tensor<"float16">>();
  typeOf(byte.diag().swapaxes(0, 1).nanToNum()).is<Tensor<"uint8">>();
  typeOf(lexsort([half, stamps])).is<Tensor<"int32">>();
  typeOf(convolve(byte, stamps)).is<Tensor<"int64">>();
  typeOf(byte.correlate(half, { mode: "same" })).is<Tensor<"float16">>();
  typeOf(einsum("ii", byte)).is<Tensor<"uint8">>();
  typeOf(einsum("i,i,i", byte, half, stamps)).is<Tensor<"float16">>();
  typeOf(einsum("i,i", ...[half, half].slice())).is<Tensor<"float16">>();
  typeOf(interp(stamps, stamps, byte)).is<Tensor<"float64">>();
  typeOf(stamps.interp(stamps, half)).is<Tensor<"float16">>();
  typeOf(cov(byte, { rowvar: false })).is<Tensor<"float32">>();
  typeOf(byte.corrcoef(stamps)).is<Tensor<"float64">>();
  typeOf(histogram(stamps).edges).is<Tensor<"float64">>();
  typeOf(histogram(stamps.astype("int32")).edges).is<Tensor<"float64">>();
  typeOf(half.histogram({ bins: [0, 1] }).counts).is<Tensor<"int32">>();
  typeOf(stamps.histogram({ bins: stamps }).edges).is<Tensor<"int64">>();
  typeOf(histogram(half, { weights: byte }).counts).is<Tensor<"int64">>();
  // @ts-expect-error: no integer dtype holds both
  einsum("i,i", stamps, unsigned);
  // @ts-expect-error: it has no such option
  half.any({ skipNaN: true });
}

export function generic<D extends FloatDType>(t: Tensor<D>): Tensor<D>[] {
  return [einsum("i,i", t, t), t.convolve(t), t.interp(t, t), t.cov(), t.corrcoef(t), t.histogram().edges];
}

export function bare(t: Tensor): Tensor[] {
  return [einsum("i,i", t, t), t.interp(t, t), t.cov(t), t.histogram({ bins: t, weights: t }).counts];
}
