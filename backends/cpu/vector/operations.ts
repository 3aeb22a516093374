// The Wasm spelling of the IR's primitives, on vectors.
import { type DType, isFloat, isSigned } from "../../../dispatch/dtype.ts";
import { assert } from "../../../dispatch/errors.ts";
import type { Primitive } from "../../../compiler/ir/primitives.ts";
import { type Expression, instruction, int, simd } from "../wasm/expression.ts";
import { local } from "../wasm/function.ts";
import { convert, resize } from "./conversions.ts";
import {
  eachRegister,
  filledRegister,
  fromLanes,
  integerShape,
  laneOf,
  shapeOf,
  shuffle,
  type Vector,
  vectorOf,
} from "./vector.ts";

type Operation = (args: readonly Vector[], result: DType, relaxed?: boolean) => Vector;

function like({ dtype, lanes, bits }: Vector, registers: readonly Expression[]): Vector {
  return vectorOf(dtype, lanes, registers, bits);
}

/** The instruction of this name for the arguments' lanes. */
function onLanes(name: string): Operation {
  return (args) => like(args[0], eachRegister(`${shapeOf(args[0])}.${name}`, ...args));
}

/** The same, where integers have a signed and an unsigned form. */
function ordered(name: string): Operation {
  return (args, result) =>
    onLanes(isFloat(args[0].dtype) ? name : `${name}_${isSigned(args[0].dtype) ? "s" : "u"}`)(args, result);
}

function comparing(operation: Operation): Operation {
  return (args, result) => ({ ...operation(args, result), dtype: "bool" });
}

/** Masks take the width of the first one that differs from lane to lane. */
function alike(args: readonly Vector[]): Vector[] {
  const { bits } = args.find(({ uniform }) => !uniform) ?? args[0];
  return args.map((arg) => resize(arg, bits));
}

function onBits(name: string): Operation {
  return (args) => {
    const same = alike(args);
    return like(same[0], eachRegister(`v128.${name}`, ...same));
  };
}

function oneByOne(compute: (...lanes: Expression[]) => Expression): Operation {
  return (args, result) =>
    fromLanes(result, args[0].lanes, (lane) => compute(...args.map((arg) => laneOf(arg, lane))));
}

/** A vector instruction shifts every lane by the same count. */
function shift(left: boolean): Operation {
  return ([x, count], result) => {
    const name = left ? "shl" : isSigned(x.dtype) ? "shr_s" : "shr_u";
    if (!count.uniform) {
      return oneByOne((a, by) => instruction(a.type, `${a.type}.${name}`, [a, by.to(a.type)]))(
        [x, count],
        result,
      );
    }
    const by = count.constant === undefined ? local(laneOf(count, 0)) : int(count.constant);
    return like(x, x.registers.map((register) => simd(`${shapeOf(x)}.${name}`, register, by)));
  };
}

/** From four products of halves. */
function upperHalf64(x: Expression, y: Expression): Expression {
  const [a, b] = [x, y].map((pair) => local(shuffle(pair, pair, 32, (lane) => [0, 2, 1, 3][lane])));
  const crossed = local(shuffle(y, y, 32, (lane) => [1, 3, 0, 2][lane]));
  const [low, high] = ["low", "high"].map((half) => `i64x2.extmul_${half}_i32x4_u`);
  const add = (p: Expression, q: Expression): Expression => simd("i64x2.add", p, q);
  const carry = (p: Expression): Expression => simd("i64x2.shr_u", p, int(32));
  const first = local(add(simd(high, a, crossed), carry(simd(low, a, b))));
  const second = add(simd(low, a, crossed), simd("v128.and", first, filledRegister(64, 2n ** 32n - 1n)));
  return add(add(simd(high, a, b), carry(first)), carry(second));
}

function upperHalf32([x, y]: readonly Vector[]): Vector {
  const [low, high] = ["low", "high"].map((half) => eachRegister(`i64x2.extmul_${half}_i32x4_u`, x, y));
  return like(x, low.map((products, i) => shuffle(products, high[i], 32, (lane) => 2 * lane + 1)));
}

