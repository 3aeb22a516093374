import { assign, type Elements, type Line } from "./lines.ts";
import { type Complex, conjugate, ONE } from "./numbers.ts";

const SLAB_LENGTH = 4096;

let slab = new ArrayBuffer(8 * SLAB_LENGTH), used = 0;

/** A buffer of its own costs a small matrix more than its arithmetic does, so many are cut from one. */
function zeros(length: number): Float64Array {
  if (length > SLAB_LENGTH / 8) return new Float64Array(length);
  if (used + length > SLAB_LENGTH) slab = new ArrayBuffer(8 * SLAB_LENGTH), used = 0;
  used += length;
  return new Float64Array(slab, 8 * (used - length), length);
}

/** A row-major matrix in float64, which starts as zeros. */
export class Matrix implements Elements {
  readonly re: Float64Array;
  readonly im: Float64Array;

  constructor(readonly rows: number, readonly columns: number, public isReal: boolean) {
    this.re = zeros(rows * columns);
    this.im = zeros(rows * columns);
  }

  static identity(rows: number, columns: number, isReal: boolean): Matrix {
    const matrix = new Matrix(rows, columns, isReal);
    for (let i = 0; i < Math.min(rows, columns); i++) matrix.set(i, i, ONE);
    return matrix;
  }

  /** A matrix whose columns are copies of these lines, which are alike. */
  static ofColumns(lines: readonly Line[]): Matrix {
    const matrix = new Matrix(lines[0].length, lines.length, lines[0].of.isReal);
    lines.forEach((line, j) => assign(matrix.column(j), line));
    return matrix;
  }

  static ofReals(values: readonly number[]): Matrix {
    const matrix = new Matrix(values.length, 1, true);
    matrix.re.set(values);
    return matrix;
  }

  at(i: number, j: number): Complex {
    return { re: this.re[i * this.columns + j], im: this.im[i * this.columns + j] };
  }

  set(i: number, j: number, value: Complex): void {
    this.re[i * this.columns + j] = value.re;
    if (!this.isReal) this.im[i * this.columns + j] = value.im;
  }

  row(i: number, from = 0, to = this.columns): Line {
    return { of: this, start: i * this.columns + from, step: 1, length: to - from };
  }

  column(j: number, from = 0, to = this.rows): Line {
    return { of: this, start: from * this.columns + j, step: this.columns, length: to - from };
  }

  diagonal(): Line {
    return { of: this, start: 0, step: this.columns + 1, length: Math.min(this.rows, this.columns) };
  }

  all(): Line {
    return { of: this, start: 0, step: 1, length: this.re.length };
  }

  /** The conjugate transpose. */
  adjoint(): Matrix {
    const matrix = new Matrix(this.columns, this.rows, this.isReal);
    for (let i = 0; i < this.rows; i++) assign(matrix.column(i), this.row(i), conjugate);
    return matrix;
  }
}
