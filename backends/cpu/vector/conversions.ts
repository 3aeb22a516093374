// Casts between vectors. A change of width changes the number of registers.
import { type DType, isFloat, isSigned } from "../../../dispatch/dtype.ts";
import { bitsOfNumber } from "../../../compiler/numerics/format.ts";
import { type Expression, instruction, simd } from "../wasm/expression.ts";
import { local } from "../wasm/function.ts";
import { valueTypeOf } from "../wasm/memory.ts";
import {
  bitsOf,
  filledRegister,
  fromLanes,
  integerShape,
  laneOf,
  registerCount,
  shapeOf,
  shuffle,
  times,
  type Vector,
  vectorOf,
} from "./vector.ts";

/** The registers for lanes twice as wide. `widen` makes one from the low or the high half of an old one. */
function doubled(
  { lanes, bits, registers }: Vector,
  widen: (old: Expression, high: boolean) => Expression,
): Expression[] {
  const sources = registers.map(local);
  return times(registerCount(lanes, 2 * bits), (i) => widen(sources[i >> 1], i % 2 === 1));
}

/** The registers for lanes half as wide. `join` makes one from two old ones. */
function halved(
  { lanes, bits, registers }: Vector,
  join: (low: Expression, high: Expression) => Expression,
): Expression[] {
  const sources = registers.map(local);
  return times(
    registerCount(lanes, bits / 2),
    (i) => join(sources[2 * i], sources[2 * i + 1] ?? sources[2 * i]),
  );
}

/** Integers or a mask in lanes of another width, still under the old dtype. Narrowing wraps. */
export function resize(x: Vector, bits: number): Vector {
  if (x.bits === bits) return x;
  const { dtype, lanes } = x, isMask = dtype === "bool", next = x.bits < bits ? 2 * x.bits : x.bits / 2;
  // A mask's bytes are all alike, so one that is the same in every lane has any width.
  if (isMask && x.uniform && lanes * x.bits >= 128) {
    return { ...x, bits, registers: Array(registerCount(lanes, bits)).fill(x.registers[0]) };
  }
  const from = integerShape(x.bits), to = integerShape(next), sign = isMask || isSigned(dtype) ? "s" : "u";
  const registers = next > x.bits
    ? doubled(x, (old, high) => simd(`${to}.extend_${high ? "high" : "low"}_${from}_${sign}`, old))
    : halved(
      x,
      (a, b) =>
        isMask && next < 32 ? simd(`${to}.narrow_${from}_s`, a, b) : shuffle(a, b, next, (i) => 2 * i),
    );
  return resize(vectorOf(dtype, lanes, registers, next), bits);
}

/** From 32-bit lanes to float64, by an instruction that reads the low half of a register. */
function toFloat64(x: Vector, name: string): Expression[] {
  return doubled(x, (old, high) => simd(name, high ? shuffle(old, old, 64, () => 1) : old));
}

/** From float64 to 32-bit lanes, by an instruction that fills the low half of a register. */
function fromFloat64(x: Vector, name: string): Expression[] {
  return halved(x, (a, b) => shuffle(simd(name, a), simd(name, b), 64, (i) => 2 * i));
}

function converted(x: Vector, to: DType): readonly Expression[] {
  const { dtype: from, lanes, registers } = x, bits = bitsOf(to);
  if (to === "bool") {
    return registers.map((register) => simd(`${shapeOf(x)}.ne`, register, filledRegister(8, 0n)));
  }
  if (from === "bool") {
    const one = filledRegister(bits, isFloat(to) ? bitsOfNumber(to, 1) : 1n);
    return resize(x, bits).registers.map((register) => simd("v128.and", register, one));
  }
  if (!isFloat(from) && !isFloat(to)) return resize(x, bits).registers;
  if (isFloat(from) && isFloat(to)) {
    return bits === 64 ? toFloat64(x, "f64x2.promote_low_f32x4") : fromFloat64(x, "f32x4.demote_f64x2_zero");
  }
  const integer = isFloat(from) ? to : from,
    width = bitsOf(integer),
    sign = isSigned(integer) || width < 32 ? "s" : "u";
  if (width === 64) {
    const type = valueTypeOf(to),
      name = `${type}.${isFloat(to) ? "convert" : "trunc_sat"}_${valueTypeOf(from)}_${sign}`;
    return fromLanes(to, lanes, (lane) => instruction(type, name, [laneOf(x, lane)])).registers;
  }
  if (from === "float64") return fromFloat64(x, `i32x4.trunc_sat_f64x2_${sign}_zero`);
  if (from === "float32") return registers.map((register) => simd(`i32x4.trunc_sat_f32x4_${sign}`, register));
  const words = resize(x, 32);
  if (to === "float64") return toFloat64(words, `f64x2.convert_low_i32x4_${sign}`);
  return words.registers.map((register) => simd(`f32x4.convert_i32x4_${sign}`, register));
}

/** As `astype`, but neither dtype is a 16-bit float, and a float goes to no integer narrower than 32 bits. */
export function convert(x: Vector, to: DType): Vector {
  return x.dtype === to ? x : vectorOf(to, x.lanes, converted(x, to), to === "bool" ? x.bits : bitsOf(to));
}
