// 64-bit integer arithmetic on pairs of 32-bit words.
import { defineFunction, repeat, returnIf } from "../../../compiler/ir/control.ts";
import { variable } from "../../../compiler/ir/memory.ts";
import { type Arg, constant, join, type Value } from "../../../compiler/ir/value.ts";
import { UNDERESTIMATE } from "../../../compiler/numerics/significand.ts";

type Binary = (a: Value, b: Value) => Value;

export function pair(low: Arg, high: Arg): Value {
  return join("pair", low, high);
}

/** Applies a 32-bit operation to the low words and to the high words. */
export function eachWord(args: readonly Value[], operation: (words: Value[]) => Value): Value {
  return pair(operation(args.map((arg) => arg.low())), operation(args.map((arg) => arg.high())));
}

export const addPairs: Binary = defineFunction("add", (a, b) => {
  const low = a.low().add(b.low());
  return pair(low, a.high().add(b.high()).add(low.lt(a.low()).cast("uint32")));
});

export const subPairs: Binary = defineFunction("sub", (a, b) => {
  const borrow = a.low().lt(b.low()).cast("uint32");
  return pair(a.low().sub(b.low()), a.high().sub(b.high()).sub(borrow));
});

export function equalPairs(a: Value, b: Value): Value {
  return a.low().eq(b.low()).and(a.high().eq(b.high()));
}

export function lessPairs(a: Value, b: Value, signed: boolean): Value {
  const [x, y] = [a, b].map((value) => value.high().bitcast(signed ? "int32" : "uint32"));
  return x.eq(y).select(a.low().lt(b.low()), x.lt(y));
}

/** The upper half of a product, from four products of half the width. It serves both word sizes. */
export const mulHighByHalves: Binary = defineFunction("mulHigh", (a, b) => {
  const half = a.type === "uint64" ? 32 : 16, mask = 2 ** half - 1;
  const [aLow, aHigh, bLow, bHigh] = [a.and(mask), a.shr(half), b.and(mask), b.shr(half)];
  const first = aHigh.mul(bLow).add(aLow.mul(bLow).shr(half)), second = aLow.mul(bHigh).add(first.and(mask));
  return aHigh.mul(bHigh).add(first.shr(half)).add(second.shr(half));
});

function fullProduct(a: Value, b: Value): Value {
  return pair(a.mul(b), mulHighByHalves(a, b));
}

export const mulPairs: Binary = defineFunction("mul", (a, b) => {
  const crossed = a.low().mul(b.high()).add(a.high().mul(b.low()));
  return pair(a.low().mul(b.low()), mulHighByHalves(a.low(), b.low()).add(crossed));
});

export const mulHighPairs: Binary = defineFunction("mulHigh", (a, b) => {
  const first = addPairs(fullProduct(a.high(), b.low()), pair(mulHighByHalves(a.low(), b.low()), 0));
  const second = addPairs(fullProduct(a.low(), b.high()), pair(first.low(), 0));
  return addPairs(addPairs(fullProduct(a.high(), b.high()), pair(first.high(), 0)), pair(second.high(), 0));
});

export function shiftPairLeft(a: Value, count: Value): Value {
  const bits = count.and(31), low = a.low().shl(bits);
  // Two shifts, because one by 32 would be one by 0.
  const high = a.high().shl(bits).or(a.low().shr(1).shr(bits.xor(31))), near = count.lt(32);
  return pair(near.select(low, 0), near.select(high, low));
}

export function shiftPairRight(a: Value, count: Value, signed: boolean): Value {
  const bits = count.and(31), top = a.high().bitcast(signed ? "int32" : "uint32");
  const high = top.shr(bits).bitcast("uint32"), fill = signed ? top.shr(31).bitcast("uint32") : 0;
  const low = a.low().shr(bits).or(a.high().shl(1).shl(bits.xor(31))), near = count.lt(32);
  return pair(near.select(low, high), near.select(high, fill));
}

export function leadingZerosOfWords(low: Value, high: Value): Value {
  return high.eq(0).select(low.leadingZeros().add(32), high.leadingZeros());
}

function approximate(a: Value): Value {
  return a.high().fastCast("float32").fastMul(2 ** 32).fastAdd(a.low().fastCast("float32"));
}

/** Unsigned division. Each round takes off a float32 underestimate of the quotient, which settles 18 bits. */
export const divPairs: Binary = defineFunction("div", (a, b) => {
  returnIf(a.high().or(b.high()).eq(0), () => pair(a.low().div(b.low()), 0));
  const inverse = constant("float32", UNDERESTIMATE).fastDiv(approximate(b));
  const rest = variable(a), quotient = variable(constant("pair", 0));
  repeat(4, () => {
    const estimate = approximate(rest.get()).fastMul(inverse).pin();
    const high = estimate.fastMul(2 ** -32).fastFloor();
    const part = pair(estimate.fastSub(high.fastMul(2 ** 32)).fastCast("uint32"), high.fastCast("uint32"));
    rest.set(subPairs(rest.get(), mulPairs(part, b)));
    quotient.set(addPairs(quotient.get(), part));
  });
  return addPairs(quotient.get(), pair(lessPairs(rest.get(), b, false).select(0, 1), 0));
});
