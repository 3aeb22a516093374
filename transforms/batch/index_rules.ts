// The batch rules whose kernels take only one vector of indices or of sorted elements.
import { isSigned } from "../../dispatch/dtype.ts";
import { checkLimits, type Shape } from "../../dispatch/layout.ts";
import type { ScatterAttributes } from "../../dispatch/stubs.ts";
import { apply } from "../../ops/core/apply.ts";
import { composite } from "../../ops/core/composite.ts";
import { SUM_BY_INDEX } from "../../ops/core/kernel_primitives.ts";
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { filled } from "../../ops/create/filled.ts";
import { scatterBy } from "../../ops/index/by_index.ts";
import { flatIndices } from "../../ops/index/flat_indices.ts";
import type { AttributesOf } from "../primitive_table.ts";

type Summing = AttributesOf<typeof SUM_BY_INDEX>;

function sumInto(shape: Shape, operands: Tensor[], attributes: Summing): Tensor {
  checkLimits(shape);
  return apply(SUM_BY_INDEX, operands, { ...attributes, shape })[0];
}

/** With shared indices, the batch joins the outer axis of the terms. */
export function sumBySharedIndex(indices: Tensor, terms: Tensor, attributes: Summing): Tensor {
  const [size, outer, count, inner] = terms.shape, length = attributes.shape[1];
  return sumInto(
    [size * outer, length, inner],
    [indices, terms.reshape([size * outer, count, inner])],
    attributes,
  )
    .reshape([size, ...attributes.shape]);
}

/** With indices of its own, each entry gets a stretch of one long axis. The terms have the batch axis too. */
export function sumByOwnIndex(indices: Tensor, terms: Tensor | undefined, attributes: Summing): Tensor {
  const [size, count] = indices.shape, [outer, length, inner] = attributes.shape;
  return composite(() => {
    // Where a negative index is an error, it must not count from the end.
    const wide = !attributes.wraps && isSigned(indices.dtype) ? indices.astype("int64") : undefined;
    const checked = wide ? wide.lt(0).where(wide.minimum(-length - 1), wide) : indices;
    const operands = [flatIndices(checked, 1, [size, length]).reshape([size * count])];
    if (terms) operands.push(terms.moveaxis(0, 1).reshape([outer, size * count, inner]));
    return sumInto([outer, size * length, inner], operands, attributes).reshape([outer, size, length, inner])
      .moveaxis(1, 0);
  });
}

/** The batch joins the outer axis. Indices that all entries share have a batch axis of length 1. */
export function scatterEach(
  { combine }: ScatterAttributes,
  target: Tensor,
  indices: Tensor,
  updates: Tensor,
): Tensor {
  const [size, outer] = target.shape;
  const joined = (t: Tensor): Tensor => {
    const rest = t.shape.slice(2);
    return t.broadcastTo([size, outer, ...rest]).reshape([size * outer, ...rest]);
  };
  return composite(() => {
    const places = indices.shape[0] * indices.shape[1] === 1 ? indices.slice(0) : joined(indices);
    return scatterBy(combine, joined(target), places, joined(updates)).reshape(target.shape);
  });
}

/** A binary search of each row of `sorted` for the same row of `values`. NaN is the largest. */
export function searchRows(sorted: Tensor, values: Tensor, right: boolean): Tensor {
  const length = sorted.shape[1], { backend } = viewOf(sorted).storage;
  return composite(() => {
    let places = filled(values.shape, 0, { dtype: "int32", backend });
    for (let step = 2 ** Math.floor(Math.log2(length)); step >= 1; step /= 2) {
      const next = places.add(places.neg().add(length).minimum(step));
      const element = sorted.takeAlongAxis(next.sub(1), 1);
      const isBefore = right
        ? element.le(values).logicalOr(values.isNaN())
        : element.lt(values).logicalOr(values.isNaN().logicalAnd(element.eq(element)));
      places = isBefore.where(next, places);
    }
    return places;
  });
}
