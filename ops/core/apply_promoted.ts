import { type DType, isComplex } from "../../dispatch/dtype.ts";
import { record } from "../../dispatch/graph/recording.ts";
import { canFuse } from "../../dispatch/graph/run.ts";
import type { TensorLike } from "../types/result_types.ts";
import { apply, type Input } from "./apply.ts";
import { CAST } from "./kernel_primitives.ts";
import { boundAs, commonBackend, isBoundAsScalar } from "./operands.ts";
import type { KernelPrimitive } from "./primitive.ts";
import { isTensor, type Tensor, viewOf } from "./tensor.ts";

export interface Promotion {
  /** The dtype in which the kernel takes each operand. */
  readonly dtypes: readonly DType[];
}

/** A real operand stays real among complex ones: an imaginary part of 0 would turn infinities into NaN. */
function suits({ dtype }: Tensor, wanted: DType): boolean {
  return dtype === wanted || isComplex(wanted);
}

/**
 * Applies a primitive to operands that are first brought to its dtypes. Where it can, a cast joins the kernel
 * that reads it. A tensor that is bound as a scalar needs no kernel for that: the primitive converts its value.
 */
export function applyPromoted<Attributes extends Promotion>(
  primitive: KernelPrimitive<Attributes>,
  operands: readonly TensorLike[],
  attributes: NoInfer<Attributes>,
): Tensor {
  const { dtypes } = attributes;
  const inputs = new Array<Input>(operands.length);
  for (let i = 0; i < operands.length; i++) {
    const operand = operands[i];
    if (!isTensor(operand)) inputs[i] = boundAs(operand, dtypes[i]);
    else if (suits(operand, dtypes[i])) inputs[i] = operand;
    else return applyWithCasts(primitive, operands, attributes);
  }
  return apply(primitive, inputs, attributes)[0];
}

function applyWithCasts<Attributes extends Promotion>(
  primitive: KernelPrimitive<Attributes>,
  operands: readonly TensorLike[],
  attributes: Attributes,
): Tensor {
  const { dtypes } = attributes, backend = commonBackend(operands), fuses = canFuse(backend);
  const needsCast = operands.map((operand, i) =>
    isTensor(operand) && !suits(operand, dtypes[i]) &&
    (isComplex(operand.dtype) || !isBoundAsScalar(viewOf(operand), backend))
  );
  const run = (): Tensor => {
    const casts: Tensor[] = [];
    try {
      const inputs = operands.map((operand, i) => {
        if (!needsCast[i]) return isTensor(operand) ? operand : boundAs(operand, dtypes[i]);
        const [cast] = apply(CAST, [operand as Tensor], { dtype: dtypes[i], keepsRepeats: !fuses });
        casts.push(cast);
        return cast;
      });
      return apply(primitive, inputs, attributes)[0];
    } finally {
      for (const cast of casts) cast.dispose();
    }
  };
  return fuses && needsCast.includes(true) ? record(run) : run();
}
