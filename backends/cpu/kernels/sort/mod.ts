// Sorts and top-k: which rows go to which kernel. The results are exact, so the work may be cut in any way.
import { rowMajor, sizeOf } from "../../../../dispatch/layout.ts";
import type { SortAttributes } from "../../../../dispatch/stubs.ts";
import { viewOver } from "../../../../dispatch/view.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import type { CpuKernel, CpuView } from "../define.ts";
import { copyInto, dense } from "../map.ts";
import { type Temporary, withTemporaries } from "../temporaries.ts";
import type { Order } from "./keys.ts";
import { type Rows, sortLongRows } from "./long_rows.ts";
import { searchsorted } from "./search.ts";
import { MAX_BUFFER, sortPieces } from "./short_rows.ts";

/** A row is cut into pieces only if each is this many times longer than what is kept of it. */
const MIN_PIECE_FACTOR = 256, MIN_PIECE = 2 ** 14;

function asMatrix({ storage, dtype, shape, offset }: CpuView): CpuView {
  const length = shape.at(-1)!;
  return viewOver(storage, dtype, { ...rowMajor([sizeOf(shape) / length, length]), offset });
}

function selectFirst(
  order: Order,
  values: CpuView,
  to: Partial<Rows>,
  keep: number,
  temporary: Temporary,
): void {
  const [rows, length] = values.shape, { maxThreads } = values.storage.backend as Cpu;
  const pieces = Math.floor(
    Math.min(Math.max(8, 4 * maxThreads) / rows, length / Math.max(MIN_PIECE, MIN_PIECE_FACTOR * keep)),
  );
  if (pieces < 2) return sortPieces(order, { values }, to, 1, keep);
  const shape = [rows, pieces * keep],
    best = { values: temporary(order.dtype, shape), indices: temporary("int32", shape) };
  sortPieces(order, { values }, best, pieces, keep);
  sortPieces(order, best, to, 1, keep);
}

function sortWhole(
  order: Order,
  values: CpuView,
  to: Partial<Rows>,
  keep: number,
  temporary: Temporary,
): void {
  const { shape } = values, isWhole = keep === shape[1];
  const sorted = sortLongRows(order, values, {
    values: isWhole && to.values || temporary(order.dtype, shape),
    indices: to.indices && (isWhole ? to.indices : temporary("int32", shape)),
  }, temporary);
  for (const part of ["values", "indices"] as const) {
    const output = to[part];
    if (output && sorted[part] !== output) copyInto({ ...sorted[part]!, shape: output.shape }, output);
  }
}

function sortKernel(...parts: (keyof Rows)[]): CpuKernel<SortAttributes> {
  return ({ backend, inputs, outputs, attributes: { descending } }) =>
    withTemporaries(backend, (temporary) => {
      const input = inputs[0] as CpuView,
        { dtype } = input,
        values = asMatrix(dense(input, dtype, temporary));
      const to = Object.fromEntries(parts.map((part, i) => [part, asMatrix(outputs[i])]));
      const keep = outputs[0].shape.at(-1)!, length = values.shape[1];
      const isShort = length <= MAX_BUFFER || (keep <= MAX_BUFFER / 4 && keep <= length / 64);
      (isShort ? selectFirst : sortWhole)({ dtype, descending }, values, to, keep, temporary);
    });
}

export const sortKernels = {
  sort: sortKernel("values"),
  argsort: sortKernel("indices"),
  topk: sortKernel("values", "indices"),
  searchsorted,
};
