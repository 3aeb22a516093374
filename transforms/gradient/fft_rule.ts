import type { FftAttributes } from "../../dispatch/stubs.ts";
import { apply } from "../../ops/core/apply.ts";
import { viewOf } from "../../ops/core/tensor.ts";
import { iota } from "../../ops/create/ranges.ts";
import { FFT } from "../../ops/fft/primitive.ts";
import { type Partial, partial } from "./partials.ts";

/** As a map of real numbers, a transform has the one in the other direction for its transpose. */
export const FFT_RULE: Partial<FftAttributes> = partial([], (g, { attributes, shape }) => {
  const { axis, length, inverse, scale, real, hermitian } = attributes, count = shape[axis];
  const other = real && (real === "input" ? "output" : "input");
  const [pulled] = apply(FFT, [g], { axis, length, inverse: !inverse, scale, count, real: other });
  if (!hermitian) return pulled;
  // A point counts twice, unless it is its own mirror image. Then its imaginary part does not count.
  const { backend } = viewOf(g).storage;
  const point = iota(backend, count).reshape(shape.map((_, i) => i === axis ? count : 1));
  return point.eq(0).logicalOr(point.eq(length / 2)).where(
    iota(backend, 2).eq(0).where(pulled, 0),
    pulled.mul(2),
  );
});
