// The kernels of linalg: unblocked algorithms, on a float64 copy of one matrix at a time.
import { sizeOf } from "../../../dispatch/layout.ts";
import type { LinalgKernels } from "../../../dispatch/stubs.ts";
import type { View } from "../../../dispatch/view.ts";
import { elementsOf, placesOf, type ReferenceKernel } from "../elements.ts";
import { eig } from "./eig.ts";
import { cholesky, pivots, solve, solveTriangular } from "./elimination.ts";
import { eigh, svd } from "./jacobi.ts";
import { Matrix } from "./matrix.ts";
import { triangulate } from "./reflections.ts";

/** What gives each matrix of a stack. */
function readerOf(view: View<ArrayBuffer>): (index: number) => Matrix {
  const elements = elementsOf(view) as Float32Array | Float64Array;
  const starts = placesOf(view.shape.slice(0, -3), view.strides);
  const [rows, columns, parts] = view.shape.slice(-3), [ofRow, ofColumn, ofPart] = view.strides.slice(-3);
  return (index) => {
    const matrix = new Matrix(rows, columns, parts === 1);
    for (let i = 0, next = 0; i < rows; i++) {
      for (
        let j = 0, at = view.offset + starts[index] + i * ofRow;
        j < columns;
        j++, next++, at += ofColumn
      ) {
        matrix.re[next] = elements[at];
        if (parts === 2) matrix.im[next] = elements[at + ofPart];
      }
    }
    return matrix;
  };
}

/** Each output takes as many of its result's first elements as it has room for. */
function eachMatrix<Attributes = undefined>(
  compute: (matrices: Matrix[], outputs: readonly View[], attributes: Attributes) => Matrix[],
): ReferenceKernel<Attributes> {
  return ({ inputs, outputs, attributes }) => {
    const views = inputs as View<ArrayBuffer>[],
      readers = views.map(readerOf),
      rank = views[0].shape.length - 3;
    const count = sizeOf(views[0].shape.slice(0, rank)), targets = outputs.map(elementsOf);
    for (let index = 0; index < count; index++) {
      const results = compute(readers.map((read) => read(index)), outputs, attributes);
      targets.forEach((target, which) => {
        const { re, im, isReal } = results[which], size = sizeOf(outputs[which].shape.slice(rank));
        for (let i = 0, at = index * size; at < (index + 1) * size; i++) {
          target[at++] = re[i];
          if (!isReal) target[at++] = im[i];
        }
      });
    }
  };
}

export const linalgKernels: LinalgKernels<ArrayBuffer> = {
  solve: eachMatrix(([a, b]) => [solve(a, b)]),
  solveTriangular: eachMatrix(([a, b], _, { upper }) => [solveTriangular(a, b, upper)]),
  pivots: eachMatrix(([a]) => [pivots(a)]),
  cholesky: eachMatrix(([a]) => [cholesky(a)]),
  qr: eachMatrix(([a], [q]) => [triangulate(a, q.shape.at(-2)!), a]),
  eigh: eachMatrix(([a]) => eigh(a)),
  svd: eachMatrix(([a]) => svd(a)),
  eig: eachMatrix(([a], outputs) => eig(a, outputs.length > 1)),
};
