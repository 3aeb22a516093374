// Convolution of long float vectors through their spectra. The signal goes in blocks a few times as long as the taps,
// whose results overlap and are added. So the time grows with the logarithm of the taps, and errors stay near their cause.
import { apply } from "../core/apply.ts";
import { CUMSUM } from "../core/kernel_primitives.ts";
import type { Tensor } from "../core/tensor.ts";
import { alongAxis } from "../fft/along_axis.ts";

const BLOCK_TAPS = 4;

export const lengthOf = (t: Tensor): number => t.shape.at(-1)!;
const powerOfTwo = (least: number): number => 2 ** Math.ceil(Math.log2(least));

/** Zeros before and after each of the last axes. */
function padded(t: Tensor, ...widths: [number, number][]): Tensor {
  return t.pad(t.shape.map((_, axis): [number, number] => widths[axis - t.ndim + widths.length] ?? [0, 0]));
}

/** The full convolution of finite values, and perhaps some more results. */
function inBlocks(signal: Tensor, taps: Tensor): Tensor {
  const gap = lengthOf(taps) - 1, full = lengthOf(signal) + gap, batch = signal.shape.slice(0, -1);
  const length = powerOfTwo(Math.min(BLOCK_TAPS * lengthOf(taps), full)), hop = length - gap;
  const spectrum = (t: Tensor, scale: number): Tensor =>
    alongAxis(t, { kind: "toHalf", axis: t.ndim - 1, length, inverse: false, scale });
  const filtered = (blocks: Tensor, filter: Tensor): Tensor => {
    const product = spectrum(blocks, 1).mul(spectrum(filter, 1 / length));
    return alongAxis(product, { kind: "fromHalf", axis: product.ndim - 1, length, inverse: true, scale: 1 });
  };
  if (length >= full) return filtered(signal, taps);
  const count = Math.ceil(full / hop);
  const blocks = padded(signal, [0, count * hop - lengthOf(signal)]).reshape([...batch, count, hop]);
  const results = filtered(blocks, taps.expandDims(-2));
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
  const finite = (t: Tensor): Tensor => t.isFinite().where(t, 0);
  const results = inBlocks(finite(signal), finite(taps)).slice("...", wanted);
  return spoiled(signal, taps).slice("...", wanted).where(NaN, results).astype(taps.dtype);
}
