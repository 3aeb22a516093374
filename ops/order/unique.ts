// The distinct elements of a tensor. Their number depends on the data, so these ops are asynchronous.
import { captureContext } from "../../dispatch/context.ts";
import { type AnyDType, type DType, isComplex } from "../../dispatch/dtype.ts";
import { composite } from "../core/composite.ts";
import { defineAsyncOp } from "../core/define_op.ts";
import { alias } from "../core/ownership.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import { concat } from "../shape/joining.ts";
import type { Op } from "../types/signatures.ts";
import { complexOrder, complexRanks } from "./complex_order.ts";

/** What `uniqueAll` gives. */
export interface UniqueResult<D extends AnyDType> {
  /** The distinct elements, sorted. */
  values: Tensor<D>;
  /** Where each first occurs in the flattened tensor. */
  indices: Tensor<"int32">;
  /** In the tensor's shape, where each of its elements is in `values`. */
  inverseIndices: Tensor<"int32">;
  /** How often each occurs. */
  counts: Tensor<"int32">;
}

type Part = keyof UniqueResult<DType>;
type Parts = Partial<Record<Part, Tensor>>;

/** Whether each element of a sorted vector starts a run of equal ones. Only NaNs follow a NaN. */
function runStarts(sorted: Tensor): Tensor {
  const { backend } = viewOf(sorted).storage, previous = sorted.slice(":-1");
  const first = filled([Math.min(sorted.size, 1)], true, { dtype: "bool", backend });
  return concat([first, sorted.slice("1:").ne(previous).logicalAnd(previous.eq(previous))]);
}

function runLengths(starts: Tensor, size: number): Tensor {
  const { backend } = viewOf(starts).storage;
  const end = filled([Math.min(size, 1)], size, { dtype: "int32", backend });
  return concat([starts.slice("1:"), end]).sub(starts);
}

/** Makes the parts from the runs of the sorted elements. `order` holds the indices that sorted them. */
function describeRuns(parts: readonly Part[], starts: Tensor, [t, sorted, order]: Tensor[]): Parts {
  const values = sorted.take(starts);
  const makers: Record<Part, () => Tensor> = {
    values: () => values,
    indices: () => order.take(starts),
    inverseIndices: () =>
      isComplex(t.dtype) ? complexRanks(t.flatten()).reshape(t.shape) : values.searchsorted(t),
    counts: () => runLengths(starts, t.size),
  };
  return Object.fromEntries(parts.map((part) => [part, makers[part]()]));
}

async function distinct<P extends Part>(t: Tensor, parts: readonly P[]): Promise<Record<P, Tensor>> {
  viewOf(t);
  const resume = captureContext();
  const made = composite(() => {
    const flat = t.reshape([t.size]), needsOrder = parts.some((part) => part === "indices");
    const order = isComplex(t.dtype) ? [complexOrder(flat)] : needsOrder ? [flat.argsort()] : [];
    const sorted = order.length ? flat.take(order[0]) : flat.sort();
    return [runStarts(sorted), sorted, ...order];
  });
  // The user may dispose `t` during the wait.
  const [isStart, ...sorted] = made, held = alias(t);
  try {
    const [starts] = await isStart.nonzero();
    made.push(starts);
    return resume(() => composite(() => describeRuns(parts, starts, [held, ...sorted]))) as Record<P, Tensor>;
  } finally {
    for (const tensor of [...made, held]) tensor.dispose();
  }
}

/**
 * The distinct elements, sorted. All NaNs count as one, and so do both zeros: the first to occur stands for
 * them.
 *
 * ```ts
 * await (await unique(tensor([3, 1, 3]))).toArray(); // [1, 3]
 * ```
 */
export const unique: Op<[], "later"> = defineAsyncOp(
  "unique",
  (t) => distinct(t, ["values"]).then(({ values }) => values),
  { surplus: "refused" },
);

/**
 * The elements of `unique`, and how often each occurs.
 *
 * ```ts
 * const { values, counts } = await uniqueCounts(tensor([3, 1, 3]));
 * [await values.toArray(), await counts.toArray()]; // [[1, 3], [1, 2]]
 * ```
 */
export const uniqueCounts: Op<[], "uniqueCounts"> = defineAsyncOp(
  "uniqueCounts",
  (t) => distinct(t, ["values", "counts"]),
  { surplus: "refused" },
);

/**
 * The elements of `unique`, and the indices into them that rebuild `t`.
 *
 * ```ts
 * const { values, inverseIndices } = await uniqueInverse(tensor([3, 1, 3]));
 * [await values.toArray(), await inverseIndices.toArray()]; // [[1, 3], [1, 0, 1]]
 * ```
 */
export const uniqueInverse: Op<[], "uniqueInverse"> = defineAsyncOp(
  "uniqueInverse",
  (t) => distinct(t, ["values", "inverseIndices"]),
  { surplus: "refused" },
);

/**
 * The elements of `unique`, where each first occurs, the indices that rebuild `t`, and the counts.
 *
 * ```ts
 * const { values, indices } = await uniqueAll(tensor([3, 1, 3]));
 * [await values.toArray(), await indices.toArray()]; // [[1, 3], [1, 0]]
 * ```
 */
export const uniqueAll: Op<[], "uniqueAll"> = defineAsyncOp(
  "uniqueAll",
  (t) => distinct(t, ["values", "indices", "inverseIndices", "counts"]),
  { surplus: "refused" },
);
