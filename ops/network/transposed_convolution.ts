// The transpose of a convolution. The results that lie a stride apart are a plain convolution with some of the taps,
// so no zero is put between the inputs.
import { type Cut, type Shape, sizeOf, wholeCuts } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { SLICE } from "../core/view_primitives.ts";
import { filled } from "../create/filled.ts";
import { assemble } from "../shape/assemble.ts";
import { CONVOLUTION, type Sliding } from "./convolution.ts";

type Range = Cut & object;

/** Along one axis: some of the results, the taps that reach them, and how those slide over the inputs. */
interface Phase {
  readonly results: Range;
  readonly taps: Range;
  readonly dilation: number;
  readonly padding: readonly number[];
}

function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b);
}

/** Only those that a tap reaches. */
function phasesOf(sliding: Sliding, axis: number, inputs: number, window: number, results: number): Phase[] {
  const stride = sliding.stride[axis], spacing = sliding.dilation[axis], [before] = sliding.padding[axis];
  const common = commonDivisor(stride, spacing), period = stride / common, dilation = spacing / common;
  return Array.from({ length: Math.min(period, window) }, (_, i): Phase => {
    const last = window - 1 - i, start = ((last * spacing - before) % stride + stride) % stride;
    const count = Math.ceil((results - start) / stride), taps = Math.floor(last / period) + 1;
    const first = (start + before - last * spacing) / stride;
    return {
      results: { start, count, step: stride },
      taps: { start: last, count: taps, step: -period },
      dilation,
      padding: [-first, first + count + (taps - 1) * dilation - inputs],
    };
  }).filter(({ results }) => results.count > 0);
}

/** Swaps the two axes before the last `rank`. */
export function swapChannels(t: Tensor, rank: number): Tensor {
  return t.moveaxis(-rank - 1, -rank - 2);
}

/**
 * Takes a tensor like the result of `CONVOLUTION`, and its weights, back to one like its images, whose spatial axes
 * have `lengths`.
 */
export function convolveBack(results: Tensor, weights: Tensor, sliding: Sliding, lengths: Shape): Tensor {
  const rank = lengths.length, first = results.ndim - rank;
  const [inputs, filters] = [results, weights].map((t) => swapChannels(t, rank));
  const phases = lengths.reduce<Phase[][]>((all, length, axis) => {
    const own = phasesOf(sliding, axis, inputs.shape[first + axis], filters.shape[first + axis], length);
    return all.flatMap((earlier) => own.map((phase) => [...earlier, phase]));
  }, [[]]);
  const front = [...filters.shape.slice(0, first - 1), inputs.shape[first - 2]],
    shape = [...front, ...lengths];
  const parts = phases.map((phase) => {
    const cuts = [...wholeCuts(filters.shape.slice(0, first)), ...phase.map(({ taps }) => taps)];
    return apply(CONVOLUTION, [inputs, apply(SLICE, [filters], { cuts })[0]], {
      stride: phase.map(() => 1),
      dilation: phase.map(({ dilation }) => dilation),
      padding: phase.map(({ padding }) => padding),
    })[0];
  });
  const { dtype, storage: { backend } } = viewOf(results);
  if (parts.length === 0) return swapChannels(filled(shape, 0, { dtype, backend }), rank);
  const places = phases.map((phase) => [...wholeCuts(front), ...phase.map(({ results }) => results)]);
  const reached = phases.reduce((sum, phase) => sum + sizeOf(phase.map(({ results }) => results.count)), 0);
  const whole = reached === sizeOf(lengths)
    ? parts.length === 1 ? parts[0] : assemble(parts, { shape, places })
    : assemble([0, ...parts], { dtype, shape, places: [wholeCuts(shape), ...places] });
  return swapChannels(whole, rank);
}
