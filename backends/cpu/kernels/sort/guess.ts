// Finds where a float goes among evenly spaced ones by arithmetic and one load, where a search takes many.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { type Expression, instruction, int, literal, simd } from "../../wasm/expression.ts";
import { forRange, local, when } from "../../wasm/function.ts";
import { load, loadRegister, store, valueTypeOf } from "../../wasm/memory.ts";

export interface Guesser {
  /** Whether every guess is right. Rounding can spoil that, as when it merges neighbours. */
  readonly isSound: Expression;
  /** Stores the places of `count` values, a whole number of vectors. Each goes after the elements that equal it. */
  place(values: Expression, output: Expression, count: number): void;
}

/** For float32 or float64. It goes over the sorted elements once, if that `pays`. */
export function guesser(
  dtype: DType,
  { sorted, stride, length, pays }: Record<"sorted" | "stride" | "length" | "pays", Expression>,
): Guesser {
  const type = valueTypeOf(dtype), { bytes } = DTYPES[dtype], lanes = 16 / bytes;
  const each = (name: string, ...args: Expression[]): Expression => simd(`${type}x${lanes}.${name}`, ...args);
  const splat = (value: Expression): Expression => local(each("splat", value));
  const at = (place: Expression): Expression => load(dtype, sorted.add(place.mul(stride)));
  const last = local(length.sub(1)), first = splat(at(int(0))), zero = splat(literal(type, 0));
  const gaps = splat(instruction(type, `${type}.convert_i64_u`, [last.to("i64")]));
  const scale = local(each("div", gaps, each("sub", splat(at(last)), first)));
  // Adding this leaves the nearest whole number in the low bits.
  const shift = splat(literal(type, bytes === 4 ? 2 ** 23 : 2 ** 52));

  /** The nearest element for each lane. NaN gets the last, as it goes to the end in a sort. */
  function nearest(vector: Expression): (lane: number) => Expression {
    const within = each("pmax", zero, each("pmin", gaps, each("mul", each("sub", vector, first), scale)));
    const whole = local(simd("v128.xor", each("add", within, shift), shift));
    return (lane) => local(instruction("i32", "i32x4.extract_lane", [whole], lane * bytes / 4));
  }

  // The guess never falls as the value rises. So if each element is its own nearest, any value's is a neighbour.
  const isSound = local(pays.and(length.lt(2 ** 23)).and(nearest(splat(literal(type, -Infinity)))(0).eq(0)));
  when(
    isSound,
    () => forRange(int(0), length, 1, (i) => isSound.set(isSound.and(nearest(splat(at(i)))(0).eq(i)))),
  );
  return {
    isSound,
    place(values, output, count) {
      for (let start = 0; start < count; start += lanes) {
        const nearestOf = nearest(loadRegister(values, start * bytes));
        for (let i = start; i < start + lanes; i++) {
          const near = nearestOf(i - start);
          const isBefore = instruction("i32", `${type}.lt`, [load(dtype, values, i * bytes), at(near)]);
          store("int32", output, near.add(1).sub(isBefore), 4 * i);
        }
      }
    },
  };
}
