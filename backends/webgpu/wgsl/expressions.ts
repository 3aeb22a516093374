// The WGSL spelling of types, constants and primitives.
import { isBigInteger } from "../../../dispatch/dtype.ts";
import { assert } from "../../../dispatch/errors.ts";
import type { Type } from "../../../compiler/ir/nodes.ts";
import type { Primitive } from "../../../compiler/ir/primitives.ts";
import { bitsOfNumber } from "../../../compiler/numerics/format.ts";

const TYPES: Partial<Record<Type, string>> = {
  bool: "bool",
  int32: "i32",
  uint32: "u32",
  float32: "f32",
  int64: "i64",
  uint64: "u64",
  float64: "f64",
  pair: "vec2<u32>",
};

export function typeName(type: Type): string {
  const name = TYPES[type];
  assert(name, `${type} to have been lowered`);
  return name;
}

/** A zero that the compiler cannot know to be one. */
const HIDDEN_ZERO = "uniforms.zero";

function unsigned(value: number | bigint, suffix: string): string {
  return value < 4096 ? `${value}${suffix}` : `0x${value.toString(16)}${suffix}`;
}

/** WGSL may round a decimal that is not exactly a float32 either way. It takes a hexadecimal one as it is. */
function exactFloat32(value: number): string {
  if (Number.isInteger(value * 2 ** 10) && Math.abs(value) < 2 ** 24) return value.toExponential();
  const bits = Number(bitsOfNumber("float32", Math.abs(value)));
  const fraction = ((bits & 0x7fffff) << 1).toString(16).padStart(6, "0");
  return `${value < 0 ? "-" : ""}0x1.${fraction}p${(bits >>> 23) - 127}`;
}

function floatLiteral(type: "float32" | "float64", value: number): string {
  const wide = type === "float64", magnitude = Math.abs(value);
  if (Object.is(value, 0) || (magnitude >= (wide ? 2 ** -1022 : 2 ** -126) && magnitude < Infinity)) {
    const text = `${wide ? value.toExponential() : exactFloat32(value)}${wide ? "lf" : "f"}`;
    return value < 0 ? `(${text})` : text;
  }
  // A compiler may refuse, flush or lose the sign of such a constant, so it is made at run time.
  const bits = unsigned(bitsOfNumber(type, value), wide ? "lu" : "u");
  return `bitcast<${typeName(type)}>(${bits} ^ ${wide ? `u64(${HIDDEN_ZERO})` : HIDDEN_ZERO})`;
}

export function literal(type: Type, value: number | bigint): string {
  if (type === "bool") return value ? "true" : "false";
  if (type === "float32" || type === "float64") return floatLiteral(type, Number(value));
  if (type === "pair") {
    return `vec2(${unsigned(BigInt(value) & 0xffffffffn, "u")}, ${unsigned(BigInt(value) >> 32n, "u")})`;
  }
  if (type === "uint32" || type === "uint64") return unsigned(value, type === "uint32" ? "u" : "lu");
  const suffix = typeName(type) === "i32" ? "i" : "li";
  // The least integer has no literal: its magnitude does not fit.
  const least = BigInt(value) === (type === "int32" ? -(2n ** 31n) : -(2n ** 63n));
  return least
    ? `(${BigInt(value) + 1n}${suffix} - 1${suffix})`
    : value < 0
    ? `(${value}${suffix})`
    : `${value}${suffix}`;
}

type Spelling = (args: readonly string[], from: Type, to: Type) => string;

const infix = (operator: string): Spelling => ([a, b]) => `${a} ${operator} ${b}`;
const named = (name: string): Spelling => (args) => `${name}(${args.join(", ")})`;
const convert: Spelling = ([a], _, to) => `${typeName(to)}(${a})`;

/** Passes remove the primitives that are not here. */
const SPELLINGS: Partial<Record<Primitive, Spelling>> = {
  add: infix("+"),
  sub: infix("-"),
  mul: infix("*"),
  div: infix("/"),
  eq: infix("=="),
  lt: infix("<"),
  le: infix("<="),
  cast: convert,
  fastAdd: infix("+"),
  fastSub: infix("-"),
  fastMul: infix("*"),
  fastDiv: infix("/"),
  fastSqrt: named("sqrt"),
  fastFloor: named("floor"),
  fastExp2: named("exp2"),
  fastMax: named("max"),
  fastCast: convert,
  // With xor, a compiler could cancel one pin against the next.
  pin: ([a], type) => {
    if (type === "uint32") return `${a} | ${HIDDEN_ZERO}`;
    if (type === "float32") return `bitcast<f32>(bitcast<u32>(${a}) | ${HIDDEN_ZERO})`;
    return `bitcast<f64>(bitcast<u64>(${a}) | u64(${HIDDEN_ZERO}))`;
  },
  packHalf: ([a]) => `pack2x16float(vec2(${a}, 0f))`,
  unpackHalf: ([a]) => `unpack2x16float(${a}).x`,
  and: infix("&"),
  or: infix("|"),
  xor: ([a, b], type) => `${a} ${type === "bool" ? "!=" : "^"} ${b}`,
  not: ([a], type) => `${type === "bool" ? "!" : "~"}${a}`,
  shl: infix("<<"),
  shr: infix(">>"),
  min: named("min"),
  max: named("max"),
  leadingZeros: named("countLeadingZeros"),
  select: ([condition, ifTrue, ifFalse]) => `select(${ifFalse}, ${ifTrue}, ${condition})`,
  bitcast: ([a], from, to) => from === to ? a : `bitcast<${typeName(to)}>(${a})`,
  low: ([a], from) => isBigInteger(from) ? `u32(${a})` : `${a}.x`,
  high: ([a], from) => isBigInteger(from) ? `u32(${a} >> 32u)` : `${a}.y`,
  join: ([low, high], _, to) =>
    isBigInteger(to) ? `${typeName(to)}(u64(${low}) | (u64(${high}) << 32u))` : `vec2(${low}, ${high})`,
  shuffleXor: named("subgroupShuffleXor"),
};

/** Each argument is a name or a literal, so no spelling needs to think of precedence. */
export function spell(op: Primitive, args: readonly string[], from: Type, to: Type): string {
  const spelling = SPELLINGS[op];
  assert(spelling, `${op} to have been lowered`);
  return spelling(args, from, to);
}
