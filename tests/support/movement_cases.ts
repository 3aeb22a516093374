// The family of the ops that only move elements: any bits, in layouts that reach each path of their kernels.
import * as fc from "fast-check";
import { type DType, isBigInteger, isSigned } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import type { Shape, SliceWindow, Tensor } from "../../mod.ts";
import { type Case, type Family, rotate, type Variant } from "./families.ts";
import { place, type Placement, type TensorSpec } from "./operands.ts";
import { Random } from "./random.ts";
import { drawValue, INTEGERS, type Value } from "./values.ts";

/** In an "aligned" operand every row is a whole number of vectors. */
export const MOVEMENT_LAYOUTS = ["aligned", "ragged"] as const;
export type MovementLayout = typeof MOVEMENT_LAYOUTS[number];

/** Out of range for an axis of length 3, though the low word of some is not. */
export const STRAY_INDICES: readonly (readonly [Value, DType])[] = [
  [3, "int32"],
  [-4, "int32"],
  [2 ** 32 - 1, "uint32"],
  [2n ** 32n, "int64"],
  [-(2n ** 32n), "int64"],
  [2n ** 32n - 1n, "int64"],
  [2n ** 64n - 1n, "uint64"],
];

/** What the cases of one variant have in common, and their generator. */
interface Draw {
  readonly random: Random;
  readonly dtype: DType;
  readonly index: DType;
  readonly aligned: boolean;
}

function operand({ random, dtype, aligned }: Draw, shape: Shape, extra: Placement = {}): TensorSpec {
  const pool = Array.from({ length: 97 }, () => drawValue(random, dtype));
  const values = Array.from({ length: sizeOf(shape) }, () => random.pick(pool));
  const placement = aligned ? {} : { margin: 1, steps: shape.map(() => random.pick([1, 1, -1, 2])) };
  return place(random, dtype, values, shape, { ...placement, ...extra });
}

function matrixShape({ random, aligned }: Draw): number[] {
  return [random.between(2, 40), aligned ? 16 * random.between(1, 4) : 2 * random.between(1, 20) + 1];
}

function indices({ random, index, aligned }: Draw, shape: Shape, length: number): TensorSpec {
  const values = Array.from(
    { length: sizeOf(shape) },
    () => random.between(isSigned(index) ? -length : 0, length - 1),
  );
  const placement = aligned ? {} : { margin: 1, steps: shape.map(() => -1) };
  return place(random, index, isBigInteger(index) ? values.map(BigInt) : values, shape, placement);
}

/** A tensor stored with another axis fastest, with enough elements to be copied in tiles. */
function turned(draw: Draw): TensorSpec {
  const { random, aligned } = draw,
    length = () => aligned ? 4 * random.between(16, 34) : 2 * random.between(32, 66) + 1;
  if (!random.oneIn(4)) return operand(draw, [length(), length()], { order: [1, 0] });
  return operand(draw, [length(), 2, length()], { order: random.pick([[2, 1, 0], [1, 2, 0]]) });
}

function onMatrix(rest: (random: Random) => unknown[]): (draw: Draw) => Case {
  return (draw) => ({ operands: [operand(draw, matrixShape(draw))], rest: rest(draw.random) });
}

/** A window of a matrix: along the first axis, or both if there are two starts. */
function windowOf(args: readonly unknown[]): SliceWindow[] {
  const lengths = args.at(-1) as number[];
  return lengths.map((length, i) => ({ start: args[i] as Tensor, length }));
}

/** These stand for `slice` and `with` in the op table. The starts come last but for a list of the lengths. */
export const sliceAt = (t: Tensor, ...args: unknown[]): Tensor => t.slice(...windowOf(args));
export const withAt = (t: Tensor, value: Tensor, ...args: unknown[]): Tensor => t.with(windowOf(args), value);

function windowCase(draw: Draw, replaces: boolean): Case {
  const { random, index, aligned } = draw, shape = matrixShape(draw);
  const lengths = shape.slice(0, aligned ? 1 : 2).map((length) => random.between(1, length));
  const starts = lengths.map((length, i) => {
    const start = random.between(0, shape[i] - length);
    return place(random, index, [isBigInteger(index) ? BigInt(start) : start], [], {});
  });
  const values = replaces ? [operand(draw, shape.map((length, i) => lengths[i] ?? length))] : [];
  return { operands: [operand(draw, shape), ...values, ...starts], rest: [lengths] };
}

const CASES: Readonly<Record<string, (draw: Draw) => Case>> = {
  take(draw) {
    const shape = matrixShape(draw), axis = draw.aligned ? 0 : draw.random.between(0, 1);
    const picks = indices(draw, [draw.random.between(2, 150)], shape[axis]);
    return { operands: [operand(draw, shape), picks], rest: [{ axis }] };
  },
  takeAlongAxis(draw) {
    const { random } = draw,
      shape = [random.between(2, 3), ...matrixShape(draw)],
      axis = random.between(0, 2);
    const own = shape.map((length, i) =>
      i === axis ? random.between(1, 9) : i === 0 && random.oneIn(2) ? 1 : length
    );
    return { operands: [operand(draw, shape), indices(draw, own, shape[axis])], rest: [{ axis }] };
  },
  with: onMatrix((random) => [[random.pick(["1:", "::-2", -1]), random.pick([":", "1:-1", "::3"])], true]),
  sliceAt: (draw) => windowCase(draw, false),
  withAt: (draw) => windowCase(draw, true),
  flatten: (draw) => ({ operands: [turned(draw)] }),
  tril: onMatrix((random) => [{ k: random.between(-9, 9) }]),
  pad: onMatrix((random) => [[random.between(0, 50), 3], { mode: random.pick(["constant", "reflect"]) }]),
  roll: onMatrix((random) => [[random.between(-50, 50), random.between(-50, 50)], { axis: [0, 1] }]),
  tile: onMatrix((random) => [[random.between(2, 3), random.between(2, 3)]]),
};

export function movementVariant(
  name: string,
  dtype: DType,
  layout: MovementLayout,
  portable: boolean,
  turn: number,
): Variant {
  const index = rotate(INTEGERS, turn), aligned = layout === "aligned";
  const cases = fc.integer().map((seed) => CASES[name]({ random: new Random(seed), dtype, index, aligned }));
  return { form: dtype, layout, portable, cases };
}

/** The kernels know only widths, so an op with its own meets every third dtype, and any other op one. */
export function moving(hasKernel: boolean): Family {
  return ({ name, dtypes }, dtype, turn, everything) => {
    const step = turn + dtypes.indexOf(dtype);
    const variants = MOVEMENT_LAYOUTS.flatMap((layout, i) =>
      [false, true].map((portable) => movementVariant(name, dtype, layout, portable, step + i))
    );
    if (everything) return variants;
    return step % (hasKernel ? 3 : dtypes.length) === 0 ? [rotate(variants, step)] : [];
  };
}
