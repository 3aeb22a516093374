// Draws arguments, finds the true results, and measures a device's distance from them.
import { FLOAT_FORMATS, type FloatDType, isHalf } from "../../dispatch/dtype.ts";
import { roundToFloat } from "../../dispatch/scalar.ts";
import { decodeElements } from "../../dispatch/typed_arrays.ts";
import * as tenon from "../../mod.ts";
import { Random } from "../../tests/support/random.ts";
import { FixedPoint } from "./fixed_point.ts";
import { type FunctionName, FUNCTIONS } from "./functions.ts";

/** Arguments with their true results. Each of those is `nearest + offset * unit`. */
export interface Cases {
  readonly name: FunctionName;
  readonly dtype: FloatDType;
  readonly operands: readonly Float64Array[];
  readonly nearest: Float64Array;
  readonly offsets: Float64Array;
  /** The ulp of the dtype at each result. */
  readonly units: Float64Array;
}

export interface Worst {
  readonly ulps: number;
  readonly args: readonly number[];
}

const SPECIAL = [0, 0.5, 1, 2, 3, Infinity, NaN].flatMap((x) => [x, -x]);

const scratch = new DataView(new ArrayBuffer(8));

/** Of a float64. Zero and the subnormals give -1023. */
function exponentOf(x: number): number {
  scratch.setFloat64(0, x);
  return (scratch.getUint16(0) >> 4 & 0x7ff) - 1023;
}

function isNegative(x: number): boolean {
  return x < 0 || Object.is(x, -0);
}

const OPS = { ...tenon, geluTanh: (t: tenon.Tensor) => t.gelu({ approximate: "tanh" }) };

function drawOperands(name: FunctionName, dtype: FloatDType, samples: number, seed: number): Float64Array[] {
  const { bias, fractionBits } = FLOAT_FORMATS[dtype], { arity, hard } = FUNCTIONS[name];
  const random = new Random(seed), limits = { overflow: (bias + 1) * Math.LN2, fractionBits };
  const inBinades = (low: number, high: number): number[] =>
    Array.from(
      { length: arity },
      () => random.sign() * (1 + random.fraction()) * 2 ** random.between(low, high),
    );
  const draws = [
    () => inBinades(1 - bias - fractionBits, bias),
    () => inBinades(-fractionBits - 4, 6),
    () => inBinades(-3, 2),
    () => hard(random, limits),
  ];
  const edges = [
    ...SPECIAL,
    ...[2 ** (1 - bias - fractionBits), (2 - 2 ** -fractionBits) * 2 ** bias].flatMap((x) => [x, -x]),
  ];
  const rows = edges.flatMap((x) => arity === 1 ? [[x]] : edges.map((y) => [x, y]));
  if (isHalf(dtype)) {
    const patterns = Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits);
    for (const x of decodeElements(new Uint8Array(patterns.buffer), dtype)) {
      rows.push(arity === 1 ? [x] : [x, random.pick(draws)()[1]]);
    }
  }
  if (arity === 2 || !isHalf(dtype)) {
    for (let i = 0; i < samples; i++) {
      rows.push(draws[i % draws.length]());
    }
  }
  return Array.from(
    { length: arity },
    (_, i) => Float64Array.from(rows, (row) => roundToFloat(row[i], dtype)),
  );
}

async function run(
  name: FunctionName,
  dtype: FloatDType,
  operands: readonly Float64Array[],
  device: string,
): Promise<Float64Array> {
  const op = OPS[name] as (...operands: tenon.Tensor[]) => tenon.Tensor;
  using result = tenon.scope(() => op(...operands.map((values) => tenon.tensor(values, { dtype, device }))));
  return Float64Array.from(await result.data() as ArrayLike<number>);
}

/** How many units the true result lies above a float64 near it. */
function offsetFrom(name: FunctionName, args: number[], near: number, unit: number): number {
  // Zeros, infinities and NaN follow conventions, which the reference's tests pin.
  if (![near, ...args].every((x) => x !== 0 && Number.isFinite(x))) return 0;
  const f = new FixedPoint(
    BigInt(200 + Math.max(-exponentOf(near), ...args.map((x) => Math.abs(exponentOf(x))))),
  );
  const exact = FUNCTIONS[name].exact(f, f.from(args[0]), f.from(args[1] ?? 0));
  return Number((exact - f.from(near) << 16n) / f.from(unit)) / 2 ** 16;
}

export async function prepareCases(
  name: FunctionName,
  dtype: FloatDType,
  samples: number,
  seed: number,
): Promise<Cases> {
  const { bias, fractionBits } = FLOAT_FORMATS[dtype], operands = drawOperands(name, dtype, samples, seed);
  const nearest = await run(name, "float64", operands, "reference");
  const units = nearest.map((x) => 2 ** (Math.min(Math.max(exponentOf(x), 1 - bias), bias) - fractionBits));
  const offsets = nearest.map((x, i) =>
    dtype === "float64" ? offsetFrom(name, operands.map((values) => values[i]), x, units[i]) : 0
  );
  return { name, dtype, operands, nearest, offsets, units };
}

/** A wrong sign, or a NaN on one side only, is infinitely far. An infinity is one step past the largest float. */
function distance({ dtype, nearest, offsets, units }: Cases, i: number, got: number): number {
  const wanted = nearest[i];
  if (Number.isNaN(wanted) || Number.isNaN(got)) return Object.is(wanted, got) ? 0 : Infinity;
  if (isNegative(got) !== isNegative(wanted)) return Infinity;
  const end = 2 ** FLOAT_FORMATS[dtype].bias / units[i] * 2;
  const steps = (x: number): number => Math.min(Math.abs(x) / units[i], end, Number.MAX_VALUE);
  return Math.abs(steps(got) - steps(wanted) - Math.sign(wanted) * offsets[i]);
}

export async function measure(cases: Cases, device: string): Promise<Worst> {
  const { name, dtype, operands } = cases, results = await run(name, dtype, operands, device);
  let ulps = 0, at = 0;
  results.forEach((got, i) => {
    const error = distance(cases, i, got);
    if (error > ulps) [ulps, at] = [error, i];
  });
  return { ulps, args: operands.map((values) => values[at]) };
}
