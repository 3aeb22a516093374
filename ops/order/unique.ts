// The distinct elements of a tensor. Their number depends on the data, so these ops are asynchronous.
import type { DType } from "../../dispatch/dtype.ts";
import { blame } from "../../dispatch/errors.ts";
import { refuseWhileRecording } from "../../dispatch/graph/recording.ts";
import { checkNoOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { filled } from "../create/filled.ts";
import { concat } from "../shape/joining.ts";
import { share, type Tensor, viewOf } from "../core/tensor.ts";

/** What `uniqueAll` gives. */
export interface UniqueResult<D extends DType> {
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
function runStarts(op: string, sorted: Tensor): Tensor {
  const { backend } = viewOf(op, sorted).storage, previous = sorted.slice(":-1");
  const first = filled(op, [Math.min(sorted.size, 1)], true, { dtype: "bool", backend });
  return concat([first, sorted.slice("1:").ne(previous).logicalAnd(previous.eq(previous))]);
}

function runLengths(op: string, starts: Tensor, size: number): Tensor {
  const { backend } = viewOf(op, starts).storage;
  const end = filled(op, [Math.min(size, 1)], size, { dtype: "int32", backend });
  return concat([starts.slice("1:"), end]).sub(starts);
}

/** Makes the parts from the runs of the sorted elements. `order` holds the indices that sorted them. */
function describeRuns(
  op: string,
  parts: readonly Part[],
  starts: Tensor,
  [t, sorted, order]: Tensor[],
): Parts {
  const values = sorted.take(starts);
  const makers: Record<Part, () => Tensor> = {
    values: () => values,
    indices: () => order.take(starts),
    inverseIndices: () => values.searchsorted(t),
    counts: () => runLengths(op, starts, t.size),
  };
  return Object.fromEntries(parts.map((part) => [part, makers[part]()]));
}

async function collect(op: string, t: Tensor, extra: unknown, parts: readonly Part[]): Promise<Parts> {
  viewOf(op, t);
  checkNoOptions(op, extra);
  const made = composite(op, () => {
    const flat = t.reshape([t.size]), order = parts.includes("indices") ? [flat.argsort()] : [];
    const sorted = order.length ? flat.take(order[0]) : flat.sort();
    return [runStarts(op, sorted), sorted, ...order];
  });
  // The storages are held, not the tensors: during the wait the caller may dispose `t`, or end its scope.
  const held = [t, ...made.slice(1)].map((tensor) => viewOf(op, tensor));
  for (const { storage } of held) storage.retain();
  try {
    const [starts] = await made[0].nonzero();
    made.push(starts);
    return composite(op, () => describeRuns(op, parts, starts, held.map((view) => share(view))));
  } finally {
    for (const tensor of made) tensor.dispose();
    for (const { storage } of held) storage.release();
  }
}

function distinct<D extends DType, P extends Part>(
  op: string,
  t: Tensor<D>,
  extra: unknown,
  parts: readonly P[],
): Promise<Pick<UniqueResult<D>, P>> {
  refuseWhileRecording(op);
  return collect(op, t, extra, parts).catch((error) => {
    throw blame(op, error);
  }) as Promise<Pick<UniqueResult<D>, P>>;
}

/**
 * The distinct elements, sorted. All NaNs count as one, and so do both zeros: the first to occur stands for
 * them.
 *
 * ```ts
 * await (await unique(tensor([3, 1, 3]))).toArray(); // [1, 3]
 * ```
 */
export function unique<D extends DType>(t: Tensor<D>): Promise<Tensor<D>> {
  return distinct("unique", t, arguments[1], ["values"]).then(({ values }) => values);
}

/**
 * The elements of `unique`, and how often each occurs.
 *
 * ```ts
 * const { values, counts } = await uniqueCounts(tensor([3, 1, 3]));
 * [await values.toArray(), await counts.toArray()]; // [[1, 3], [1, 2]]
 * ```
 */
export function uniqueCounts<D extends DType>(
  t: Tensor<D>,
): Promise<Pick<UniqueResult<D>, "values" | "counts">> {
  return distinct("uniqueCounts", t, arguments[1], ["values", "counts"]);
}

/**
 * The elements of `unique`, and the indices into them that rebuild `t`.
 *
 * ```ts
 * const { values, inverseIndices } = await uniqueInverse(tensor([3, 1, 3]));
 * [await values.toArray(), await inverseIndices.toArray()]; // [[1, 3], [1, 0, 1]]
 * ```
 */
export function uniqueInverse<D extends DType>(
  t: Tensor<D>,
): Promise<Pick<UniqueResult<D>, "values" | "inverseIndices">> {
  return distinct("uniqueInverse", t, arguments[1], ["values", "inverseIndices"]);
}

/**
 * The elements of `unique`, where each first occurs, the indices that rebuild `t`, and the counts.
 *
 * ```ts
 * const { values, indices } = await uniqueAll(tensor([3, 1, 3]));
 * [await values.toArray(), await indices.toArray()]; // [[1, 3], [1, 0]]
 * ```
 */
export function uniqueAll<D extends DType>(t: Tensor<D>): Promise<UniqueResult<D>> {
  return distinct("uniqueAll", t, arguments[1], ["values", "indices", "inverseIndices", "counts"]);
}

/** The ops on distinct elements as methods. */
export interface UniqueMethods {
  /** The distinct elements, sorted. All NaNs count as one, and so do both zeros. */
  unique<D extends DType>(this: Tensor<D>): Promise<Tensor<D>>;
  /** The distinct elements, and how often each occurs. */
  uniqueCounts<D extends DType>(this: Tensor<D>): Promise<Pick<UniqueResult<D>, "values" | "counts">>;
  /** The distinct elements, and the indices into them that rebuild the tensor. */
  uniqueInverse<D extends DType>(
    this: Tensor<D>,
  ): Promise<Pick<UniqueResult<D>, "values" | "inverseIndices">>;
  /** The distinct elements, where each first occurs, the indices that rebuild the tensor, and the counts. */
  uniqueAll<D extends DType>(this: Tensor<D>): Promise<UniqueResult<D>>;
}
