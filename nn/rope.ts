import type { DType } from "../dispatch/dtype.ts";
import { typeError } from "../dispatch/errors.ts";
import { checkInteger, checkOptions } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { checkIntegerTensor } from "../ops/core/integer_tensor.ts";
import { commonBackend } from "../ops/core/operands.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";
import { iota } from "../ops/create/ranges.ts";
import { pow } from "../ops/elementwise/math.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { checkPositive, floatDTypeOf, given, layoutError } from "./arguments.ts";
import { computeIn, flushing } from "./precision.ts";

/** Options of `nn.rope`. */
export interface RopeOptions {
  /** The first position: a whole number or a 0-d integer tensor. The default is 0. */
  readonly offset?: number | Tensor;
  /** Pair `i` turns by the position times `base ** (-2 * i / width)`. The default is 10,000. */
  readonly base?: number;
  /** In place of `base`: the angle by which each pair turns from one position to the next. Its shape is `[width / 2]`. */
  readonly frequencies?: Tensor;
}

const LAYOUT = "[..., length, width]";

/**
 * Rotary position embedding of `[..., length, width]`: element `i` turns with element `i + width / 2`.
 *
 * ```ts
 * await nn.rope(tensor([[1, 0], [1, 0]])).mul(100).round().toArray(); // [[100, 0], [54, 84]]
 * ```
 */
export const rope: <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  options?: RopeOptions,
) => Tensor<D> = defineOp<
  typeof rope
>("nn.rope", (x, options) => {
  const { offset = 0, base, frequencies } = checkOptions(options, [
    "offset",
    "base",
    "frequencies",
  ]) as RopeOptions;
  floatDTypeOf({ x, ...given({ frequencies }) });
  const [length, width] = x.shape.slice(-2), half = width / 2;
  if (!Number.isInteger(half)) throw layoutError("it needs rows of an even width", ["x", x.shape, LAYOUT]);
  if (frequencies && base !== undefined) throw typeError("give base or frequencies, not both");
  if (frequencies && (frequencies.ndim !== 1 || frequencies.size !== half)) {
    throw layoutError("the frequencies do not fit the input", ["x", x.shape, LAYOUT], [
      "frequencies",
      frequencies.shape,
      "[width / 2]",
    ]);
  }
  const start = isTensor(offset) ? checkIntegerTensor("offset", offset) : checkInteger("offset", offset);
  const ratio = base === undefined ? 10_000 : checkPositive("base", base);
  const backend = commonBackend([x, start]);
  return computeIn(floatDTypeOf({ x }), (wide) => {
    const numbers = iota(backend, Math.max(length, half, 2));
    const count = (size: number): Tensor => wide(numbers.slice({ stop: size }));
    const rates = frequencies ? wide(frequencies) : pow(ratio, count(half).div(-half));
    const angles = count(length).add(start).reshape([length, 1, 1]).mul(rates);
    // With the halves on an axis of their own, each element's partner is a view, and nothing is joined.
    const halves = wide(x).reshape([...x.shape.slice(0, -1), 2, half]);
    const signs = count(2).mul(2).sub(1).reshape([2, 1]);
    const [cos, sin] = [angles.cos(), angles.sin()];
    const turned = flushing(() => halves.mul(cos).add(halves.flip(-2).mul(sin.mul(signs))));
    return turned.reshape(x.shape);
  });
});
