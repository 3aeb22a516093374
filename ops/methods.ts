// Makes each op whose first operand is a tensor a method of the same name.
import type { DType } from "../dispatch/dtype.ts";
import { type AxisMethods, axisMethods } from "./shape/axes.ts";
import * as cast from "./elementwise/cast.ts";
import * as compaction from "./index/masks.ts";
import { positive, type PositiveMethod } from "./conforming.ts";
import { type CreationMethods, creationMethods } from "./create/filled.ts";
import * as cumulative from "./reduce/cumulative.ts";
import type { BinaryResult, Checked, Result, Rule, Second, Within } from "./types/dtype_checks.ts";
import * as aliases from "./elementwise/aliases.ts";
import * as closeness from "./elementwise/closeness.ts";
import { type Binary, named, type Unary } from "./elementwise/define.ts";
import * as derived from "./elementwise/derived.ts";
import * as logical from "./elementwise/logical.ts";
import * as primitives from "./elementwise/primitives.ts";
import type { SelectMethods } from "./elementwise/select.ts";
import * as shorthands from "./elementwise/shorthands.ts";
import { type TriangleMethods, triangleMethods } from "./create/grids.ts";
import { type IndexingMethods, indexingMethods } from "./index/take.ts";
import { type SplitMethods, splitMethods } from "./shape/joining.ts";
import * as norm from "./linalg/norm.ts";
import * as products from "./linalg/products.ts";
import * as quantiles from "./order/quantiles.ts";
import * as read from "./core/read.ts";
import * as reductions from "./reduce/reductions.ts";
import type { TensorLike } from "./types/result_types.ts";
import * as searching from "./order/searching.ts";
import * as sorting from "./order/sorting.ts";
import * as repeating from "./index/repeating.ts";
import * as shifting from "./shifting.ts";
import * as statistics from "./reduce/statistics.ts";
import * as tally from "./index/sum_by_index.ts";
import { Tensor } from "./core/tensor.ts";
import * as unique from "./order/unique.ts";
import * as views from "./shape/views.ts";

type UnaryMethod<R extends Rule> = <D extends DType, X extends DType = DType>(
  this: Tensor<D> & Checked<R, X>,
) => Tensor<Result<R, D, X>>;

type BinaryMethod<R extends Rule> = <
  A extends Tensor,
  B extends TensorLike,
  X extends DType = DType,
  Y extends DType = never,
>(this: A & Within<X>, other: Second<R, A, B, X, Y>) => Tensor<BinaryResult<R, A, B, X, Y>>;

/** The method forms of a module's `Unary` and `Binary` ops. */
type ElementwiseMethods<Ops> = {
  [Name in keyof Ops]: "binaryRule" extends keyof Ops[Name]
    ? Ops[Name] extends Binary<infer R> ? BinaryMethod<R> : never
    : Ops[Name] extends Unary<infer R> ? UnaryMethod<R>
    : never;
};

/**
 * Every method that a tensor gets from an op.
 * @internal
 */
export interface TensorMethods
  extends
    ElementwiseMethods<Omit<typeof primitives, keyof SelectMethods>>,
    SelectMethods,
    ElementwiseMethods<typeof aliases & typeof logical & typeof shorthands>,
    AxisMethods,
    CreationMethods,
    IndexingMethods,
    PositiveMethod,
    SplitMethods,
    TriangleMethods,
    repeating.RepeatMethods,
    shifting.ShiftMethods,
    cast.CastMethods,
    closeness.ClosenessMethods,
    compaction.CompactionMethods,
    cumulative.CumulativeMethods,
    derived.DerivedMethods,
    norm.NormMethods,
    products.ProductMethods,
    read.ReadMethods,
    reductions.ReductionMethods,
    quantiles.QuantileMethods,
    searching.SearchingMethods,
    unique.UniqueMethods,
    sorting.SortingMethods,
    statistics.StatisticMethods,
    tally.TallyMethods,
    views.ViewMethods {}

const ops: Record<keyof TensorMethods, unknown> = {
  ...axisMethods,
  ...creationMethods,
  ...indexingMethods,
  ...splitMethods,
  ...triangleMethods,
  ...repeating,
  ...shifting,
  positive,
  ...primitives,
  ...aliases,
  ...cast,
  ...closeness,
  ...compaction,
  ...cumulative,
  ...derived,
  ...logical,
  ...shorthands,
  ...norm,
  ...products,
  ...read,
  ...reductions,
  ...quantiles,
  ...searching,
  ...sorting,
  ...unique,
  ...statistics,
  ...tally,
  ...views,
};

for (const [name, op] of Object.entries(ops as Record<string, (...args: unknown[]) => unknown>)) {
  const value = named(name, function (this: Tensor, ...args: unknown[]) {
    return op(this, ...args);
  });
  Object.defineProperty(Tensor.prototype, name, { value, writable: true, configurable: true });
}
