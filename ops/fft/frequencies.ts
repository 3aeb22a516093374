// Which frequency stands where in a spectrum.
import { type AnyDType, type FloatDType, isFloat } from "../../dispatch/dtype.ts";
import { rangeError, typeError } from "../../dispatch/errors.ts";
import { checkAxes, checkInteger, checkNumber, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { alias } from "../core/ownership.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { CREATION_KEYS, type CreationOptions, targetOf } from "../create/filled.ts";
import { iota } from "../create/ranges.ts";
import { checkLimits } from "../../dispatch/layout.ts";
import type { Chosen } from "../types/result_types.ts";

/** Options of `fftfreq` and `rfftfreq`. */
export interface FrequencyOptions<D extends FloatDType = FloatDType> extends CreationOptions<D> {
  /** The spacing of the samples, 1 by default. */
  readonly d?: number;
}

/** Options of `fftshift` and `ifftshift`. */
export interface ShiftOptions {
  /** All by default. */
  readonly axes?: number | readonly number[];
}

/**
 * An op that gives a spectrum's frequencies.
 * @internal
 */
export type Frequencies = <D extends FloatDType = "float32">(
  n: number,
  options?: FrequencyOptions<D>,
) => Tensor<Chosen<D, D>>;

/**
 * An op that reorders a spectrum.
 * @internal
 */
export type Shift = <D extends AnyDType>(t: Tensor<D>, options?: ShiftOptions) => Tensor<D>;

function frequencies(name: "fftfreq" | "rfftfreq"): Frequencies {
  return defineOp<Frequencies>(`fft.${name}`, (length, options) => {
    const given = checkOptions(options, ["d", ...CREATION_KEYS]),
      { dtype, backend } = targetOf(given, "float32");
    const n = checkInteger("n", length), d = given.d === undefined ? 1 : checkNumber("d", given.d);
    if (!isFloat(dtype)) throw typeError(`frequencies need a real float dtype, not ${dtype}`);
    if (n < 1) throw rangeError(`n must be at least 1, not ${n}`);
    if (d === 0 || !Number.isFinite(d)) throw rangeError(`d must be finite and not zero, but is ${d}`);
    checkLimits([n]);
    return composite(() => {
      const index = iota(backend, name === "fftfreq" ? n : Math.floor(n / 2) + 1);
      const cycles = name === "fftfreq" ? index.lt(n / 2).where(index, index.sub(n)) : index;
      return cycles.astype("float64").mul(1 / (n * d)).astype(dtype);
    });
  });
}

function shift(name: string, sign: number): Shift {
  return defineOp<Shift>(`fft.${name}`, (t, options) => {
    const { shape } = viewOf(t), { axes: given = [...shape.keys()] } = checkOptions(options, ["axes"]);
    const axis = checkAxes(given, shape.length), own = t as Tensor;
    return axis.length === 0
      ? alias(own)
      : own.roll(axis.map((i) => sign * Math.floor(shape[i] / 2)), { axis });
  });
}

/**
 * The frequency of each result of `fft` on `n` samples, in cycles for each unit of their spacing.
 *
 * ```ts
 * await fft.fftfreq(4, { d: 0.5 }).toArray(); // [0, 0.5, -1, -0.5]
 * ```
 */
export const fftfreq: Frequencies = frequencies("fftfreq");

/**
 * The frequency of each result of `rfft` on `n` samples.
 *
 * ```ts
 * await fft.rfftfreq(4, { d: 0.5 }).toArray(); // [0, 0.5, 1]
 * ```
 */
export const rfftfreq: Frequencies = frequencies("rfftfreq");

/**
 * A spectrum in the order of rising frequency, with zero in the middle.
 *
 * ```ts
 * await fft.fftshift(tensor([0, 1, 2, -2, -1])).toArray(); // [-2, -1, 0, 1, 2]
 * ```
 */
export const fftshift: Shift = shift("fftshift", 1);

/**
 * The inverse of `fftshift`.
 *
 * ```ts
 * await fft.ifftshift(tensor([-2, -1, 0, 1, 2])).toArray(); // [0, 1, 2, -2, -1]
 * ```
 */
export const ifftshift: Shift = shift("ifftshift", -1);
