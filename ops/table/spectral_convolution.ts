// Convolution of long float vectors through their spectra. The signal goes in blocks a few times as long as the taps,
// whose results overlap and are added. So the time grows with the logarithm of the taps, and errors stay near their cause.
import { apply } from "../core/apply.ts";
import { CUMSUM, UNIT_SCALE } from "../core/kernel_primitives.ts";
import type { Tensor } from "../core/tensor.ts";
import { alongAxis } from "../fft/along_axis.ts";
import { reduceIfAble } from "../reduce/reduce_call.ts";
import { widenHalf } from "../reduce/widen.ts";

const BLOCK_TAPS = 4;

export const lengthOf = (t: Tensor): number => t.shape.at(-1)!;
const powerOfTwo = (least: number): number => 2 ** Math.ceil(Math.log2(least));

/** Zeros before and after each of the last axes. */
function padded(t: Tensor, ...widths: [number, number][]): Tensor {
  return t.pad(t.shape.map((_, axis): [number, number] => widths[axis - t.ndim + widths.length] ?? [0, 0]));
}

/** Each row is first taken to about 1 by a power of two, or its spectrum could leave the range long before the results. */
function circular(blocks: Tensor, taps: Tensor, length: number): Tensor {
  const axis = blocks.ndim - 1, [a, b] = [blocks, taps].map((t) => reduceIfAble(UNIT_SCALE, t, [axis]));
  const spectrum = (t: Tensor, unit: Tensor | undefined, scale: number): Tensor =>
    alongAxis(unit ? t.mul(unit) : t, { kind: "toHalf", axis, length, inverse: false, scale });
  const product = spectrum(blocks, a, 1).mul(spectrum(taps, b, 1 / length));
  const results = alongAxis(product, { kind: "fromHalf", axis, length, inverse: true, scale: 1 });
  if (!a || !b) return results;
  // Scales that pull apart come off at once, and others in turn. So no step overflows unless the result does.
  const areOpposed = a.lt(1).ne(b.lt(1));
  return results.div(areOpposed.where(a.mul(b), a)).div(areOpposed.where(1, b));
}

/** The full convolution of finite values, and perhaps some more results. */
function inBlocks(signal: Tensor, taps: Tensor): Tensor {
  const gap = lengthOf(taps) - 1, full = lengthOf(signal) + gap, batch = signal.shape.slice(0, -1);
  const length = powerOfTwo(Math.min(BLOCK_TAPS * lengthOf(taps), full)), hop = length - gap;
  if (length >= full) return circular(signal, taps, length);
  const count = Math.ceil(full / hop);
  const blocks = padded(signal, [0, count * hop - lengthOf(signal)]).reshape([...batch, count, hop]);
  const results = circular(blocks, taps.expandDims(-2), length);
  const tails = padded(results.slice("...", ":-1", { start: hop }), [1, 0], [0, hop - gap]);
  return results.slice("...", { stop: hop }).add(tails).reshape([...batch, count * hop]);
}

/** For each result of the full convolution, and one more: whether an element that is not finite takes part. */
function spoiled(signal: Tensor, taps: Tensor): Tensor {
  const changes = (t: Tensor, other: Tensor): Tensor => {
    const marks = t.isFinite().logicalNot().astype("int32");
    return padded(marks, [0, lengthOf(other)]).sub(padded(marks, [lengthOf(other), 0]));
  };
  const steps = changes(signal, taps).add(changes(taps, signal));
  return apply(CUMSUM, [steps], { axis: steps.ndim - 1, dtype: "int32" })[0].gt(0);
}

/**
 * Some results of the full convolution along the last axis. A NaN or an infinity would spoil its whole block, so it
 * is taken out, and only the results that it has a part in become NaN.
 */
export function convolveBySpectra(
  signal: Tensor,
  taps: Tensor,
  wanted: { start: number; stop: number },
): Tensor {
  const finite = (t: Tensor): Tensor => t.isFinite().where(widenHalf(t), 0);
  const results = inBlocks(finite(signal), finite(taps)).slice("...", wanted);
  return spoiled(signal, taps).slice("...", wanted).where(NaN, results).astype(taps.dtype);
}
