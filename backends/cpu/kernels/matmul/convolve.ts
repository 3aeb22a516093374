// Runs a convolution as a tiled product.
import { planConvolution } from "../../../../dispatch/plan_convolution.ts";
import type { ConvolveAttributes } from "../../../../dispatch/stubs.ts";
import type { CpuKernel, CpuView } from "../define.ts";
import { jobOf, multiply, splitsOf, storeIn } from "./product.ts";

/** The gradient of a filter has so few results that only its splits keep threads busy. */
const MIN_SPAN = 512;

export const convolve: CpuKernel<ConvolveAttributes> = ({ inputs, outputs: [output], attributes }) => {
  const factors = inputs as CpuView[], epilogue = storeIn(output);
  const { iteration: { shape, walks: [ofOutput, ...walks] }, patches } = planConvolution(
    output,
    factors[0],
    factors[1],
    attributes,
  );
  const plan = {
    shape,
    walks: [...walks, ofOutput],
    isReduction: false,
    ...splitsOf(shape, MIN_SPAN),
    patches,
  };
  multiply({ factors, epilogue }, plan, jobOf(epilogue, output.dtype));
};
