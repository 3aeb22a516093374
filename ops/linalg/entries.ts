// The ops of linalg that pick entries and multiply them, in any dtype.
import { workingDType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { broadcastShapes } from "../../dispatch/layout.ts";
import { promote } from "../../dispatch/promotion.ts";
import { checkAxis, checkInteger, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { withTemporaries } from "../core/ownership.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { concat } from "../shape/joining.ts";
import { diagonalOf } from "./matrices.ts";
import { checkStack } from "./operands.ts";
import { outer as outerOfFlattened, type Product } from "./products.ts";
import type { MatrixOp, Trace } from "./signatures.ts";

/** Options of `linalg.diagonal` and `linalg.trace`. */
export interface OffsetOptions {
  /** How far the diagonal lies above the main one. The default is 0. */
  readonly offset?: number;
}

/** Options of `linalg.cross`. */
export interface CrossOptions {
  /** The axis along which the vectors lie, in each operand. The default is the last. */
  readonly axis?: number;
}

/**
 * A view of a diagonal of each matrix.
 *
 * ```ts
 * await linalg.diagonal(tensor([[1, 2], [3, 4]])).toArray(); // [1, 4]
 * ```
 */
export const diagonal: MatrixOp<"same", [options?: OffsetOptions]> = defineOp<typeof diagonal>(
  "linalg.diagonal",
  (a, options) => {
    checkStack(a);
    const { offset = 0 } = checkOptions(options, ["offset"]);
    return withTemporaries(() => diagonalOf(a, checkInteger("offset", offset)));
  },
);

/**
 * The sum of a diagonal of each matrix, in the dtype that `sum` gives.
 *
 * ```ts
 * await linalg.trace(tensor([[1, 2], [3, 4]])).item(); // 5
 * ```
 */
export const trace: Trace<OffsetOptions> = defineOp<typeof trace>("linalg.trace", (a, options) => {
  checkOptions(options, ["offset", "dtype"]);
  const { offset, dtype } = options ?? {};
  using entries = diagonal(a, { offset });
  return entries.sum({ axis: -1, dtype });
});

/**
 * The cross products of the vectors along an axis of length 3. The other axes broadcast.
 *
 * ```ts
 * await linalg.cross(tensor([1, 2, 3]), tensor([4, 5, 6])).toArray(); // [-3, 6, -3]
 * ```
 */
export const cross: Product<[options?: CrossOptions]> = defineOp("linalg.cross", (a, b, options) => {
  const { axis = -1 } = checkOptions(options, ["axis"]), operands: Tensor[] = [a, b];
  const [ofA, ofB] = operands.map((t) => checkAxis(axis, viewOf(t).shape.length));
  if (a.shape[ofA] !== 3 || b.shape[ofB] !== 3) {
    throw rangeError(`axis ${axis} must have length 3 in shapes ${show(a.shape)} and ${show(b.shape)}`);
  }
  broadcastShapes(a.shape.toSpliced(ofA, 1), b.shape.toSpliced(ofB, 1));
  const dtype = promote(a.dtype, b.dtype);
  return composite(() => {
    // A vector's entries keep their axis, or a 0-d one on the CPU could join another device.
    const [x, y] = operands.map((t, i) =>
      t.astype(workingDType(dtype)).moveaxis([ofA, ofB][i], -1).split(3, { axis: -1 })
    );
    const entries = [[1, 2], [2, 0], [0, 1]].map(([i, j]) => x[i].mul(y[j]).sub(x[j].mul(y[i])));
    return concat(entries, -1).astype(dtype).moveaxis(-1, axis as number);
  });
});

/**
 * The matrix of every element of the vector `a` times every element of the vector `b`.
 *
 * ```ts
 * await linalg.outer(tensor([1, 2]), tensor([3, 4])).toArray(); // [[3, 4], [6, 8]]
 * ```
 */
export const outer: Product = defineOp("linalg.outer", (a, b) => {
  const shapes = [a, b].map((t) => viewOf(t).shape);
  if (shapes.some(({ length }) => length !== 1)) {
    throw rangeError(`expected two vectors, not shapes ${show(shapes[0])} and ${show(shapes[1])}`);
  }
  return outerOfFlattened(a, b);
}, { surplus: "refused" });
