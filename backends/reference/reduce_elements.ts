// Walks a reduction's elements in an order that suits the cache.
import type { DType } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { planReduction } from "../../dispatch/plan.ts";
import { eachPosition } from "../../dispatch/plan_moves.ts";
import { type Elements, STORED_ARRAYS } from "../../dispatch/typed_arrays.ts";
import type { View } from "../../dispatch/view.ts";
import { elementsOf, unchanged, type Value } from "./elements.ts";
import type { ScalarFunction } from "./loop_template.ts";
import { loopFor } from "./map_elements.ts";
import { type Folding, reduceLoops } from "./reduce_template.ts";

/** Adds up the values of a result's runs. */
export interface Totals {
  /** Moves the first `width` sums into the totals, and leaves zeros. */
  absorb(sums: Float64Array, width: number): void;
  /** The totals, in `runs.dtype`. They last until `clear`. */
  result(): Elements;
  clear(): void;
}

/** One reduction of one dtype. */
export interface Reduction extends Folding {
  /** Whether a search's result is the index of the best element. */
  readonly givesIndex?: boolean;
  /** Whether the elements must come by their indices, however they lie in memory. */
  readonly inOrder?: boolean;
  /** The first value of what is gathered. */
  readonly identity: Value;
  /** After each `length` elements, a sum goes into wider totals and starts again. */
  readonly runs?: { readonly length: number; readonly dtype: DType; totals(slots: number): Totals };
  /** Makes a result of its total and the count of its elements. */
  readonly finish?: ScalarFunction;
}

/** This many neighbouring results are gathered together where the elements run across them. */
const BAND = 4096;
/** Rows this short are also gathered together, since starting a loop for each would cost more than it does. */
const SHORT_ROW = 64;
const SHORT_ROW_BAND = 256;
/** Longer rows take a loop each, and share the cost of starting and storing their results. */
const LONG_ROW_BAND = 16;
const NO_ROWS = [0, 0, 0];

export function reduceElements(
  reduction: Reduction,
  input: View<ArrayBuffer>,
  axes: readonly number[],
  output: View<ArrayBuffer>,
): void {
  const { givesIndex, identity, runs, finish = unchanged } = reduction;
  const { iteration: { shape, walks }, keptRank } = planReduction(
    input.shape,
    axes,
    [input, output],
    input,
    reduction,
  );
  const column = keptRank - 1, row = shape.length - 1, count = sizeOf(shape.slice(keptRank));
  const [columnStep, rowStep, outputStep] = [
    walks[0].strides[column],
    walks[0].strides[row],
    walks[1].strides[column],
  ];
  const runsAcross = Math.abs(columnStep) < Math.abs(rowStep);
  const columns = shape[column] >= 8 && (runsAcross || shape[row] <= SHORT_ROW);
  const band = Math.min(shape[column], !columns ? LONG_ROW_BAND : runsAcross ? BAND : SHORT_ROW_BAND);
  const runLength = runs?.length ?? count;

  const loops = reduceLoops(reduction, input.dtype), totals = runs?.totals(band);
  const values = new STORED_ARRAYS[reduction.gathers](new ArrayBuffer(8 * band)),
    indices = new Int32Array(band);
  const gathered = { values, indices }, source = elementsOf(input), target = elementsOf(output);
  const dtypes = [output.dtype, givesIndex ? "int32" : runs?.dtype ?? reduction.gathers, "int32"] as const;
  const columnStrides = [outputStep, 1, 0], counts = Int32Array.of(count);
  const store = loopFor(finish, dtypes.map((dtype) => ({ dtype })), columnStrides);
  let width = 0, index = 0, runEnd = 0;

  function endRun(): void {
    totals?.absorb(values as Float64Array, width);
    runEnd += runLength;
  }

  function gatherRow([at]: readonly number[]): void {
    for (let done = 0; done < shape[row];) {
      const length = columns ? 1 : Math.min(shape[row] - done, runEnd - index);
      const start = at + done * rowStep;
      if (columns) loops.across(gathered, source, start, columnStep, width, index, 0);
      else {
        for (let slot = 0; slot < width; slot++) {
          loops.along(gathered, source, start + slot * columnStep, rowStep, length, index, slot);
        }
      }
      done += length;
      index += length;
      if (index === runEnd) endRun();
    }
  }

  const reducedShape = shape.slice(keptRank), reducedStrides = walks[0].strides.slice(keptRank);
  eachPosition({ shape, walks }, column, ([from, to]) => {
    for (let first = 0; first < shape[column]; first += band) {
      width = Math.min(band, shape[column] - first);
      index = 0;
      runEnd = runLength;
      (values as Float64Array).fill(identity as number);
      indices.fill(0);
      totals?.clear();
      const walk = { offset: from + first * columnStep, strides: reducedStrides };
      eachPosition({ shape: reducedShape, walks: [walk] }, row - keptRank, gatherRow);
      endRun();
      const arrays = [target, givesIndex ? indices : totals?.result() ?? values, counts];
      const offsets = [to + first * outputStep, 0, 0];
      store({ rows: 1, columns: width, arrays, offsets, rowStrides: NO_ROWS, columnStrides });
    }
  });
}
