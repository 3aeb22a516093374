import type { DType } from "../../dispatch/dtype.ts";
import { checkLimits } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { ASSEMBLE, type Assembly } from "../core/kernel_primitives.ts";
import { boundAs, commonBackend, promoteOperands } from "../core/operands.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import type { TensorLike } from "../types/result_types.ts";

/** A new tensor into which each part is cast and broadcast, in order, at its place. The places must cover it. */
export function assemble(
  parts: readonly TensorLike[],
  assembly: Omit<Assembly, "dtype"> & { readonly dtype?: DType },
): Tensor {
  const { shape, places, replaces } = assembly;
  checkLimits(shape);
  commonBackend(parts);
  const dtype = assembly.dtype ?? promoteOperands(parts);
  const inputs = parts.map((part) => isTensor(part) ? part : boundAs(part, dtype));
  return apply(ASSEMBLE, inputs, { dtype, shape, places, replaces })[0];
}
