import { FLOAT_FORMATS, type FloatDType } from "../../dispatch/dtype.ts";
import type { ReferenceKernel } from "./elements.ts";
import { elementwise } from "./elementwise.ts";
import { exponentOf, twoTo } from "./math/scaling.ts";

function rounding(float: (a: number) => number): ReferenceKernel {
  return elementwise({ int: (a) => a, bigint: (a) => a, float });
}

/** `Math.round` sends ties up. */
function roundToEven(a: number): number {
  const nearest = Math.round(a);
  return nearest - a === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

function nextafterIn(dtype: FloatDType): (a: number, b: number) => number {
  const { fractionBits, bias } = FLOAT_FORMATS[dtype], leastExponent = 1 - bias;
  const largest = (2 - twoTo(-fractionBits)) * twoTo(bias);
  return (a, b) => {
    if (!(a < b || a > b)) return a === b ? b : NaN;
    if (a === 0) return Math.sign(b) * twoTo(leastExponent - fractionBits);
    const size = Math.abs(a), inward = a > 0 === a > b;
    if (size === Infinity) return Math.sign(a) * largest;
    // Just below a power of two the floats lie twice as close.
    const exponent = exponentOf(size) - (inward && size === twoTo(exponentOf(size)) ? 1 : 0);
    const step = twoTo(Math.max(exponent, leastExponent) - fractionBits);
    return Math.sign(a) * (inward ? size - step : size + step);
  };
}

export const floats = {
  floor: rounding((a) => Math.floor(a)),
  ceil: rounding((a) => Math.ceil(a)),
  trunc: rounding((a) => Math.trunc(a)),
  round: rounding(roundToEven),
  nextafter: elementwise({
    float16: nextafterIn("float16"),
    bfloat16: nextafterIn("bfloat16"),
    float32: nextafterIn("float32"),
    float64: nextafterIn("float64"),
  }),
  isNaN: elementwise({ int: () => false, bigint: () => false, float: (a) => a !== a }),
  isInf: elementwise({ int: () => false, bigint: () => false, float: (a) => Math.abs(a) === Infinity }),
  isFinite: elementwise({ int: () => true, bigint: () => true, float: (a) => Number.isFinite(a) }),
};
