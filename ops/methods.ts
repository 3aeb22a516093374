// Makes each op whose first operand is a tensor a method of the same name. These modules export no other value.
import { named } from "./core/define_op.ts";
import { Tensor } from "./core/tensor.ts";
import * as parts from "./complex/parts.ts";
import * as read from "./core/read.ts";
import * as like from "./create/like.ts";
import * as triangles from "./create/triangles.ts";
import * as aliases from "./elementwise/aliases.ts";
import * as cast from "./elementwise/cast.ts";
import * as closeness from "./elementwise/closeness.ts";
import * as divmod from "./elementwise/divmod.ts";
import * as logical from "./elementwise/logical.ts";
import * as nanToNum from "./elementwise/nan_to_num.ts";
import * as positive from "./elementwise/positive.ts";
import * as primitives from "./elementwise/primitives.ts";
import * as shorthands from "./elementwise/shorthands.ts";
import * as stopGradient from "./elementwise/stop_gradient.ts";
import * as bincount from "./index/bincount.ts";
import * as masks from "./index/masks.ts";
import * as repeating from "./index/repeating.ts";
import * as scatter from "./index/scatter.ts";
import * as take from "./index/take.ts";
import * as withSlice from "./index/with.ts";
import * as norm from "./linalg/norm.ts";
import * as products from "./linalg/products.ts";
import * as lexsort from "./order/lexsort.ts";
import * as quantiles from "./order/quantiles.ts";
import * as searching from "./order/searching.ts";
import * as sorting from "./order/sorting.ts";
import * as unique from "./order/unique.ts";
import * as cumulative from "./reduce/cumulative.ts";
import * as diff from "./reduce/diff.ts";
import * as reductions from "./reduce/reductions.ts";
import * as statistics from "./reduce/statistics.ts";
import * as axes from "./shape/axes.ts";
import * as diag from "./shape/diag.ts";
import * as pad from "./shape/pad.ts";
import * as roll from "./shape/roll.ts";
import * as splitting from "./shape/splitting.ts";
import * as views from "./shape/views.ts";
import * as windows from "./shape/windows.ts";
import * as convolve from "./table/convolve.ts";
import * as covariance from "./table/covariance.ts";
import * as histogram from "./table/histogram.ts";
import * as interp from "./table/interp.ts";
import type { METHOD } from "./types/signatures.ts";

type Ops =
  & typeof parts
  & typeof read
  & typeof like
  & typeof triangles
  & typeof aliases
  & typeof cast
  & typeof closeness
  & typeof divmod
  & typeof logical
  & typeof nanToNum
  & typeof positive
  & typeof primitives
  & typeof shorthands
  & typeof stopGradient
  & typeof bincount
  & typeof masks
  & typeof repeating
  & typeof scatter
  & typeof take
  & typeof withSlice
  & typeof norm
  & typeof products
  & typeof lexsort
  & typeof quantiles
  & typeof searching
  & typeof sorting
  & typeof unique
  & typeof cumulative
  & typeof diff
  & typeof reductions
  & typeof statistics
  & typeof axes
  & typeof diag
  & typeof pad
  & typeof roll
  & typeof splitting
  & typeof views
  & typeof windows
  & typeof convolve
  & typeof covariance
  & typeof histogram
  & typeof interp;

const OPS: Ops = {
  ...parts,
  ...read,
  ...like,
  ...triangles,
  ...aliases,
  ...cast,
  ...closeness,
  ...divmod,
  ...logical,
  ...nanToNum,
  ...positive,
  ...primitives,
  ...shorthands,
  ...stopGradient,
  ...bincount,
  ...masks,
  ...repeating,
  ...scatter,
  ...take,
  ...withSlice,
  ...norm,
  ...products,
  ...lexsort,
  ...quantiles,
  ...searching,
  ...sorting,
  ...unique,
  ...cumulative,
  ...diff,
  ...reductions,
  ...statistics,
  ...axes,
  ...diag,
  ...pad,
  ...roll,
  ...splitting,
  ...views,
  ...windows,
  ...convolve,
  ...covariance,
  ...histogram,
  ...interp,
};

/** Mapping over the keys as they are keeps each op's JSDoc on its method. */
type MethodsOf<Module> = {
  -readonly [Name in keyof Module]: Module[Name] extends { readonly [METHOD]?: infer Method } ? Method
    : never;
};

/**
 * Every method that a tensor gets from an op.
 * @internal
 */
export interface TensorMethods extends MethodsOf<Ops> {}

// A value without a method's type fails the type check here.
for (const [name, op] of Object.entries<{ readonly [METHOD]?: unknown }>({ ...OPS })) {
  const value = named(name, function (this: Tensor, ...args: unknown[]) {
    return (op as (...args: unknown[]) => unknown)(this, ...args);
  });
  Object.defineProperty(Tensor.prototype, name, { value, writable: true, configurable: true });
}
