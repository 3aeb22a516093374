// The instructions that kernels use, under the specification's names.
import { assert } from "../../../dispatch/errors.ts";

/** A first opcode, a prefix, and the names that follow one another from there. A dash skips an opcode. */
type Run = readonly [first: number, prefix: string, names: string];

const ORDER = "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u", FLOAT_ORDER = "eq ne lt gt le ge";
const INTEGER = "clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u";
const FLOAT = "abs neg ceil floor trunc nearest sqrt add sub mul div min max";

const PLAIN: readonly Run[] = [
  [0x1b, "", "select"],
  [0x28, "", "i32.load i64.load f32.load f64.load i32.load8_s i32.load8_u i32.load16_s i32.load16_u"],
  [0x36, "", "i32.store i64.store f32.store f64.store i32.store8 i32.store16"],
  [0x45, "i32.", `eqz ${ORDER}`],
  [0x50, "i64.", `eqz ${ORDER}`],
  [0x5b, "f32.", FLOAT_ORDER],
  [0x61, "f64.", FLOAT_ORDER],
  [0x67, "i32.", INTEGER],
  [0x79, "i64.", INTEGER],
  [0x8b, "f32.", FLOAT],
  [0x99, "f64.", FLOAT],
  [0xa7, "i32.", "wrap_i64"],
  [0xac, "i64.", "extend_i32_s extend_i32_u"],
  [0xb4, "f32.", "convert_i64_s convert_i64_u demote_f64"],
  [0xb9, "f64.", "convert_i64_s convert_i64_u promote_f32"],
];

const SATURATING: readonly Run[] = [
  [4, "i64.", "trunc_sat_f32_s trunc_sat_f32_u trunc_sat_f64_s trunc_sat_f64_u"],
];

const extend = (from: string): string =>
  `extend_low_${from}_s extend_high_${from}_s extend_low_${from}_u extend_high_${from}_u`;
const SHIFTS = "shl shr_s shr_u add", EXTREMES = "min_s min_u max_s max_u";
const FLOAT_LANES = "sqrt add sub mul div min max pmin pmax";

const VECTOR: readonly Run[] = [
  [0x00, "v128.", "load - - - - - - load8_splat load16_splat load32_splat load64_splat store const"],
  [0x0d, "", "i8x16.shuffle - i8x16.splat i16x8.splat i32x4.splat i64x2.splat f32x4.splat f64x2.splat"],
  [0x15, "i8x16.", "extract_lane_s extract_lane_u replace_lane"],
  [0x18, "i16x8.", "extract_lane_s extract_lane_u replace_lane"],
  [0x1b, "i32x4.", "extract_lane replace_lane"],
  [0x1d, "i64x2.", "extract_lane replace_lane"],
  [0x1f, "f32x4.", "extract_lane replace_lane"],
  [0x21, "f64x2.", "extract_lane replace_lane"],
  [0x23, "i8x16.", ORDER],
  [0x2d, "i16x8.", ORDER],
  [0x37, "i32x4.", ORDER],
  [0x41, "f32x4.", FLOAT_ORDER],
  [0x47, "f64x2.", FLOAT_ORDER],
  [0x4d, "v128.", "not and andnot or xor bitselect any_true load8_lane load16_lane load32_lane load64_lane"],
  [0x58, "v128.", "store8_lane store16_lane store32_lane store64_lane load32_zero load64_zero"],
  [0x5e, "", "f32x4.demote_f64x2_zero f64x2.promote_low_f32x4"],
  [0x65, "i8x16.", `narrow_i16x8_s - - - - - ${SHIFTS} - - sub - - - - ${EXTREMES}`],
  [0x67, "f32x4.", "ceil floor trunc nearest"],
  [0x74, "f64x2.", "ceil floor - - - - trunc"],
  [0x94, "f64x2.", "nearest"],
  [0x85, "i16x8.", `narrow_i32x4_s - ${extend("i8x16")} ${SHIFTS} - - sub - - - mul ${EXTREMES}`],
  [0xa7, "i32x4.", `${extend("i16x8")} ${SHIFTS} - - sub - - - mul ${EXTREMES}`],
  [0xc7, "i64x2.", `${extend("i32x4")} ${SHIFTS} - - sub - - - mul eq ne lt_s gt_s le_s ge_s`],
  [0xde, "i64x2.", "extmul_low_i32x4_u extmul_high_i32x4_u"],
  [0xe3, "f32x4.", FLOAT_LANES],
  [0xef, "f64x2.", FLOAT_LANES],
  [0xf8, "i32x4.", "trunc_sat_f32x4_s trunc_sat_f32x4_u - - trunc_sat_f64x2_s_zero trunc_sat_f64x2_u_zero"],
  [0xfa, "f32x4.", "convert_i32x4_s convert_i32x4_u"],
  [0xfe, "f64x2.", "convert_low_i32x4_s convert_low_i32x4_u"],
  [0x105, "", "f32x4.relaxed_madd f32x4.relaxed_nmadd f64x2.relaxed_madd f64x2.relaxed_nmadd"],
  [0x109, "", ["i8x16", "i16x8", "i32x4", "i64x2"].map((shape) => `${shape}.relaxed_laneselect`).join(" ")],
];

/** LEB128. */
export function unsigned(value: number): number[] {
  return value < 128 ? [value] : [value & 127 | 128, ...unsigned(value >>> 7)];
}

export function signed(value: bigint): number[] {
  const low = Number(value & 127n);
  return value >= -64n && value < 64n ? [low] : [low | 128, ...signed(value >> 7n)];
}

const opcodes = new Map<string, readonly number[]>();

function addRuns(runs: readonly Run[], encode: (code: number) => number[]): void {
  for (const [first, prefix, names] of runs) {
    names.split(" ").forEach((name, i) => opcodes.set(prefix + name, encode(first + i)));
  }
}

export function opcode(name: string): readonly number[] {
  if (opcodes.size === 0) {
    addRuns(PLAIN, (code) => [code]);
    addRuns(SATURATING, (code) => [0xfc, code]);
    addRuns(VECTOR, (code) => [0xfd, ...unsigned(code)]);
  }
  const bytes = opcodes.get(name);
  assert(bytes, `an instruction named ${name}`);
  return bytes;
}
