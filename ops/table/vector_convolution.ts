// Convolution of two vectors: one fused product and sum over the sliding windows of the longer. It is a primitive so
// that its gradients are convolutions too, and store no windows.
import { withArithmetic } from "../../dispatch/context.ts";
import { isComplex, isFloat } from "../../dispatch/dtype.ts";
import { MAX_ELEMENTS } from "../../dispatch/layout.ts";
import { multiply, type Parts } from "../complex/arithmetic.ts";
import { joinParts } from "../complex/complex.ts";
import { composite } from "../core/composite.ts";
import { ZERO } from "../core/operands.ts";
import type { CompositePrimitive } from "../core/primitive.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import { iota } from "../create/ranges.ts";
import { widenHalf } from "../reduce/widen.ts";
import { concat } from "../shape/joining.ts";
import { convolveBySpectra, lengthOf } from "./spectral_convolution.ts";

/** Up to so many taps are written out as one elementwise formula, which joins the work around it. */
const FEW_TAPS = 8;
/** Floats with more taps than this, and more results, go through their spectra. */
const MANY_TAPS = 512;

const part = (t: Tensor, start: number, count: number): Tensor =>
  t.slice("...", { start, stop: start + count });

/** The sum of products for each window of `signal`, of the elements that are `present`. */
function slide(signal: Tensor, taps: Tensor, present?: Tensor): Tensor {
  const size = lengthOf(taps), count = lengthOf(signal) - size + 1;
  const [values, weights] = [signal, taps].map(widenHalf);
  if (size <= FEW_TAPS && !present) {
    const terms = Array.from(
      { length: size },
      (_, i): Tensor => part(values, i, count).mul(part(weights, i, 1)),
    );
    return terms.reduce((sum, term) => sum.add(term)).astype(taps.dtype);
  }
  // Even a view has a limit on its elements.
  const most = Math.floor(MAX_ELEMENTS / taps.size), pieces: Tensor[] = [];
  for (let start = 0; start < count; start += most) {
    const windows = (t: Tensor): Tensor => part(t, start, most + size - 1).slidingWindow(size);
    const terms = windows(values).mul(weights.expandDims(-2));
    pieces.push((present ? windows(present).where(terms, ZERO) : terms).sum(-1).astype(taps.dtype));
  }
  return pieces.length === 1 ? pieces[0] : concat(pieces, -1);
}

/** Slides `taps` from `before` places ahead of `signal`, which is no shorter, to `after` places beyond it. */
function slideOver(signal: Tensor, taps: Tensor, before: number, after: number): Tensor {
  if (before + after === 0) return slide(signal, taps);
  // Both ends are done at once: the signal's end, a gap, and its start. Zeros in the gap would not do, since a tap
  // may be infinite or NaN.
  const gap = lengthOf(taps) - 1, end = part(signal, lengthOf(signal) - gap, gap);
  const ends = concat([end, end, part(signal, 0, gap)], -1),
    place = iota(viewOf(signal).storage.backend, 3 * gap);
  const outer = slide(ends, taps, place.lt(gap).logicalOr(place.ge(2 * gap)));
  return concat([part(outer, 2 * gap - before, before), slide(signal, taps), part(outer, 0, after)], -1);
}

/**
 * The full convolution along the last axis, less so many results at its start and its end: in each case fewer than
 * the shorter operand has elements. The two have one dtype, and the same axes in front.
 */
export const VECTOR_CONVOLUTION: CompositePrimitive<{ trim: readonly number[] }> = {
  kind: "composite",
  run: (operands, { trim }) =>
    composite(() => {
      const [signal, taps] = operands.toSorted((a, b) => lengthOf(b) - lengthOf(a));
      const { dtype, shape, storage: { backend } } = viewOf(signal), gap = lengthOf(taps) - 1;
      const start = trim[0], stop = lengthOf(signal) + gap - trim[1];
      if (signal.size === 0) return [filled(shape.with(-1, stop - start), ZERO, { dtype, backend })];
      if (isComplex(dtype)) {
        const [a, b] = operands.map((z): Parts => [z.real(), z.imag()]);
        return [joinParts(...multiply(a, b, (x, y) => VECTOR_CONVOLUTION.run([x, y], { trim })[0]))];
      }
      const isLong = isFloat(dtype) && Math.min(lengthOf(taps), stop - start) > MANY_TAPS;
      // A block's share of a result may be subnormal where the result is not, so spectra are not joined under flushing.
      if (isLong) return [convolveBySpectra(signal, taps, { start, stop })];
      return [
        withArithmetic("flushing", () => slideOver(signal, taps.flip(-1), gap - trim[0], gap - trim[1])),
      ];
    }),
};
