import { rangeError, show } from "../../dispatch/errors.ts";
import { promote } from "../../dispatch/promotion.ts";
import { apply } from "../core/apply.ts";
import { checkChoice, checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { commonBackend } from "../core/operands.ts";
import { plannedComposite } from "../core/planned.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { Product } from "../linalg/products.ts";
import { VECTOR_CONVOLUTION } from "./vector_convolution.ts";

/** Options of `convolve` and `correlate`. */
export interface ConvolveOptions {
  /**
   * Which results to give: all where the two overlap ("full"), as many of the middle ones as the longer has elements
   * ("same"), or those where the shorter lies wholly within the longer ("valid").
   */
  readonly mode?: "full" | "same" | "valid";
}

type Mode = Required<ConvolveOptions>["mode"];

function checkVector(t: Tensor): void {
  const { shape } = viewOf(t);
  if (shape.length !== 1 || shape[0] === 0) {
    throw rangeError(`each operand must be a vector with at least one element, not of shape ${show(shape)}`);
  }
}

const planned = plannedComposite();

function sliding(
  name: "convolve" | "correlate",
  modes: readonly Mode[],
): Product<[options?: ConvolveOptions]> {
  return defineOp(name, (a, b, options) => {
    [a, b].forEach(checkVector);
    commonBackend([a, b]);
    const mode = checkChoice("mode", checkOptions(options, ["mode"]).mode, modes);
    const dtype = promote(a.dtype, b.dtype), gap = Math.min(a.size, b.size) - 1;
    const trim = { full: [0, 0], same: [Math.floor(gap / 2), Math.ceil(gap / 2)], valid: [gap, gap] }[mode];
    // NumPy correlates with the longer operand first, and then reverses the result.
    if (name === "correlate" && a.size < b.size) trim.reverse();
    return planned([a, b], `${name} ${mode}`, (...operands) => {
      const [left, right] = operands.map((t) => t.astype(dtype));
      return apply(VECTOR_CONVOLUTION, [left, name === "correlate" ? right.flip().conj() : right], { trim });
    })[0];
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
