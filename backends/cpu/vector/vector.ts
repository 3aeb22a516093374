// One value for each of a kernel's lanes, in as many 128-bit registers as that takes.
import { type DType, DTYPES, isSigned } from "../../../dispatch/dtype.ts";
import { type Expression, instruction, simd } from "../wasm/expression.ts";
import { local, type Site } from "../wasm/function.ts";
import { valueTypeOf } from "../wasm/memory.ts";

export interface Vector {
  /** A 16-bit float is held as its bits. A bool is a mask: all ones or all zeros. */
  readonly dtype: DType;
  readonly lanes: number;
  /** Of a lane. A mask has those of whatever it came from. */
  readonly bits: number;
  /** Where the lanes do not fill the last, its others hold anything. */
  readonly registers: readonly Expression[];
  /** Whether all lanes are equal. */
  readonly uniform?: boolean;
  /** Where it was computed, if it stays the same in all the code from there on. */
  readonly site?: Site;
  readonly constant?: number | bigint;
  /** Whether it is an integer whose top bit is clear. */
  readonly natural?: boolean;
  /** Of a mask: the one that it negates. */
  readonly opposite?: Vector;
  /** Of a product that a sum may take without its rounding. */
  readonly factors?: readonly Vector[];
}

export function bitsOf(dtype: DType): number {
  return 8 * DTYPES[dtype].bytes;
}

export function registerCount(lanes: number, bits: number): number {
  return Math.ceil(lanes * bits / 128);
}

export function times<T>(length: number, make: (i: number) => T): T[] {
  return Array.from({ length }, (_, i) => make(i));
}

export function vectorOf(
  dtype: DType,
  lanes: number,
  registers: readonly Expression[],
  bits = bitsOf(dtype),
): Vector {
  return { dtype, lanes, bits, registers };
}

/** Every lane holds what those of `register` do. */
export function uniformOf(dtype: DType, lanes: number, register: Expression, bits = bitsOf(dtype)): Vector {
  return { dtype, lanes, bits, registers: Array(registerCount(lanes, bits)).fill(register), uniform: true };
}

/** Computes a vector now, so that it may be used more than once. */
export function settle(vector: Vector): Vector {
  const { registers } = vector;
  return {
    ...vector,
    registers: vector.uniform ? Array(registers.length).fill(local(registers[0])) : registers.map(local),
  };
}

export function integerShape(bits: number): string {
  return `i${bits}x${128 / bits}`;
}

/** The prefix of the instructions on a vector's lanes. */
export function shapeOf({ dtype, bits }: Pick<Vector, "dtype" | "bits">): string {
  return dtype === "float32" ? "f32x4" : dtype === "float64" ? "f64x2" : integerShape(bits);
}

/** Applies an instruction to the first registers of all, to the second ones, and so on. */
export function eachRegister(name: string, ...args: Vector[]): Expression[] {
  return args[0].registers.map((_, i) => simd(name, ...args.map(({ registers }) => registers[i])));
}

/** A register whose lanes of so many bits all hold `pattern`. */
export function filledRegister(bits: number, pattern: bigint): Expression {
  const bytes = times(16, (i) => Number(pattern >> BigInt(8 * i % bits) & 255n));
  return instruction("v128", "v128.const", [], bytes);
}

/** Picks lanes of so many bits. Those of `b` are numbered after those of `a`. */
export function shuffle(
  a: Expression,
  b: Expression,
  bits: number,
  source: (lane: number) => number,
): Expression {
  const width = bits / 8;
  return instruction(
    "v128",
    "i8x16.shuffle",
    [a, b],
    times(16, (i) => source(Math.floor(i / width)) * width + i % width),
  );
}

export function laneOf(vector: Vector, lane: number): Expression {
  const { dtype, bits, registers } = vector,
    each = 128 / bits,
    sign = bits >= 32 ? "" : isSigned(dtype) ? "_s" : "_u";
  const register = registers[Math.floor(lane / each)];
  return instruction(valueTypeOf(dtype), `${shapeOf(vector)}.extract_lane${sign}`, [register], lane % each);
}

export function splatRegister(dtype: DType, value: Expression): Expression {
  return simd(`${shapeOf({ dtype, bits: bitsOf(dtype) })}.splat`, value);
}

/** Computes the lanes one by one, for what has no vector instruction. */
export function fromLanes(dtype: DType, lanes: number, valueAt: (lane: number) => Expression): Vector {
  const bits = bitsOf(dtype), each = 128 / bits, replace = `${shapeOf({ dtype, bits })}.replace_lane`;
  return vectorOf(
    dtype,
    lanes,
    times(registerCount(lanes, bits), (i) => {
      let register = splatRegister(dtype, valueAt(i * each));
      for (let lane = 1; lane < Math.min(each, lanes - i * each); lane++) {
        register = instruction("v128", replace, [register, valueAt(i * each + lane)], lane);
      }
      return register;
    }),
  );
}