/** Takes a product's factors, if one of the terms has them. */
function sum(name: "add" | "sub"): Operation {
  return ([x, y], result) => {
    const [product, other] = y.factors || name === "sub" ? [y, x] : [x, y];
    if (!product.factors) return onLanes(name)([x, y], result);
    return onLanes(name === "add" ? "relaxed_madd" : "relaxed_nmadd")([...product.factors, other], result);
  };
}

/** A lane that is switched off may hold a zero divisor, which must not trap. */
const divideIntegers = oneByOne((a, b) => {
  const divisor = local(b);
  return a.div(divisor.eq(0).select(1, divisor));
});

const select: Operation = ([condition, ...choices], _, relaxed) => {
  const [a, b] = alike(choices), mask = resize(condition, a.bits);
  const [isZeroA, isZeroB] = choices.map(({ constant }) => Object.is(Number(constant), 0));
  if (isZeroB) {
    return like(
      a,
      Number(a.constant) === -1 && !isFloat(a.dtype) ? mask.registers : eachRegister("v128.and", a, mask),
    );
  }
  if (isZeroA) return like(b, eachRegister("v128.andnot", b, mask));
  // On a mask the relaxed instruction is exact.
  return like(
    a,
    eachRegister(relaxed ? `${integerShape(a.bits)}.relaxed_laneselect` : "v128.bitselect", a, b, mask),
  );
};

const cast: Operation = ([x], result) => convert(x, result);

/** Passes remove the primitives that are not here, and the types that these lack an instruction for. */
const OPERATIONS: Partial<Record<Primitive, Operation>> = {
  add: onLanes("add"),
  sub: onLanes("sub"),
  mul: onLanes("mul"),
  div: (args, result) => (isFloat(result) ? onLanes("div") : divideIntegers)(args, result),
  sqrt: onLanes("sqrt"),
  floor: onLanes("floor"),
  ceil: onLanes("ceil"),
  trunc: onLanes("trunc"),
  round: onLanes("nearest"),
  min: ordered("min"),
  max: ordered("max"),
  eq: comparing(onLanes("eq")),
  lt: comparing(ordered("lt")),
  le: comparing(ordered("le")),
  cast,
  fastAdd: sum("add"),
  fastSub: sum("sub"),
  fastMul: onLanes("mul"),
  fastDiv: onLanes("div"),
  fastSqrt: onLanes("sqrt"),
  fastFloor: onLanes("floor"),
  fastCast: cast,
  pin: ([x]) => like(x, x.registers),
  and([x, y], result) {
    if (x.opposite) return onBits("andnot")([y, x.opposite], result);
    return y.opposite ? onBits("andnot")([x, y.opposite], result) : onBits("and")([x, y], result);
  },
  or: onBits("or"),
  xor: onBits("xor"),
  not: onBits("not"),
  shl: shift(true),
  shr: shift(false),
  leadingZeros: oneByOne((x) => instruction(x.type, `${x.type}.clz`, [x]).to("i32")),
  mulHigh: ([x, y], result) =>
    result === "uint64"
      ? like(x, x.registers.map((own, i) => upperHalf64(own, y.registers[i])))
      : upperHalf32([x, y]),
  select,
  bitcast: ([x], result) => vectorOf(result, x.lanes, x.registers),
  shuffleXor([x, { constant }]) {
    const each = 128 / x.bits, mask = Number(constant), { registers } = x;
    if (mask >= each) return like(x, registers.map((_, i) => registers[i ^ mask / each]));
    return like(x, registers.map((register) => shuffle(register, register, x.bits, (lane) => lane ^ mask)));
  },
};

/** The arguments' registers are locals. Those of the result are yet to be computed. */
export function operate(op: Primitive, args: readonly Vector[], result: DType, relaxed: boolean): Vector {
  const operation = OPERATIONS[op];
  assert(operation, `${op} to have been lowered`);
  return operation(args, result, relaxed);
}
