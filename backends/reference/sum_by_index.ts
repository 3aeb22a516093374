// Counts indices, or sums terms by index. Each loop is written out on its own, so that V8 profiles it apart.
import { isBigInteger, isFloat } from "../../dispatch/dtype.ts";
import { indexError } from "../../dispatch/errors.ts";
import type { SumByIndexAttributes } from "../../dispatch/stubs.ts";
import type { Elements } from "../../dispatch/typed_arrays.ts";
import type { View } from "../../dispatch/view.ts";
import { withDense } from "./cast.ts";
import { elementsOf, type ReferenceKernel } from "./elements.ts";

/** Adds row `i` of the terms, which start at `from`, to row `positions[i]` of the totals, which start at `to`. */
type Loop<T> = (totals: T, to: number, terms: T, from: number, positions: Int32Array, inner: number) => void;

const addNumbers: Loop<Float32Array | Float64Array | Int32Array> = (
  totals,
  to,
  terms,
  from,
  positions,
  inner,
) => {
  for (let i = 0; i < positions.length; i++) {
    for (let at = to + positions[i] * inner, end = at + inner; at < end; at++) totals[at] += terms[from++];
  }
};

const addBigints: Loop<BigInt64Array> = (totals, to, terms, from, positions, inner) => {
  for (let i = 0; i < positions.length; i++) {
    for (let at = to + positions[i] * inner, end = at + inner; at < end; at++) {
      totals[at] = BigInt.asIntN(64, totals[at] + terms[from++]);
    }
  }
};

/** Checks the indices and counts each from the front. */
function positionsOf(
  indices: View<ArrayBuffer>,
  length: number,
  { wraps }: SumByIndexAttributes,
): Int32Array {
  const positions = new Int32Array(indices.shape[0]), least = wraps ? -length : 0;
  const refuse = (index: number | bigint): never => {
    throw indexError(length, index);
  };
  withDense(indices, indices.dtype, (dense) => {
    const given: Elements = elementsOf(dense), count = positions.length;
    if (isBigInteger(dense.dtype)) {
      for (let i = 0; i < count; i++) positions[i] = clampToWord(given[i] as bigint);
    } else positions.set((given as Int32Array).subarray(0, count));
    // A uint32 past 2^31 has become negative.
    const lowest = dense.dtype === "uint32" ? 0 : least;
    for (let i = 0; i < count; i++) {
      const position = positions[i];
      if (position < lowest || position >= length) refuse(given[i]);
      if (position < 0) positions[i] = position + length;
    }
  });
  return positions;
}

/** What int32 cannot hold becomes its least value, which is out of range for any length. */
function clampToWord(index: bigint): number {
  const value = Number(index);
  return value === (value | 0) ? value : -(2 ** 31);
}

export const sumByIndex: ReferenceKernel<SumByIndexAttributes> = (
  { inputs, outputs: [output], attributes },
) => {
  const [indices, terms] = inputs as View<ArrayBuffer>[], { dtype, shape: [outer, length, inner] } = output;
  const positions = positionsOf(indices, length, attributes), { memory } = output.storage;
  if (isFloat(dtype)) (elementsOf(output) as Float32Array).fill(-0);
  else new Uint8Array(memory).fill(0);
  if (!terms) {
    const counts = new Int32Array(memory);
    for (let i = 0; i < positions.length; i++) counts[positions[i]]++;
    return;
  }
  withDense(terms, dtype, (dense) => {
    const add: Loop<never> = isBigInteger(dtype) ? addBigints : addNumbers;
    const [totals, values] = [output, dense].map(elementsOf) as never[];
    for (let i = 0; i < outer; i++) {
      add(totals, i * length * inner, values, i * positions.length * inner, positions, inner);
    }
  });
};
