// Views of matrices on the host, and the sizes that the algorithms choose by them.
import { type DType, DTYPES } from "../../dispatch/dtype.ts";
import { viewOver } from "../../dispatch/view.ts";
import type { Launch, Machine, Matrix } from "./machine.ts";

export const rowsOf = ({ shape }: Matrix): number => shape.at(-3)!;
export const columnsOf = ({ shape }: Matrix): number => shape.at(-2)!;
export const partsOf = ({ shape }: Matrix): number => shape.at(-1)!;

function relaid(a: Matrix, shape: readonly number[], strides: readonly number[], shift = 0): Matrix {
  return viewOver(a.storage, a.dtype, { shape, strides, offset: a.offset + shift });
}

/** The rows from `top` to below `bottom` and the columns from `left` to below `right`, as far as there are any. */
export function block(a: Matrix, top: number, bottom: number, left = 0, right = Infinity): Matrix {
  const [batch, rows, columns, parts] = a.shape, { strides } = a;
  const shape = [batch, Math.min(bottom, rows) - top, Math.min(right, columns) - left, parts];
  return relaid(a, shape, strides, top * strides[1] + left * strides[2]);
}

export function columns(a: Matrix, left: number, right = Infinity): Matrix {
  return block(a, 0, Infinity, left, right);
}

/** Every second column, from `first` on. */
export function alternateColumns(a: Matrix, first: number): Matrix {
  const rest = columns(a, first);
  return relaid(
    rest,
    rest.shape.with(2, Math.ceil(columnsOf(rest) / 2)),
    a.strides.with(2, 2 * a.strides[2]),
  );
}

export function transposed(a: Matrix): Matrix {
  const swap = (list: readonly number[]): number[] => list.with(-3, list.at(-2)!).with(-2, list.at(-3)!);
  return relaid(a, swap(a.shape), swap(a.strides));
}

export function upsideDown(a: Matrix): Matrix {
  return relaid(a, a.shape, a.strides.with(1, -a.strides[1]), (rowsOf(a) - 1) * a.strides[1]);
}

/** With rows and columns in reverse, an upper triangle is a lower one. */
export function reversed(a: Matrix): Matrix {
  return upsideDown(transposed(upsideDown(transposed(a))));
}

/** The rows in bands of one height, one for each group of a launch. */
export function bands(a: Matrix, height: number): Matrix {
  const shape = a.shape.toSpliced(1, 1, rowsOf(a) / height, height);
  return relaid(a, shape, a.strides.toSpliced(1, 0, height * a.strides[1]));
}

/** The real or imaginary parts, without the last axis. */
export function plane(a: Matrix, part: number): Matrix {
  return relaid(a, a.shape.slice(0, -1), a.strides.slice(0, -1), part * a.strides.at(-1)!);
}

/** Long columns start on cache lines, and never a large power of two apart, where they would share cache sets. */
export function pitchOf(rows: number): number {
  return rows <= 32 ? rows : (Math.ceil(rows / 16) | 1) * 16;
}

/** A temporary for `like`'s batch, stored by columns and with its parts apart. */
export function newMatrix(
  machine: Machine,
  like: Matrix,
  rows: number,
  columns: number,
  { parts = partsOf(like), dtype = like.dtype }: { parts?: number; dtype?: DType } = {},
): Matrix {
  const [batch] = like.shape, pitch = pitchOf(rows), size = pitch * columns;
  const strides = [size * parts, 1, pitch, size];
  return relaid(machine.allocate(dtype, [batch, parts, size]), [batch, rows, columns, parts], strides);
}

/** A temporary copy, which may be changed. */
export function workingCopy(machine: Machine, from: Matrix): Matrix {
  const to = newMatrix(machine, from, rowsOf(from), columnsOf(from));
  machine.copy(from, to);
  return to;
}

function elementBytes(a: Matrix): number {
  return DTYPES[a.dtype].bytes * partsOf(a);
}

/** How many columns one routine factors before a product takes over. */
export function panelWidth(a: Matrix): number {
  return elementBytes(a) > 8 ? 16 : 32;
}

/** Small lengths come in few classes, each with its own kernels. */
export function classOf(length: number): number {
  return Math.max(4, 2 ** Math.ceil(Math.log2(length)));
}

/** How many rows fit into a tile below a square of this side. */
export function spareRows(machine: Machine, a: Matrix, side: number): number {
  return 2 ** Math.floor(Math.log2(machine.tileBytes / elementBytes(a) / side - side - 1));
}

/** A few threads for a small matrix, so that many share a workgroup, or else a whole one. */
export function threadsFor(rows: number): Launch["threads"] {
  return rows <= 16 ? [classOf(rows), 1] : [32, 8];
}
