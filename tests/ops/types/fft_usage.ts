// Never run: the result types of the Fourier transforms.
import { fft, type Tensor } from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

export function known(
  half: Tensor<"float16">,
  stamps: Tensor<"int64">,
  z: Tensor<"complex128">,
  any: Tensor,
): void {
  typeOf(fft.fft(half)).is<Tensor<"complex64">>();
  typeOf(fft.rfft(stamps, { n: 8, norm: "ortho" })).is<Tensor<"complex128">>();
  typeOf(fft.ifftn(z, { axes: [0] })).is<Tensor<"complex128">>();
  typeOf(fft.fft2(any)).is<Tensor<"complex64" | "complex128">>();
  typeOf(fft.irfft(z)).is<Tensor<"float64">>();
  typeOf(fft.hfft(half)).is<Tensor<"float32">>();
  typeOf(fft.fftshift(z)).is<Tensor<"complex128">>();
  typeOf(fft.fftfreq(4)).is<Tensor<"float32">>();
  typeOf(fft.rfftfreq(4, { dtype: "float64" })).is<Tensor<"float64">>();
  // @ts-expect-error: its input is real
  fft.rfft(z);
  // @ts-expect-error: several axes take `s`
  fft.fftn(z, { n: 4 });
  // @ts-expect-error: frequencies are floats
  fft.fftfreq(4, { dtype: "int32" });
}
