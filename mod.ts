/**
 * Tensors with exact arithmetic and comparisons: the same bits on CPU and GPU, in 15 dtypes.
 *
 * ```ts
 * import { init, tensor } from "@tenon/tensor";
 *
 * await init(); // a hardware GPU if there is one, else the CPU
 * const stamps = tensor(new BigInt64Array([-1n, 1_700_000_000_000_000_000n]));
 * await stamps.floorDivide(3_600_000_000_000n).remainder(24).toArray(); // [23n, 22n]
 * ```
 *
 * @module
 */
import "./builtins.ts";

export type { MemoryUse } from "./dispatch/accounts.ts";
export type { InitOptions } from "./dispatch/backend.ts";
export type {
  AnyDType,
  ComplexDType,
  DType,
  FloatDType,
  IntegerDType,
  SignedDType,
  UnsignedDType,
} from "./dispatch/dtype.ts";
export type { KernelReport } from "./dispatch/graph/run.ts";
export type { Shape } from "./dispatch/layout.ts";
export type { Complex, Scalar } from "./dispatch/scalar.ts";
export type { DataArrays } from "./dispatch/typed_arrays.ts";
export type { EntryInfo } from "./io/entries.ts";
export { inspectFile, load } from "./io/load.ts";
export { decodeNpy, encodeNpy, type NpyOptions } from "./io/npy.ts";
export { decodeNpz, encodeNpz, type NpzOptions } from "./io/npz.ts";
export { type Picture, picture } from "./io/picture.ts";
export type { DecodeOptions, DecodeRecordOptions, TensorRecord } from "./io/records.ts";
export {
  decodeSafetensors,
  decodeSafetensorsMetadata,
  encodeSafetensors,
  type SafetensorsOptions,
} from "./io/safetensors.ts";
export { save, type SaveOptions } from "./io/save.ts";
/** The layers, losses and initialisers of networks, as functions of plain tensors. */
export * as nn from "./nn/mod.ts";
/** Optimisers, schedules of their rate, and gradient clipping. */
export * as optim from "./nn/optim/mod.ts";
export { complex } from "./ops/complex/complex.ts";
export { angle, conj, imag, real } from "./ops/complex/parts.ts";
export { describeDevice, init } from "./ops/core/init.ts";
export { keep, memory, scope } from "./ops/core/lifetimes.ts";
export type { Item, Nested } from "./ops/core/read.ts";
export { Tensor } from "./ops/core/tensor.ts";
export { asarray } from "./ops/create/asarray.ts";
export { type CreationOptions, empty, full, ones, zeros } from "./ops/create/filled.ts";
export {
  type ComplexValues,
  fromBytes,
  tensor,
  type TensorOptions,
  type TensorValues,
} from "./ops/create/from_values.ts";
export { type DiagonalOptions, eye, meshgrid, type MeshgridOptions } from "./ops/create/grids.ts";
export { emptyLike, fullLike, onesLike, zerosLike } from "./ops/create/like.ts";
export { linspace, type LinspaceOptions } from "./ops/create/linspace.ts";
export { random } from "./ops/create/random/mod.ts";
export type {
  BernoulliOptions,
  IntegersOptions,
  NormalOptions,
  RandomOptions,
  Seed,
  UniformOptions,
} from "./ops/create/random/options.ts";
export { arange } from "./ops/create/ranges.ts";
export { tril, triu } from "./ops/create/triangles.ts";
export * from "./ops/elementwise/aliases.ts";
export { astype, type AstypeOptions, type CopyOptions } from "./ops/elementwise/cast.ts";
export { allClose, type CloseOptions, isClose } from "./ops/elementwise/closeness.ts";
export { divmod } from "./ops/elementwise/divmod.ts";
export * from "./ops/elementwise/logical.ts";
export { nanToNum, type NanToNumOptions } from "./ops/elementwise/nan_to_num.ts";
export { positive } from "./ops/elementwise/positive.ts";
export * from "./ops/elementwise/primitives.ts";
export * from "./ops/elementwise/shorthands.ts";
export { stopGradient } from "./ops/elementwise/stop_gradient.ts";
export { bincount, type BincountOptions, type WeightedBincountOptions } from "./ops/index/bincount.ts";
export type { Indices } from "./ops/index/indices.ts";
export { maskedSelect, nonzero } from "./ops/index/masks.ts";
export { repeat, tile } from "./ops/index/repeating.ts";
export {
  type CombineOptions,
  putAlongAxis,
  scatter,
  scatterAdd,
  type ScatterOptions,
} from "./ops/index/scatter.ts";
export { take, takeAlongAxis } from "./ops/index/take.ts";
export { with } from "./ops/index/with.ts";
export { einsum } from "./ops/linalg/einsum.ts";
/** Fast Fourier transforms of any length, along any axes. */
export * as fft from "./ops/fft/mod.ts";
/** Linear algebra on matrices and on stacks of them: solving, factorizations, determinants and norms. */
export * as linalg from "./ops/linalg/mod.ts";
export { norm, type NormOptions } from "./ops/linalg/norm.ts";
export {
  dot,
  matmul,
  outer,
  tensordot,
  type TensordotOptions,
  vecdot,
  type VecdotOptions,
} from "./ops/linalg/products.ts";
export { lexsort } from "./ops/order/lexsort.ts";
export { median, quantile, type QuantileOptions } from "./ops/order/quantiles.ts";
export { isin, type IsinOptions, type SearchOptions, searchsorted } from "./ops/order/searching.ts";
export {
  argsort,
  sort,
  type SortOptions,
  topk,
  type TopkOptions,
  type TopkResult,
} from "./ops/order/sorting.ts";
export { unique, uniqueAll, uniqueCounts, uniqueInverse, type UniqueResult } from "./ops/order/unique.ts";
export { cummax, cummin, cumprod, cumsum, type CumulativeOptions } from "./ops/reduce/cumulative.ts";
export { diff, type DiffOptions } from "./ops/reduce/diff.ts";
export type { ReduceOptions } from "./ops/reduce/reduce_call.ts";
export {
  all,
  any,
  argmax,
  argmin,
  type ArgOptions,
  countNonzero,
  max,
  mean,
  min,
  prod,
  sum,
} from "./ops/reduce/reductions.ts";
export type { SkipNaNOptions } from "./ops/reduce/skip_nan.ts";
export {
  logSoftmax,
  logsumexp,
  softmax,
  type SoftmaxOptions,
  std,
  variance,
  type VarianceOptions,
} from "./ops/reduce/statistics.ts";
export {
  type AxesOption,
  type AxisOption,
  expandDims,
  flatten,
  flip,
  matrixTranspose,
  moveaxis,
  permuteDims,
  squeeze,
  swapaxes,
} from "./ops/shape/axes.ts";
export { broadcastArrays, broadcastShapes } from "./ops/shape/broadcasting.ts";
export { diag } from "./ops/shape/diag.ts";
export { concat, stack } from "./ops/shape/joining.ts";
export { pad, type PadOptions, type PadWidths } from "./ops/shape/pad.ts";
export { roll } from "./ops/shape/roll.ts";
export type { SliceRange, SliceSpec, SliceWindow } from "./ops/shape/slice_specs.ts";
export { split, unstack } from "./ops/shape/splitting.ts";
export { broadcastTo, reshape, slice, transpose } from "./ops/shape/views.ts";
export { slidingWindow } from "./ops/shape/windows.ts";
export { convolve, type ConvolveOptions, correlate } from "./ops/table/convolve.ts";
export { corrcoef, type CorrcoefOptions, cov, type CovOptions } from "./ops/table/covariance.ts";
export { histogram, type HistogramOptions, type HistogramResult } from "./ops/table/histogram.ts";
export { interp, type InterpOptions } from "./ops/table/interp.ts";
export {
  canCast,
  type DTypeKind,
  finfo,
  type FloatInfo,
  iinfo,
  type IntegerInfo,
  isDtype,
  resultType,
} from "./ops/types/dtype_info.ts";
export type { AnyTensorLike, TensorLike } from "./ops/types/result_types.ts";
export { checkpoint } from "./transforms/checkpoint.ts";
export { compile, type Compiled, type CompileOptions } from "./transforms/compile.ts";
export { customVjp } from "./transforms/custom_vjp.ts";
export { fuse, type Fused, type FuseOptions } from "./transforms/fuse.ts";
export type { Plan } from "./transforms/fusing.ts";
export { grad, type GradOptions, valueAndGrad } from "./transforms/grad.ts";
export { hessian, jacobian } from "./transforms/jacobian.ts";
export { tree, type Trees } from "./transforms/tree.ts";
export { jvp, type Pullback, vjp } from "./transforms/vjp.ts";
export { type BatchAxes, vmap, type VmapOptions } from "./transforms/vmap.ts";
