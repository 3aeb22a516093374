import type { Layout } from "./layout.ts";
import { type Iteration, mergeAxes } from "./plan.ts";

/**
 * Plans a matrix product as a loop nest over one or more batch axes, the rows, the columns and the inner axis.
 * Its walks are the output's, the operands', and those of `others`, which have the output's shape.
 * Batches that share their right operand become more rows.
 */
export function planProduct(output: Layout, a: Layout, b: Layout, others: readonly Layout[] = []): Iteration {
  const columns = output.shape.at(-1)!, depth = a.shape.at(-1)!, outer = output.shape.slice(0, -1);
  const [ofOutput, ofA, ofB, ...ofOthers] = [output, a, b, ...others].map(({ shape, strides, offset }) => ({
    shape: shape.slice(0, -1),
    strides: strides.slice(0, -1),
    offset,
  }));
  const layouts = [ofOutput, ofA, { ...ofB, shape: ofB.shape.with(-1, 1) }, ...ofOthers];
  const { shape, walks } = mergeAxes(outer, outer.map((_, axis) => axis), layouts);
  // Merging drops a single row, and the last axis may then be a batch. It is padded to two axes in any case.
  const rows = walks[2].strides.at(-1) === 0 ? [] : [1];
  const batch = shape.length + rows.length < 2 ? [1] : [];
  const inner = [[output.strides.at(-1)!, 0], [0, a.strides.at(-1)!], b.strides.slice(-2).reverse()];
  for (const { strides } of others) inner.push([strides.at(-1)!, 0]);
  return {
    shape: [...batch, ...shape, ...rows, columns, depth],
    walks: walks.map(({ offset, strides }, i) => ({
      offset,
      strides: [...batch.map(() => 0), ...strides, ...rows.map(() => 0), ...inner[i]],
    })),
  };
}
