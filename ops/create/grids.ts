// Tensors whose elements depend on their row and column.
import type { Backend } from "../../dispatch/backend.ts";
import type { AnyDType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits } from "../../dispatch/layout.ts";
import { checkCount, checkInteger, checkOptions, isPlainObject } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { commonBackend } from "../core/operands.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { astype } from "../elementwise/cast.ts";
import { eq, sub } from "../elementwise/primitives.ts";
import { expandDims } from "../shape/axes.ts";
import { broadcastTo, reshape } from "../shape/views.ts";
import type { Chosen } from "../types/result_types.ts";
import type { Asked, Called, Given } from "../types/signatures.ts";
import { CREATION_KEYS, type CreationOptions, targetOf } from "./filled.ts";
import { iota } from "./ranges.ts";

/** A diagonal: 0 is the main one and the default, and positive ones lie above it. */
export interface DiagonalOptions {
  /** The number of the diagonal. */
  readonly k?: number;
}

/** The `k` of `DiagonalOptions`, for which a bare number may stand. */
export function checkDiagonal(options: unknown): number {
  const { k = 0 } = typeof options === "number" ? { k: options } : checkOptions(options, ["k"]);
  return checkInteger("k", k);
}

/** The number of the diagonal that each element of a matrix lies on. */
export function diagonals(backend: Backend, rows: number, columns: number): Tensor {
  return sub(iota(backend, columns), expandDims(iota(backend, rows), 1));
}

/**
 * A square matrix with ones on a diagonal and zeros elsewhere, float32 by default.
 *
 * ```ts
 * await eye(2).toArray(); // [[1, 0], [0, 1]]
 * ```
 */
export const eye: {
  <D extends AnyDType = "float32", _ extends Asked = undefined>(
    rows: number,
    options?: CreationOptions<D> & DiagonalOptions & Given<_, CreationOptions>,
  ): Tensor<Chosen<Called<D, _>>>;
  /**
   * A matrix with ones on a diagonal and zeros elsewhere, float32 by default.
   *
   * ```ts
   * await eye(2, 3, { k: 1 }).toArray(); // [[0, 1, 0], [0, 0, 1]]
   * ```
   */
  <D extends AnyDType = "float32", _ extends Asked = undefined>(
    rows: number,
    columns: number,
    options?: CreationOptions<D> & DiagonalOptions & Given<_, CreationOptions>,
  ): Tensor<Chosen<Called<D, _>>>;
} = defineOp("eye", (rows: number, ...rest: unknown[]) => {
  const [columns = rows, options, extra] = isPlainObject(rest[0]) ? [rows, ...rest] : rest;
  if (extra !== undefined) {
    throw typeError(`it takes no argument after the options, but got ${show(extra)}`);
  }
  const { k = 0, ...given } = checkOptions(options, [...CREATION_KEYS, "k"]);
  const { dtype, backend } = targetOf(given, "float32"), diagonal = checkInteger("k", k);
  const shape = [
    checkCount("the number of rows", rows),
    checkCount("the number of columns", columns),
  ];
  checkLimits(shape);
  return composite(() => astype(eq(diagonals(backend, shape[0], shape[1]), diagonal), dtype));
}, { surplus: "variadic" });

/** Options of `meshgrid`. */
export interface MeshgridOptions {
  /** With "ij" each tensor runs along the axis of its own number. "xy", the default, swaps the first two. */
  readonly indexing?: "xy" | "ij";
}

/**
 * For each tensor, a view that repeats its elements over the grid that they all span.
 *
 * ```ts
 * const [x, y] = meshgrid(tensor([1, 2]), tensor([10, 20]));
 * await x.add(y).toArray(); // [[11, 12], [21, 22]]
 * ```
 */
export const meshgrid: {
  <List extends Tensor<AnyDType>[]>(...tensors: List): List;
  /**
   * The same, with a choice of the order of the first two axes.
   *
   * ```ts
   * meshgrid(zeros(2), zeros(3), { indexing: "ij" })[0].shape; // [2, 3]
   * ```
   */
  <List extends Tensor<AnyDType>[]>(...args: [...List, MeshgridOptions]): List;
} = defineOp("meshgrid", (...args: unknown[]) => {
  const options = isPlainObject(args.at(-1)) ? args.pop() : undefined;
  const { indexing = "xy" } = checkOptions(options, ["indexing"]), tensors = args as Tensor[];
  if (indexing !== "xy" && indexing !== "ij") {
    throw rangeError(`the indexing must be "xy" or "ij", not ${show(indexing)}`);
  }
  for (const t of tensors) viewOf(t);
  const axisOf = (i: number): number => indexing === "xy" && tensors.length > 1 && i < 2 ? 1 - i : i;
  const shape = tensors.map((_, axis) => tensors[axisOf(axis)].size);
  const lineOf = (i: number): number[] => shape.map((length, axis) => axis === axisOf(i) ? length : 1);
  if (tensors.length === 0) return [];
  const backend = commonBackend(tensors);
  return composite(() =>
    tensors.map((t, i) => broadcastTo(reshape(joinDevice(backend, t), lineOf(i)), shape))
  );
}, { surplus: "variadic" });
