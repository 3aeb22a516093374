// The transpose of picking elements by index: each cotangent is added where its element came from.
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import { apply } from "../../ops/core/apply.ts";
import { SUM_BY_INDEX } from "../../ops/core/kernel_primitives.ts";
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { filled } from "../../ops/create/filled.ts";
import { flatIndices } from "../../ops/index/flat_indices.ts";
import { widenHalf } from "../../ops/reduce/widen.ts";

/** A table counts as large from this many elements on, if it has so many rows for each index. */
const LARGE_TABLE = 2 ** 20, ROWS_PER_INDEX = 4;

/** `terms` is [outer, indices, inner], and the result [outer, length, inner]. */
function sumByIndex(indices: Tensor, terms: Tensor, length: number, { distinct = false } = {}): Tensor {
  const { dtype } = terms, shape = terms.shape.with(1, length);
  return apply(SUM_BY_INDEX, [indices, terms], { dtype, shape, wraps: true, distinct })[0];
}

/** A row without a term comes as -0. */
function totalsOf(indices: Tensor, terms: Tensor, length: number): Tensor {
  return sumByIndex(indices, terms, length).add(0);
}

/** Sums over the rows that occur, and then writes the table once. Summing into all of it takes several passes. */
function totalsOfFew(indices: Tensor, terms: Tensor, length: number): Tensor {
  const rows = indices.astype("int32").remainder(length), order = rows.argsort();
  // The total of each row stands at its first place in that order. Its other places get +0.
  const totals = totalsOf(rows.take(order).searchsorted(rows), terms, rows.size);
  return sumByIndex(indices.take(order), totals, length, { distinct: true });
}

/** The gradient of a tensor of `shape`, from that of its `takeAlongAxis`. */
export function putBack(g: Tensor, indices: Tensor, axis: number, shape: Shape): Tensor {
  const { dtype, storage: { backend } } = viewOf(g);
  if (g.size === 0) return filled(shape, 0, { dtype, backend });
  // Before and after the axes along which the indices change, whole blocks move together.
  const changes = indices.shape.map((length, i) => i === axis || length !== 1);
  const start = changes.indexOf(true), end = changes.lastIndexOf(true) + 1, span = shape.slice(start, end);
  const flat = flatIndices(indices.reshape(indices.shape.slice(start, end)), axis - start, span).reshape([
    -1,
  ]);
  const terms = widenHalf(g).reshape([sizeOf(shape.slice(0, start)), flat.size, sizeOf(shape.slice(end))]);
  const length = sizeOf(span),
    isSparse = sizeOf(shape) >= LARGE_TABLE && length >= ROWS_PER_INDEX * flat.size;
  return (isSparse ? totalsOfFew : totalsOf)(flat, terms, length).reshape(shape);
}
