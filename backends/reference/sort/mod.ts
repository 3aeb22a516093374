// Sorting and searching, on keys.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import type { SearchAttributes, SortAttributes } from "../../../dispatch/stubs.ts";
import type { View } from "../../../dispatch/view.ts";
import { withDense } from "../cast.ts";
import { elementsOf, type ReferenceKernel, unitsOf } from "../elements.ts";
import { allocateKeys, type Keys, readKeys } from "./keys.ts";
import { RowSorter } from "./row_sorter.ts";

function keysOf({ dtype, shape, storage }: View<ArrayBuffer>, descending = false): Keys {
  const keys = allocateKeys(dtype, sizeOf(shape));
  readKeys(keys, dtype, storage.memory, 0, descending);
  return keys;
}

/** Fills `output` with the bits at `indices` of each row of `input`. */
function gatherRows(input: View<ArrayBuffer>, indices: Int32Array, output: View<ArrayBuffer>): void {
  const { bytes } = DTYPES[input.dtype], from = unitsOf(input), to = unitsOf(output);
  const length = input.shape.at(-1)!, keep = output.shape.at(-1)!, size = sizeOf(output.shape);
  for (let at = 0, start = 0; at < size; start += length) {
    const end = at + keep;
    if (bytes < 8) { for (; at < end; at++) to[at] = from[start + indices[at]]; }
    for (; at < end; at++) {
      to[2 * at] = from[2 * (start + indices[at])];
      to[2 * at + 1] = from[2 * (start + indices[at]) + 1];
    }
  }
}

function sortKernel(op: "sort" | "argsort" | "topk"): ReferenceKernel<SortAttributes> {
  return ({ inputs, outputs, attributes }) =>
    withDense(inputs[0] as View<ArrayBuffer>, inputs[0].dtype, (input) => {
      const length = input.shape.at(-1)!, keep = outputs[0].shape.at(-1)!, size = sizeOf(outputs[0].shape);
      const keys = keysOf(input, attributes.descending), sorter = new RowSorter(length);
      const indices = op === "sort" ? new Int32Array(size) : new Int32Array(outputs.at(-1)!.storage.memory);
      for (let at = 0, start = 0; at < size; at += keep, start += length) {
        const order = sorter.sort(keys, start, keep);
        for (let i = 0; i < keep; i++) indices[at + i] = order[i];
      }
      if (op !== "argsort") gatherRows(input, indices, outputs[0]);
    });
}

/** Reading one key alone costs about as much as reading this many in a run. */
const LONE_KEY_COST = 64;

const searchsorted: ReferenceKernel<SearchAttributes> = ({ inputs, outputs: [output], attributes }) => {
  const sorted = inputs[0] as View<ArrayBuffer>, values = inputs[1], { right } = attributes;
  const { dtype, offset, storage, shape: [length], strides: [stride] } = sorted, size = sizeOf(output.shape);
  const wanted = values.kind === "view" ? withDense(values, dtype, keysOf) : allocateKeys(dtype, 1);
  if (values.kind === "scalar") readKeys(wanted, dtype, elementsOf(values).buffer, 0);
  // A few searches read only the keys that they probe.
  const isSparse = size * Math.log2(length) * LONE_KEY_COST < length;
  const keys = isSparse ? allocateKeys(dtype, 1) : withDense(sorted, dtype, keysOf), { high, low } = keys;
  const places = new Int32Array(output.storage.memory);
  for (let i = 0; i < size; i++) {
    const ownHigh = wanted.high[i] >>> 0, ownLow = low ? wanted.low![i] >>> 0 : 0;
    let start = 0, end = length;
    while (start < end) {
      const middle = start + end >>> 1, at = isSparse ? 0 : middle;
      if (isSparse) readKeys(keys, dtype, storage.memory, offset + middle * stride);
      const excess = (high[at] >>> 0) - ownHigh || (low ? (low[at] >>> 0) - ownLow : 0);
      if (excess < 0 || right && excess === 0) start = middle + 1;
      else end = middle;
    }
    places[i] = start;
  }
};

export const sorting = {
  sort: sortKernel("sort"),
  argsort: sortKernel("argsort"),
  topk: sortKernel("topk"),
  searchsorted,
};
