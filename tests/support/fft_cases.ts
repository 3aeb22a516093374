// The family of fft. Its results are whole, so that rounding hides the last bits, which may differ.
import * as fc from "fast-check";
import { fft, type Tensor } from "../../mod.ts";
import type { Family } from "./families.ts";
import { place } from "./operands.ts";
import { Random } from "./random.ts";

/** The circular convolution of each row with itself. Adding 0 gives all zeros one sign. */
export function fourier(t: Tensor): Tensor {
  return fft.irfft(fft.rfft(t).square(), { n: t.shape[1] }).round().add(0);
}

/** A length with small factors and a prime one. Kernels take long to compile, so dtypes take turns. */
export const signals: Family = ({ dtypes }, dtype, turn, everything) => {
  if (!everything && dtype !== dtypes[turn % dtypes.length]) return [];
  return (everything ? [24, 17] : [24]).flatMap((n) => {
    const cases = fc.integer().map((seed) => {
      const random = new Random(seed), rows = random.between(1, 5);
      const values = Array.from({ length: rows * n }, () => random.between(-9, 9));
      return { operands: [place(random, dtype, values, [rows, n], { margin: random.between(0, 1) })] };
    });
    return (everything ? [false, true] : [false]).map((portable) => ({
      form: dtype,
      layout: `rows of ${n}`,
      portable,
      cases,
    }));
  });
};
