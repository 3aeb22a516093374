// asin, acos, atan and atan2. Each result is a multiple of π/4 plus a series in an argument within ±1/2.
import { defineFunction } from "../../ir/control.ts";
import { constant, type Value } from "../../ir/value.ts";
import { absolute, areOrdered, hasSign, isFinite, isZero, magnitudeBits } from "../format.ts";
import {
  type Binary,
  byType,
  decompose,
  isBeyond,
  minus,
  mulAdd,
  negateIf,
  oddResult,
  plus,
  polynomial,
  scaled,
  shifted,
  times,
  type Unary,
} from "./steps.ts";
import { orderedSum, rounded, type Wide, wideConstant, wideQuotient, wideRoot, withTail } from "./wide.ts";

/** `eighths * π/4 ± angle`, for a uint32 from 0 to 4. */
function fromEighths(eighths: Value, subtract: Value, { high, low }: Required<Wide>): Value {
  const count = eighths.fastCast(high.type), unit = wideConstant(high.type, "quarterPi");
  const sum = orderedSum(times(count, unit.high), negateIf(subtract, high));
  return rounded(withTail(sum, mulAdd(count, unit.low, negateIf(subtract, low))));
}

/** asin |x| where x is not `far`, beyond a half; else acos |x|, which is 2 asin(sqrt((1 - |x|) / 2)). */
function arc(x: Value, far: Value): Required<Wide> {
  const a = absolute(x), z = far.select(mulAdd(a, -0.5, 0.5), times(a, a));
  const root = wideRoot({ high: times(z, 4) });
  const high = far.select(root.high, a), low = far.select(root.low, 0);
  return { high, low: mulAdd(times(plus(high, low), z), polynomial("asin", z), low) };
}

export const asin: Unary = defineFunction("asin", (x) => {
  const far = isBeyond(x, 0.5);
  return oddResult(x, isBeyond(x, 1).select(NaN, fromEighths(far.select(2, 0), far, arc(x, far))));
});

export const acos: Unary = defineFunction("acos", (x) => {
  const far = isBeyond(x, 0.5), negative = hasSign(x), eighths = far.select(negative.select(4, 0), 2);
  return isBeyond(x, 1).select(NaN, fromEighths(eighths, far.eq(negative), arc(x, far)));
});

export const atan2: Binary = defineFunction("atan2", (y, x) => {
  const steep = magnitudeBits(y).gt(magnitudeBits(x)), backward = hasSign(x);
  const smaller = steep.select(x, y),
    larger = steep.select(y, x),
    p = decompose(smaller),
    q = decompose(larger);
  const vanishes = isZero(smaller).or(isFinite(smaller).and(isFinite(larger).not()));
  const gap = vanishes.select(-4096, p.exponent.sub(q.exponent));
  // A tinier ratio is its own arctangent, and is nothing beside π/4. It gets the rest of its scale at the end.
  const kept = gap.max(byType(x.type, { float32: -40, float64: -70 }));
  const rise = shifted(p.fraction, kept), run = q.fraction;

  // Above a half, the angle is measured from the diagonal.
  const diagonal = magnitudeBits(plus(rise, rise)).gt(magnitudeBits(run));
  const ratio = wideQuotient(
    { high: diagonal.select(minus(rise, run), rise) },
    orderedSum(run, diagonal.select(rise, 0)),
  );
  const t = rounded(ratio), z = times(t, t);
  const angle = { high: ratio.high, low: mulAdd(times(t, z), polynomial("atan", z), ratio.low) };
  const inQuadrant = diagonal.select(1, steep.select(2, 0));
  const eighths = backward.select(constant("uint32", 4).sub(inQuadrant), inQuadrant);
  const magnitude = scaled(
    fromEighths(eighths, steep.ne(backward), angle),
    eighths.eq(0).select(gap.sub(kept), 0),
  );
  return areOrdered(x, y).select(negateIf(hasSign(y), magnitude), NaN);
});

export const atan: Unary = (x) => atan2(x, constant(x.type, 1));
