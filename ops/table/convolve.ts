// Convolution of two vectors: one fused product and sum over the sliding windows of the longer.
import { withArithmetic } from "../../dispatch/context.ts";
import { isHalf } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { MAX_ELEMENTS } from "../../dispatch/layout.ts";
import { promote } from "../../dispatch/promotion.ts";
import { checkChoice, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { commonBackend, ZERO } from "../core/operands.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { iota } from "../create/ranges.ts";
import type { Product } from "../linalg/products.ts";
import { concat } from "../shape/joining.ts";

/** Options of `convolve` and `correlate`. */
export interface ConvolveOptions {
  /**
   * Which results to give: all where the two overlap ("full"), as many of the middle ones as the longer has elements
   * ("same"), or those where the shorter lies wholly within the longer ("valid").
   */
  readonly mode?: "full" | "same" | "valid";
}

type Mode = Required<ConvolveOptions>["mode"];

/** Up to so many taps are written out as one elementwise formula, which joins the work around it. */
const FEW_TAPS = 8;

/** The sum of products for each window of `signal`, of the elements that are `present`. */
function slide(signal: Tensor, taps: Tensor, present?: Tensor): Tensor {
  // Even a view has a limit on its elements.
  const size = taps.size, count = signal.size - size + 1, most = Math.floor(MAX_ELEMENTS / size);
  const dtype = isHalf(taps.dtype) ? "float32" : taps.dtype, pieces: Tensor[] = [];
  if (size <= FEW_TAPS && !present) {
    const [values, weights] = [signal.astype(dtype), taps.astype(dtype).unstack()];
    return withArithmetic(
      "flushing",
      () =>
        weights.map((weight, start): Tensor => values.slice({ start, stop: start + count }).mul(weight))
          .reduce((sum, term) => sum.add(term)),
    ).astype(taps.dtype);
  }
  for (let start = 0; start < count; start += most) {
    const windows = (t: Tensor): Tensor =>
      t.slice({ start, stop: start + most + size - 1 }).slidingWindow(size);
    const terms = withArithmetic("flushing", () => windows(signal.astype(dtype)).mul(taps.astype(dtype)));
    pieces.push((present ? windows(present).where(terms, ZERO) : terms).sum(-1).astype(taps.dtype));
  }
  return pieces.length === 1 ? pieces[0] : concat(pieces);
}

/** Slides `taps` from `before` places ahead of `signal`, which is no shorter, to `after` places beyond it. */
function slideOver(signal: Tensor, taps: Tensor, before: number, after: number): Tensor {
  const inner = slide(signal, taps), gap = taps.size - 1;
  if (before + after === 0) return inner;
  // Both ends are done at once: the signal's end, a gap, and its start. Zeros in the gap would not do, since a tap
  // may be infinite or NaN.
  const end = signal.slice({ start: -gap }), ends = concat([end, end, signal.slice({ stop: gap })]);
  const place = iota(viewOf(signal).storage.backend, 3 * gap),
    present = place.lt(gap).logicalOr(place.ge(2 * gap));
  const outer = slide(ends, taps, present);
  return concat([outer.slice({ start: 2 * gap - before }), inner, outer.slice({ stop: after })]);
}

function checkVector(t: Tensor): void {
  const { shape } = viewOf(t);
  if (shape.length !== 1 || shape[0] === 0) {
    throw rangeError(`each operand must be a vector with at least one element, not of shape ${show(shape)}`);
  }
}

function sliding(
  name: "convolve" | "correlate",
  modes: readonly Mode[],
): Product<[options?: ConvolveOptions]> {
  return defineOp(name, (a, b, options) => {
    [a, b].forEach(checkVector);
    commonBackend([a, b]);
    const mode = checkChoice("mode", checkOptions(options, ["mode"]).mode, modes);
    const dtype = promote(a.dtype, b.dtype), swaps = a.size < b.size, gap = Math.min(a.size, b.size) - 1;
    const before = { full: gap, same: Math.ceil(gap / 2), valid: 0 }[mode];
    const after = mode === "same" ? gap - before : before;
    return composite(() => {
      const [signal, taps] = (swaps ? [b, a] : [a, b]).map((t: Tensor) => t.astype(dtype));
      if (name === "convolve") return slideOver(signal, taps.flip(), before, after);
      return swaps
        ? slideOver(signal.flip(), taps.flip(), after, before)
        : slideOver(signal, taps, before, after);
    });
  });
}

/**
 * The convolution of two vectors, in the dtype that they promote to. Integers wrap. The default mode is "full".
 *
 * ```ts
 * await convolve(tensor([1, 2, 3]), tensor([1, 10])).toArray(); // [1, 12, 23, 30]
 * ```
 */
export const convolve: Product<[options?: ConvolveOptions]> = sliding("convolve", ["full", "same", "valid"]);

/**
 * The sums of `a[i + k] * b[i]` for each shift `k`: `convolve` with `b` reversed. The default mode is "valid".
 *
 * ```ts
 * await correlate(tensor([1, 2, 3]), tensor([1, 10])).toArray(); // [21, 32]
 * ```
 */
export const correlate: Product<[options?: ConvolveOptions]> = sliding("correlate", [
  "valid",
  "same",
  "full",
]);
