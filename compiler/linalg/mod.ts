// The kernels of linalg, for any backend that is a `Machine`.
import { DTYPES } from "../../dispatch/dtype.ts";
import { reshapeLayout, rowMajor, sizeOf } from "../../dispatch/layout.ts";
import type { Work } from "../../dispatch/registry.ts";
import type { LinalgKernels } from "../../dispatch/stubs.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import { bandPanelWidth } from "./band.ts";
import type { Machine, Matrix } from "./machine.ts";
import { pitchOf } from "./matrices.ts";
import { qr } from "./qr.ts";
import { eigh, svd } from "./spectral.ts";
import { pivots, solve } from "./systems.ts";
import { cholesky, solveTriangular } from "./triangular.ts";

/** Frees the machine's temporaries when `work` returns. */
export type WithMachine = (backend: unknown, work: (machine: Machine) => void) => void;

/** With one batch axis. A list of values is one column. */
function asMatrices(machine: Machine, view: View, batchRank: number): Matrix {
  const { dtype } = view, rest = view.shape.slice(batchRank);
  const shape = [
    sizeOf(view.shape.slice(0, batchRank)),
    ...rest.length === 3 ? rest : [rest[0], 1, rest[1] ?? 1],
  ];
  const layout = reshapeLayout(view, shape);
  if (layout) return viewOver(view.storage, dtype, layout);
  const copy = machine.allocate(dtype, view.shape);
  machine.copy(view, copy);
  return viewOver(copy.storage, dtype, rowMajor(shape));
}

/** More than any operand or temporary takes for one entry of the batch. */
function bytesPerEntry(matrices: readonly Matrix[]): number {
  const [rows, columns] = [1, 2].map((axis) => Math.max(...matrices.map(({ shape }) => shape[axis])));
  const own = pitchOf(rows) * (2 * (columns + bandPanelWidth(columns)) + 16) * matrices[0].shape[3];
  return DTYPES[matrices[0].dtype].bytes *
    Math.max(own, ...matrices.map(({ strides }) => Math.abs(strides[0])));
}

export function linalgKernelsOn<Memory>(withMachine: WithMachine): Omit<LinalgKernels<Memory>, "eig"> {
  /** The algorithm gets the inputs and then the outputs, in as many parts of the batch as the machine needs. */
  const kernel =
    <Attributes>(algorithm: (machine: Machine, matrices: Matrix[], attributes: Attributes) => void) =>
    ({ backend, inputs, outputs, attributes }: Work<Attributes, Memory>): void =>
      withMachine(backend, (outer) => {
        const views = [...inputs, ...outputs] as View[], batchRank = views[0].shape.length - 3;
        const matrices = views.map((view) => asMatrices(outer, view, batchRank)), [batch] = matrices[0].shape;
        const step = Math.max(1, Math.floor(outer.maxBytes / bytesPerEntry(matrices)));
        for (let first = 0; first < batch; first += step) {
          const part = matrices.map(({ storage, dtype, shape, strides, offset }) => {
            const own = shape.with(0, Math.min(step, batch - first));
            return viewOver(storage, dtype, { shape: own, strides, offset: offset + first * strides[0] });
          });
          withMachine(backend, (machine) => algorithm(machine, part, attributes));
        }
      });
  return {
    solve: kernel((machine, [a, b, x]) => solve(machine, a, b, x)),
    solveTriangular: kernel((machine, [a, b, x], { upper }) => solveTriangular(machine, a, b, x, upper)),
    pivots: kernel((machine, [a, diagonal]) => pivots(machine, a, diagonal)),
    cholesky: kernel((machine, [a, l]) => cholesky(machine, a, l)),
    qr: kernel((machine, [a, q, r]) => qr(machine, a, q, r)),
    eigh: kernel((machine, [a, values, vectors]) => eigh(machine, a, values, vectors)),
    svd: kernel((machine, [a, s, u, vh]) => svd(machine, a, s, u, vh)),
  };
}
