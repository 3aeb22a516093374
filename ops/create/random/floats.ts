// The distributions of floats.
import { type FloatDType, isFloat } from "../../../dispatch/dtype.ts";
import { rangeError, typeError } from "../../../dispatch/errors.ts";
import type { Shape } from "../../../dispatch/layout.ts";
import { roundToFloat } from "../../../dispatch/scalar.ts";
import { checkDType, checkNumber, checkOptions } from "../../core/arguments.ts";
import { composite } from "../../core/composite.ts";
import type { Tensor } from "../../core/tensor.ts";
import type { NormalOptions, Seed, UniformOptions } from "./options.ts";
import { checkSource, draw, type Source, type Stream } from "./source.ts";

function checkFloatDType(given: unknown = "float32"): FloatDType {
  const dtype = checkDType(given);
  if (!isFloat(dtype)) throw typeError(`the dtype must be a float, not ${dtype}`);
  return dtype;
}

function checkFinite(name: string, value: unknown, dtype: FloatDType): number {
  const rounded = roundToFloat(checkNumber(name, value), dtype);
  if (!Number.isFinite(rounded)) throw rangeError(`${name} must be finite in ${dtype}, not ${value}`);
  return rounded;
}

/** In [0, 1): multiples of 2^-53 for float64, and else float32 multiples of 2^-24. */
function fractions(source: Source, stream: Stream, dtype: FloatDType): Tensor {
  return dtype === "float64"
    ? draw(source, stream, "uint64").rightShift(11).astype("float64").mul(2 ** -53)
    : draw(source, stream, "uint32").rightShift(8).astype("float32").mul(2 ** -24);
}

/** The greatest value of `dtype` below `value`. */
function floatBelow(value: number, dtype: FloatDType): number {
  let gap = Math.max(Math.abs(value) * 2 ** -54, Number.MIN_VALUE);
  while (roundToFloat(value - gap, dtype) === value) gap *= 2;
  return roundToFloat(value - gap, dtype);
}

export function uniform(shape: Shape, options: UniformOptions<FloatDType, Seed>): Tensor {
  const given = checkOptions(options, ["seed", "low", "high", "dtype", "device"]);
  const source = checkSource(shape, given), dtype = checkFloatDType(given.dtype);
  const { low: from = 0, high: to = 1 } = given;
  const low = checkFinite("low", from, dtype), high = checkFinite("high", to, dtype);
  if (low >= high) throw rangeError(`low (${from}) must be below high (${to}) in ${dtype}`);
  const width = checkFinite("high - low", high - low, dtype === "float64" ? dtype : "float32");
  return composite(() => {
    const unit = fractions(source, "uniform", dtype);
    if (low === 0 && high === 1 && unit.dtype === dtype) return unit;
    // Rounding may reach the upper bound.
    return unit.mul(width).add(low).minimum(floatBelow(high, dtype)).astype(dtype);
  });
}

export function normal(shape: Shape, options: NormalOptions<FloatDType, Seed>): Tensor {
  const given = checkOptions(options, ["seed", "mean", "std", "dtype", "device"]);
  const source = checkSource(shape, given), dtype = checkFloatDType(given.dtype);
  const { mean: centre = 0, std: spread = 1 } = given, wide = dtype === "float64" ? dtype : "float32";
  const mean = checkFinite("mean", centre, wide), std = checkFinite("std", spread, wide);
  if (std < 0) throw rangeError(`std must not be negative, but is ${spread}`);
  return composite(() => {
    // Box and Muller's transform. The tails come from the smallest fractions, so those keep all their bits.
    const [word, unit] = wide === "float64" ? ["uint64", 2 ** -64] as const : ["uint32", 2 ** -32] as const;
    const radius = draw(source, "radius", word).astype(wide).add(0.5).mul(unit).log().mul(-2).sqrt();
    return fractions(source, "angle", wide).mul(2 * Math.PI).cos().mul(radius).mul(std).add(mean).astype(
      dtype,
    );
  });
}
