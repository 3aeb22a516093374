import type { DType } from "../../dispatch/dtype.ts";
import { defineTransform, type FftnOptions, type FftOptions, type ToComplex, type ToReal } from "./define.ts";

/**
 * The discrete Fourier transform along an axis, at any length.
 *
 * ```ts
 * await fft.fft(tensor([3, 1])).toArray(); // [{ re: 4, im: 0 }, { re: 2, im: 0 }]
 * ```
 */
export const fft: ToComplex<FftOptions> = defineTransform("fft", 1, "whole", "forward");

/**
 * The inverse of `fft`.
 *
 * ```ts
 * await fft.ifft(tensor([4, 2])).real().toArray(); // [3, 1]
 * ```
 */
export const ifft: ToComplex<FftOptions> = defineTransform("ifft", 1, "whole", "inverse");

/**
 * The transform of real values: the first `floor(n / 2) + 1` results of `fft`, whose conjugates are the rest.
 *
 * ```ts
 * await fft.rfft(tensor([1, 0, -1, 0])).abs().toArray(); // [0, 2, 0]
 * ```
 */
export const rfft: ToComplex<FftOptions, DType> = defineTransform("rfft", 1, "toHalf", "forward");

/**
 * The inverse of `rfft`. By default `m` values give `2 * (m - 1)`, so an odd length needs `n`.
 *
 * ```ts
 * await fft.irfft(tensor([0, 2, 0])).toArray(); // [1, 0, -1, 0]
 * ```
 */
export const irfft: ToReal<FftOptions> = defineTransform("irfft", 1, "fromHalf", "inverse");

/**
 * The real spectrum of a signal whose second half is the conjugate of its first. Lengths are as in `irfft`.
 *
 * ```ts
 * await fft.hfft(tensor([1, 2, 3])).toArray(); // [8, -2, 0, -2]
 * ```
 */
export const hfft: ToReal<FftOptions> = defineTransform("hfft", 1, "fromHalf", "forward");

/**
 * The inverse of `hfft`.
 *
 * ```ts
 * await fft.ihfft(tensor([8, -2, 0, -2])).real().toArray(); // [1, 2, 3]
 * ```
 */
export const ihfft: ToComplex<FftOptions, DType> = defineTransform("ihfft", 1, "toHalf", "inverse");

/**
 * `fft` along several axes, by default all.
 *
 * ```ts
 * await fft.fftn(tensor([[1, 2], [3, 4]])).real().toArray(); // [[10, -2], [-4, 0]]
 * ```
 */
export const fftn: ToComplex<FftnOptions> = defineTransform("fftn", "any", "whole", "forward");

/**
 * The inverse of `fftn`.
 *
 * ```ts
 * await fft.ifftn(tensor([[10, -2], [-4, 0]])).real().toArray(); // [[1, 2], [3, 4]]
 * ```
 */
export const ifftn: ToComplex<FftnOptions> = defineTransform("ifftn", "any", "whole", "inverse");

/**
 * `rfft` along the last of several axes, and `fft` along the others.
 *
 * ```ts
 * fft.rfftn(ones([3, 4, 8])).shape; // [3, 4, 5]
 * ```
 */
export const rfftn: ToComplex<FftnOptions, DType> = defineTransform("rfftn", "any", "toHalf", "forward");

/**
 * The inverse of `rfftn`. An odd length along the last of the axes needs `s`.
 *
 * ```ts
 * fft.irfftn(ones([3, 4, 5])).shape; // [3, 4, 8]
 * ```
 */
export const irfftn: ToReal<FftnOptions> = defineTransform("irfftn", "any", "fromHalf", "inverse");

/**
 * `fftn`, by default along the last two axes.
 *
 * ```ts
 * await fft.fft2(tensor([[1, 2], [3, 4]])).real().toArray(); // [[10, -2], [-4, 0]]
 * ```
 */
export const fft2: ToComplex<FftnOptions> = defineTransform("fft2", 2, "whole", "forward");

/**
 * The inverse of `fft2`.
 *
 * ```ts
 * await fft.ifft2(tensor([[10, -2], [-4, 0]])).real().toArray(); // [[1, 2], [3, 4]]
 * ```
 */
export const ifft2: ToComplex<FftnOptions> = defineTransform("ifft2", 2, "whole", "inverse");

/**
 * `rfftn`, by default along the last two axes.
 *
 * ```ts
 * fft.rfft2(ones([3, 4, 8])).shape; // [3, 4, 5]
 * ```
 */
export const rfft2: ToComplex<FftnOptions, DType> = defineTransform("rfft2", 2, "toHalf", "forward");

/**
 * The inverse of `rfft2`.
 *
 * ```ts
 * fft.irfft2(ones([3, 4, 5]), { s: [4, 9] }).shape; // [3, 4, 9]
 * ```
 */
export const irfft2: ToReal<FftnOptions> = defineTransform("irfft2", 2, "fromHalf", "inverse");
