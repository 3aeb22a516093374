// The family of the scans, selections, scatters and random draws. Its floats add and multiply without
// rounding, in any order, so that every result can be compared bit for bit.
import * as fc from "fast-check";
import { type DType, DTYPES, isBigInteger, isFloat, isSigned, RANGES } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { random as tenonRandom, type Shape, type Tensor, tensor } from "../../mod.ts";
import { type Case, type Family, rotate } from "./families.ts";
import { place, type TensorSpec } from "./operands.ts";
import { Random } from "./random.ts";
import { drawValue, INTEGERS, type Value } from "./values.ts";

/** Stands for `random` in the op table: values of the shape, dtype and device of `like`. */
export function drawLike({ shape, dtype, device }: Tensor, word: number): Tensor {
  const seed = word % 3 === 0 ? tensor(word, { dtype: "uint32", device }) : word;
  if (isFloat(dtype)) return tenonRandom.uniform(shape, { seed, low: -1, high: 2.5, dtype, device });
  const [low, high] = RANGES[dtype];
  return tenonRandom.integers(shape, { seed, low, high: high + BigInt(word % 2), dtype, device });
}

function operand(random: Random, dtype: DType, shape: Shape, draw: () => Value): TensorSpec {
  const placement = random.oneIn(3) ? { margin: 1, steps: shape.map(() => random.pick([1, -1, 2])) } : {};
  return place(random, dtype, Array.from({ length: sizeOf(shape) }, draw), shape, placement);
}

function drawIndices(random: Random, dtype: DType, shape: Shape, length: number, wraps: boolean): TensorSpec {
  const end = Math.min(length, 2 ** (8 * DTYPES[dtype].bytes - 1)), low = wraps && isSigned(dtype) ? -end : 0;
  return operand(
    random,
    dtype,
    shape,
    () => (isBigInteger(dtype) ? BigInt : Number)(random.between(low, end - 1)),
  );
}

/** `other` picks the second of an op's two kernels: that for columns, or that for many slots. */
function drawCase(random: Random, name: string, dtype: DType, indexDType: DType, other: boolean): Case {
  const term = (): Value => isFloat(dtype) ? random.between(-20, 20) / 4 : drawValue(random, dtype);
  const length = random.oneIn(4) ? random.between(4090, 5000) : random.between(1, 2 ** random.between(1, 8));
  const few = random.between(2, length > 300 ? 2 : 9), shape = other ? [length, few] : [few, length];
  const factor = (): Value => {
    if (isFloat(dtype)) return random.sign() * (random.oneIn(length >> 2) ? random.pick([0.5, 2]) : 1);
    const value = term();
    return typeof value === "bigint" ? value | 1n : value | 1;
  };
  const sparse = (): Value => random.oneIn(few) ? drawValue(random, dtype) : isBigInteger(dtype) ? 0n : 0;
  /** A NaN hides all else from an extreme. */
  const seldomNaN = (): Value => {
    const value = drawValue(random, dtype);
    return Number.isNaN(value) && !random.oneIn(length) ? term() : value;
  };
  const slots = other ? random.between(4097, 4200) : random.between(1, 40);
  switch (name) {
    case "cumsum":
    case "cumprod": {
      const axis = other ? 0 : random.pick([undefined, -1]), draw = name === "cumsum" ? term : factor;
      return {
        operands: [operand(random, dtype, shape, draw)],
        rest: [{ axis, includeInitial: random.oneIn(4) }],
      };
    }
    case "nonzero":
      return { operands: [operand(random, dtype, shape, sparse)] };
    case "maskedSelect": {
      const mask = operand(random, "bool", shape, () => random.between(0, 1));
      return { operands: [operand(random, dtype, shape, sparse), mask] };
    }
    case "bincount":
      return { operands: [drawIndices(random, dtype, shape, slots, false)], rest: [{ length: slots }] };
    case "cummax":
    case "cummin":
      return {
        operands: [operand(random, dtype, shape, seldomNaN)],
        rest: [{ axis: other ? 0 : random.pick([undefined, -1]) }],
      };
    case "scatter":
    case "scatterAdd": {
      const axis = random.between(0, 1), along = (count: number): Shape => [2, 2].with(axis, count);
      const combine = name === "scatter" ? random.pick(["set", "mul", "min", "max"]) : undefined;
      const draw = !combine ? term : combine === "mul" ? factor : seldomNaN;
      const indices = drawIndices(random, indexDType, [length], slots, true);
      const [t, updates] = [slots, length].map((count) => operand(random, dtype, along(count), draw));
      return { operands: [t, indices, updates], rest: [combine ? { axis, combine } : { axis }] };
    }
    case "putAlongAxis": {
      const axis = other ? 0 : 1, indices = drawIndices(random, indexDType, shape, slots, true);
      const [t, values] = [shape.with(axis, slots), shape].map((own) =>
        operand(random, dtype, own, seldomNaN)
      );
      return { operands: [t, indices, values], rest: [{ axis }] };
    }
    default:
      return { operands: [operand(random, dtype, shape, sparse)], rest: [random.word()] };
  }
}

/** Besides float32, one dtype in `sparseness` gets a variant. */
export function accumulation(sparseness: number): Family {
  return ({ name, dtypes }, dtype, turn, everything) => {
    const step = turn + dtypes.indexOf(dtype), round = Math.floor(step / sparseness);
    if (!everything && dtype !== "float32" && step % sparseness !== 0) return [];
    return (everything ? [0, 1, 2, 3] : [(round + turn) % 4]).map((choice) => {
      const other = choice % 2 === 1, indexDType = rotate(INTEGERS, step + choice);
      const cases = fc.integer().map((seed) => drawCase(new Random(seed), name, dtype, indexDType, other));
      return { form: dtype, layout: other ? "columns" : "rows", portable: choice >= 2, cases };
    });
  };
}
