// Runs the stub `fft` as passes, on a backend that has a kernel for one pass.
import { reshapeLayout, type Shape, sizeOf } from "../../dispatch/layout.ts";
import type { FftAttributes } from "../../dispatch/stubs.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import { chirp, chirpSpectrum } from "./chirp.ts";
import { isPowerOfTwo, type Pass, type Plan, type Precision, twiddlesOf } from "./plan.ts";
import type { TableCache } from "./table_cache.ts";

/** What a pass reads or writes. */
export interface End<Memory> {
  /** Of shape [outer, count, inner, 1 or 2 parts]. Points past the count are read as zeros, and not written. */
  readonly view: View<Memory>;
  /** Whether the parts trade places in the pass. Done at both ends, that makes a transform its inverse. */
  readonly swaps?: boolean;
  /** A complex factor for each point, applied on the side of the view. */
  readonly factors?: Memory;
  /** Point 0 and this one lose their imaginary parts and, in a source, half of their real ones. */
  readonly middle?: number;
  /** Of a target: a real factor. */
  readonly scale?: number;
}

export interface PassCall<Memory> {
  readonly pass: Pass;
  /** Of the whole transform. */
  readonly length: number;
  /** How many the pass has, in all the batch. */
  readonly columns: number;
  readonly source: End<Memory>;
  readonly target: End<Memory>;
  readonly twiddles: Memory;
}

/** What a backend lends to one transform. */
export interface Machine<Memory> {
  readonly tables: TableCache<Memory>;
  /** Whether a pass may have one view for both ends. The last can, as each column writes the points that it read. */
  readonly overwrites: boolean;
  temporary(shape: Shape): View<Memory>;
  run(call: PassCall<Memory>): void;
}

/** An operand of the stub in the shape of an end's view, if its strides allow that and keep each pair aligned. */
export function asEnd<Memory>(view: View<Memory>, axis: number, isReal: boolean): View<Memory> | undefined {
  const { shape, storage, dtype, offset } = view, inner = shape.slice(axis + 1, isReal ? undefined : -1);
  const layout = reshapeLayout(view, [
    sizeOf(shape.slice(0, axis)),
    shape[axis],
    sizeOf(inner),
    isReal ? 1 : 2,
  ]);
  const isAligned = isReal ||
    offset % 2 === 0 && layout?.strides.every((stride, i) => i === 3 ? stride === 1 : stride % 2 === 0);
  return layout && isAligned ? viewOver(storage, dtype, layout) : undefined;
}

/** The views are as `asEnd` gives them, and the output is row-major. */
export function transform<Memory>(
  machine: Machine<Memory>,
  { length, passes }: Plan,
  input: View<Memory>,
  output: View<Memory>,
  { length: n, inverse, scale, real, hermitian }: FftAttributes,
): void {
  const { tables } = machine, dtype = input.dtype as Precision, [outer, , inner] = input.shape;
  const shape = [outer, length, inner, 2];
  // Passes write to two places in turn, of which the output is one if it has the room.
  const places = sizeOf(output.shape) === sizeOf(shape) ? [output] : [];
  const place = (passesLeft: number): View<Memory> => places[passesLeft % 2] ??= machine.temporary(shape);

  /** `later` counts the changes of place that follow these passes. */
  function runPasses(source: End<Memory>, last: End<Memory>, later: number): void {
    passes.forEach((pass, i) => {
      const left = passes.length - 1 - i, target = left === 0 ? last : { view: place(left + later) };
      const twiddles = tables.get(dtype, pass.name, () => twiddlesOf(pass));
      machine.run({ pass, length, columns: outer * inner * length / pass.points, source, target, twiddles });
      source = target;
    });
  }

  // Each point of half a spectrum stands for two, except those that are their own mirror images.
  const middle = n % 2 === 0 ? n / 2 : 0, source = { view: input, middle: hermitian ? middle : undefined };
  // Those are real in the spectrum of real points. Only at a power of two do the butterflies leave them so exactly.
  const isBlurred = real === "input" && !isPowerOfTwo(n);
  const target = {
    view: output,
    scale: hermitian ? 2 * scale : scale,
    middle: isBlurred ? middle : undefined,
  };
  try {
    if (length === n) {
      const later = machine.overwrites && places.length > 0 ? -1 : 0;
      return runPasses({ ...source, swaps: inverse }, { ...target, swaps: inverse }, later);
    }
    const factors = tables.get(dtype, `chirp ${n} ${inverse}`, () => [chirp(n, inverse)]);
    const spectrum = tables.get(dtype, `spectrum ${n} ${inverse}`, () => [chirpSpectrum(n, length, inverse)]);
    const view = place(passes.length);
    runPasses({ ...source, factors }, { view, factors: spectrum }, passes.length);
    runPasses({ view, swaps: true }, { ...target, swaps: true, factors }, 0);
  } finally {
    tables.finish();
  }
}
