// Tensors whose elements depend on their row and column.
import type { Backend } from "../../dispatch/backend.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits } from "../../dispatch/layout.ts";
import { checkCount, checkInteger, checkOptions, isPlainObject } from "../core/arguments.ts";
import { checkMatrices, expandDims } from "../shape/axes.ts";
import { astype } from "../elementwise/cast.ts";
import { composite } from "../core/composite.ts";
import { CREATION_KEYS, type CreationOptions, targetOf } from "./filled.ts";
import { eq, ge, le, sub, where } from "../elementwise/primitives.ts";
import { joinDevice } from "../core/join_device.ts";
import { gatherOperands } from "../core/operands.ts";
import { iota } from "./ranges.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { broadcastTo, reshape } from "../shape/views.ts";

/** A diagonal: 0 is the main one and the default, and positive ones lie above it. */
export interface DiagonalOptions {
  /** The number of the diagonal. */
  readonly k?: number;
}

/** The number of the diagonal that each element of a matrix lies on. */
function diagonals(op: string, backend: Backend, rows: number, columns: number): Tensor {
  return sub(iota(op, backend, columns), expandDims(iota(op, backend, rows), 1));
}

/**
 * A square matrix with ones on a diagonal and zeros elsewhere, float32 by default.
 *
 * ```ts
 * await eye(2).toArray(); // [[1, 0], [0, 1]]
 * ```
 */
export function eye<D extends DType = "float32">(
  rows: number,
  options?: CreationOptions<D> & DiagonalOptions,
): Tensor<NoInfer<D>>;
/**
 * A matrix with ones on a diagonal and zeros elsewhere, float32 by default.
 *
 * ```ts
 * await eye(2, 3, { k: 1 }).toArray(); // [[0, 1, 0], [0, 0, 1]]
 * ```
 */
export function eye<D extends DType = "float32">(
  rows: number,
  columns: number,
  options?: CreationOptions<D> & DiagonalOptions,
): Tensor<NoInfer<D>>;
export function eye(rows: number, ...rest: unknown[]): Tensor {
  const op = "eye", [columns = rows, options, extra] = isPlainObject(rest[0]) ? [rows, ...rest] : rest;
  if (extra !== undefined) {
    throw typeError(op, `it takes no argument after the options, but got ${show(extra)}`);
  }
  const { k = 0, ...given } = checkOptions(op, options, [...CREATION_KEYS, "k"]);
  const { dtype, backend } = targetOf(op, given, "float32"), diagonal = checkInteger(op, "k", k);
  const shape = [
    checkCount(op, "the number of rows", rows),
    checkCount(op, "the number of columns", columns),
  ];
  checkLimits(op, shape);
  return composite(op, () => astype(eq(diagonals(op, backend, shape[0], shape[1]), diagonal), dtype));
}

function triangle<D extends DType>(op: string, t: Tensor<D>, options: unknown, keeps: typeof le): Tensor<D> {
  const [rows, columns] = checkMatrices(op, t), { backend } = viewOf(op, t).storage;
  const { k = 0 } = checkOptions(op, typeof options === "number" ? { k: options } : options, ["k"]);
  const diagonal = checkInteger(op, "k", k);
  return composite(
    op,
    () => where(keeps(diagonals(op, backend, rows, columns), diagonal), t as Tensor, false) as Tensor<D>,
  );
}

/**
 * `t` with zeros above a diagonal of its last two axes. A bare number stands for `{ k }`.
 *
 * ```ts
 * await tril(tensor([[1, 2], [3, 4]])).toArray(); // [[1, 0], [3, 4]]
 * ```
 */
export function tril<D extends DType>(t: Tensor<D>, options?: DiagonalOptions | number): Tensor<D> {
  return triangle("tril", t, options, le);
}

/**
 * `t` with zeros below a diagonal of its last two axes. A bare number stands for `{ k }`.
 *
 * ```ts
 * await triu(tensor([[1, 2], [3, 4]])).toArray(); // [[1, 2], [0, 4]]
 * ```
 */
export function triu<D extends DType>(t: Tensor<D>, options?: DiagonalOptions | number): Tensor<D> {
  return triangle("triu", t, options, ge);
}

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
export function meshgrid<List extends Tensor[]>(...tensors: List): List;
/**
 * The same, with a choice of the order of the first two axes.
 *
 * ```ts
 * meshgrid(zeros(2), zeros(3), { indexing: "ij" })[0].shape; // [2, 3]
 * ```
 */
export function meshgrid<List extends Tensor[]>(...args: [...List, MeshgridOptions]): List;
export function meshgrid(...args: unknown[]): Tensor[] {
  const op = "meshgrid", options = isPlainObject(args.at(-1)) ? args.pop() : undefined;
  const { indexing = "xy" } = checkOptions(op, options, ["indexing"]), tensors = args as Tensor[];
  if (indexing !== "xy" && indexing !== "ij") {
    throw rangeError(op, `the indexing must be "xy" or "ij", not ${show(indexing)}`);
  }
  for (const t of tensors) viewOf(op, t);
  const axisOf = (i: number): number => indexing === "xy" && tensors.length > 1 && i < 2 ? 1 - i : i;
  const shape = tensors.map((_, axis) => tensors[axisOf(axis)].size);
  const lineOf = (i: number): number[] => shape.map((length, axis) => axis === axisOf(i) ? length : 1);
  if (tensors.length === 0) return [];
  const { backend } = gatherOperands(op, tensors);
  return composite(
    op,
    () => tensors.map((t, i) => broadcastTo(reshape(joinDevice(op, backend, t), lineOf(i)), shape)),
  );
}

/** The triangles as methods. */
export interface TriangleMethods {
  /** This tensor with zeros above a diagonal of its last two axes. */
  tril<D extends DType>(this: Tensor<D>, options?: DiagonalOptions | number): Tensor<D>;
  /** This tensor with zeros below a diagonal of its last two axes. */
  triu<D extends DType>(this: Tensor<D>, options?: DiagonalOptions | number): Tensor<D>;
}

export const triangleMethods = { tril, triu };
