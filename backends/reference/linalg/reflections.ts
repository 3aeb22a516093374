// Householder reflections, and the two forms that they give a matrix.
import { assign, divide, dot, entry, lengthOf, type Line, setEntry, subtract, unitScaleOf } from "./lines.ts";
import { Matrix } from "./matrix.ts";
import { type Complex, conjugate, minus, ONE, over, real, scaled, times, ZERO } from "./numbers.ts";

/** I - tau v vᴴ, which acts on the last entries of a line. */
interface Reflection {
  readonly v: Line;
  readonly tau: Complex;
}

/** Leaves in `x` one real entry and then zeros, and gives the reflection that takes that to what `x` was. */
function collapse(x: Line): Reflection {
  const v = Matrix.ofColumns([x]).all(), scale = unitScaleOf(x);
  assign(v, v, (value) => scaled(value, scale));
  const first = entry(v, 0), rest = lengthOf({ ...v, start: 1, length: v.length - 1 });
  if (rest === 0 && first.im === 0) return { v, tau: ZERO };
  const length = Math.hypot(first.re, first.im, rest);
  const image = real(first.re < 0 || Object.is(first.re, -0) ? length : -length);
  divide(v, minus(first, image));
  setEntry(v, 0, ONE);
  assign(x, x, () => ZERO);
  setEntry(x, 0, real(image.re / scale));
  return { v, tau: over(minus(image, first), image) };
}

function inverse({ v, tau }: Reflection): Reflection {
  return { v, tau: conjugate(tau) };
}

/** Multiplies the columns of `a`, from the `first` on, by the reflection. */
function reflectColumns({ v, tau }: Reflection, a: Matrix, first: number): void {
  for (let j = first; j < a.columns; j++) {
    const column = a.column(j, a.rows - v.length);
    subtract(column, times(tau, dot(v, column)), v);
  }
}

/** The first columns of the product of the reflections. */
function productOf(reflections: readonly Reflection[], { rows, isReal }: Matrix, columns: number): Matrix {
  const q = Matrix.identity(rows, columns, isReal);
  for (const reflection of reflections.toReversed()) {
    reflectColumns(reflection, q, rows - reflection.v.length);
  }
  return q;
}

/** Turns `a` into R, and gives so many columns of Q. */
export function triangulate(a: Matrix, columns: number): Matrix {
  const reflections = Array.from({ length: Math.min(a.rows, a.columns) }, (_, k) => {
    const reflection = collapse(a.column(k, k));
    reflectColumns(inverse(reflection), a, k + 1);
    return reflection;
  });
  return productOf(reflections, a, columns);
}

/** Turns `a` into Qᴴ a Q, which is zero below its first subdiagonal, and gives Q if it is wanted. */
export function toHessenberg(a: Matrix, withQ: boolean): Matrix | undefined {
  const reflections = Array.from({ length: a.rows - 1 }, (_, k) => {
    const reflection = collapse(a.column(k, k + 1)), { v, tau } = reflection;
    reflectColumns(inverse(reflection), a, k + 1);
    const adjoint = Matrix.ofColumns([v]).adjoint().all();
    for (let i = 0; i < a.rows; i++) {
      subtract(a.row(i, k + 1), times(tau, dot(adjoint, a.row(i, k + 1))), adjoint);
    }
    return reflection;
  });
  return withQ ? productOf(reflections, a, a.rows) : undefined;
}
