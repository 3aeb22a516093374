// The sorting kernels. Short rows are merged in shared memory, and long ones get an LSD radix sort: for each
// byte of the key, count, sum and scatter. Where few elements are kept, a radix select comes first.
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import type { SortAttributes } from "../../../../dispatch/stubs.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { GpuView } from "../access.ts";
import { copyInto, withWorkspace, type Workspace } from "../workspace.ts";
import { inBatches, reshaped } from "./batches.ts";
import { allocateTally } from "./count.ts";
import { bitsOf, type Ordering, orderingOf } from "./keys.ts";
import { SHORT_ROW } from "./merge.ts";
import { type Job, type Source, type Target, temporary } from "./rows.ts";
import { sortByDigit } from "./scatter.ts";
import { searchsorted } from "./search.ts";
import { selectFront } from "./select.ts";
import { sortShortRows } from "./short_rows.ts";

function allocateRows(job: Job, length: number): Source {
  const size = job.rows * length;
  return {
    values: temporary(job, job.ordering.type, size),
    indices: job.target.indices && temporary(job, "uint32", size),
  };
}

/**
 * The passes between the first and the last go there and back between two spares. So the device can leave out a pair of
 * them whose bytes are alike in all keys, as the upper ones of ids and timestamps are.
 */
function radixSort(job: Job): void {
  const { length, ordering: { type, bytes } } = job, spares: Source[] = [];
  const form = { type, digit: "byte" } as const, pass = { ...job, ...allocateTally(job) };
  let { source } = job;
  for (let byte = 0; byte < bytes - 1; byte++) {
    const target = spares[byte % 2] ??= allocateRows(job, length);
    const onlyFor = byte === 0 ? undefined : 0b11 << byte - 1 + byte % 2;
    sortByDigit(form, { ...pass, source, target, keep: length, shift: 8 * byte, onlyFor });
    source = target;
  }
  sortByDigit(form, { ...pass, source, shift: 8 * (bytes - 1) });
}

function sortRows(job: Job): void {
  const { length, keep, ordering } = job;
  if (length <= SHORT_ROW[ordering.type]) return sortShortRows(job);
  if (keep > length / 4) return radixSort(job);
  const front = allocateRows(job, keep);
  selectFront({ ...job, target: front });
  sortRows({ ...job, source: front, length: keep });
}

/** What each output of a stub is. */
type Parts = readonly (keyof Target)[];

/** The views are matrices. Narrow elements are sorted as whole words. */
function sortBatch(space: Workspace, ordering: Ordering, parts: Parts, [input, ...outputs]: GpuView[]): void {
  const [rows, length] = input.shape, keep = outputs[0].shape[1];
  const written = outputs.map((output, i) => {
    const isDirect = output.offset === 0 && (parts[i] === "indices" || output.dtype === ordering.type);
    return isDirect ? output : space.allocate(parts[i] === "values" ? ordering.type : "uint32", output.shape);
  });
  const source = { values: space.bind(space.dense(input, ordering.type)) };
  const target = Object.fromEntries(parts.map((part, i) => [part, space.bind(written[i])]));
  sortRows({ space, ordering, rows, length, keep, source, target });
  outputs.forEach((output, i) => written[i] !== output && copyInto(written[i], output));
}

function sortKernel(parts: Parts): Kernel<SortAttributes, GpuMemory> {
  return ({ backend, inputs, outputs, attributes }) =>
    withWorkspace(backend, (space) => {
      const input = inputs[0] as GpuView, ordering = orderingOf(input.dtype, attributes.descending);
      const length = input.shape.at(-1)!, rows = sizeOf(input.shape) / length;
      const matrices = [space.dense(bitsOf(input)), ...outputs.map(bitsOf)]
        .map((view) => reshaped(view, [rows, view.shape.at(-1)!]));
      inBatches(space.gpu, length * Math.max(ordering.bytes, 4), matrices, (batch) => {
        withWorkspace(backend, (own) => sortBatch(own, ordering, parts, batch));
      });
    });
}

export const sortKernels = {
  sort: sortKernel(["values"]),
  argsort: sortKernel(["indices"]),
  topk: sortKernel(["values", "indices"]),
  searchsorted,
};
