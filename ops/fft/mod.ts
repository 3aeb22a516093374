// The namespace `fft`: the array API standard's extension, and NumPy's transforms along two axes.
export type { FftnOptions, FftOptions } from "./define.ts";
export {
  fftfreq,
  fftshift,
  type FrequencyOptions,
  ifftshift,
  rfftfreq,
  type ShiftOptions,
} from "./frequencies.ts";
export {
  fft,
  fft2,
  fftn,
  hfft,
  ifft,
  ifft2,
  ifftn,
  ihfft,
  irfft,
  irfft2,
  irfftn,
  rfft,
  rfft2,
  rfftn,
} from "./transforms.ts";
