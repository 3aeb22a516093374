// The norms over the last axis.
import type { DType, FloatDType } from "../dispatch/dtype.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { floatDTypeOf, given, layoutError } from "./arguments.ts";
import { affine, checkEps, meanOver, type NormOptions, standardize } from "./normalize.ts";
import { computeIn, flushing } from "./precision.ts";

function checkRows(x: Tensor, parameters: Record<string, Tensor | undefined>): FloatDType {
  const dtype = floatDTypeOf({ x, ...given(parameters) });
  if (x.ndim === 0) throw layoutError("there is no axis to normalize", ["x", x.shape, "[..., width]"]);
  for (const [name, t] of Object.entries(parameters)) {
    if (!t || t.ndim === 1 && t.size === x.shape.at(-1)) continue;
    throw layoutError(`the ${name} does not fit the input`, ["x", x.shape, "[..., width]"], [
      name,
      t.shape,
      "[width]",
    ]);
  }
  return dtype;
}

/**
 * Gives each row along the last axis mean 0 and variance 1, then scales and shifts it.
 *
 * ```ts
 * await nn.layerNorm(tensor([1, 5]), { bias: tensor([10, 20]), eps: 0 }).toArray(); // [9, 21]
 * ```
 */
export const layerNorm: <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  options?: NormOptions<D>,
) => Tensor<D> = defineOp<typeof layerNorm>("nn.layerNorm", (x, options) => {
  const { weight, bias, eps } = checkOptions(options, ["weight", "bias", "eps"]) as NormOptions;
  const dtype = checkRows(x, { weight, bias }), floor = checkEps(eps);
  return computeIn(
    dtype,
    (wide) => affine(standardize(wide(x), [x.ndim - 1], floor)[0], weight, bias),
  );
});

/**
 * Divides each row along the last axis by its root mean square, then scales it.
 *
 * ```ts
 * await nn.rmsNorm(tensor([2, -2]), { weight: tensor([3, 4]), eps: 0 }).toArray(); // [3, -4]
 * ```
 */
export const rmsNorm: <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  options?: Omit<NormOptions<D>, "bias">,
) => Tensor<D> = defineOp<typeof rmsNorm>("nn.rmsNorm", (x, options) => {
  const { weight, eps } = checkOptions(options, ["weight", "eps"]) as NormOptions;
  const dtype = checkRows(x, { weight }), floor = checkEps(eps, 1e-6);
  return computeIn(dtype, (wide) => {
    const values = wide(x);
    return affine(
      flushing(() => values.mul(meanOver(values.square(), [x.ndim - 1]).add(floor).rsqrt())),
      weight,
    );
  });
});
