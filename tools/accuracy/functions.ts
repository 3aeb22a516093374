// The measured functions: the definition of each in fixed point, and where its results are hardest to get right.
import type { Random } from "../../tests/support/random.ts";
import { abs, type FixedPoint, integerRoot } from "./fixed_point.ts";

/** What a choice of arguments may depend on: the largest argument of exp that stays finite, and the precision. */
export interface Limits {
  readonly overflow: number;
  readonly fractionBits: number;
}

export interface MathFunction {
  readonly arity: 1 | 2;
  exact(f: FixedPoint, x: bigint, y: bigint): bigint;
  /** Arguments near a zero, a pole, a cancellation, a change of method or the end of the range. */
  hard(random: Random, limits: Limits): number[];
}

type Hard = MathFunction["hard"];

const within = (random: Random, bound: number): number => random.sign() * random.fraction() * bound;

/** Off by a relative amount of any size, down to none. */
function nudged(random: Random, { fractionBits }: Limits, x: number): number {
  return x * (1 + within(random, 2 ** -random.between(1, fractionBits + 3)));
}

function near(...points: number[]): Hard {
  return (random, limits) => [nudged(random, limits, random.sign() * random.pick(points))];
}

/** From where results vanish to where they overflow, or near one of the points. */
function toTheEnds(...points: number[]): Hard {
  return (random, limits) =>
    random.oneIn(2)
      ? [within(random, 1.2 * limits.overflow)]
      : near(limits.overflow, ...points)(random, limits);
}

const quarterTurns: Hard = (random, limits) => {
  const x = random.between(1, 2 ** random.between(1, 22)) * Math.PI / 4;
  return [random.oneIn(2) ? x : nudged(random, limits, x)];
};

const diagonals: Hard = (random, limits) => {
  const x = within(random, 2 ** random.between(-20, 20));
  return [x, x * near(0.5, 1, 2)(random, limits)[0]];
};

const wholeRangeOfPowers: Hard = (random, limits) => {
  const x = random.oneIn(2)
    ? nudged(random, limits, random.pick([1, Math.SQRT2, Math.SQRT1_2]))
    : within(random, 30);
  const y = within(random, 1.2 * limits.overflow) / Math.log(Math.abs(x));
  return [x, x < 0 ? Math.round(y) : y];
};

const powersThatAddToOne: Hard = (random, limits) => {
  const y = -random.fraction() * random.pick([3, 20, limits.overflow]);
  return [nudged(random, limits, Math.log1p(-Math.exp(y))), y];
};

function unary(exact: MathFunction["exact"], hard: Hard): MathFunction {
  return { arity: 1, exact, hard };
}

const signed = (x: bigint, magnitude: bigint): bigint => x < 0n ? -magnitude : magnitude;
const cosineOf = (f: FixedPoint, sine: bigint): bigint => f.sqrt(f.one - f.mul(sine, sine));

function erf(f: FixedPoint, x: bigint): bigint {
  // Out here no float64 shows the difference from 1, not even in gelu's tail.
  if (x > 7n * f.one || x < -28n * f.one) return signed(x, f.one);
  const square = f.mul(x, x), sum = f.series(2n * abs(x), 2n * square, (n) => 2n * n + 1n);
  return signed(x, f.div(sum, f.mul(f.exp(square), f.sqrt(f.pi))));
}

function tanh(f: FixedPoint, x: bigint): bigint {
  const power = f.exp(-2n * abs(x));
  return signed(x, f.div(f.one - power, f.one + power));
}

function logaddexp(f: FixedPoint, x: bigint, y: bigint): bigint {
  return (x > y ? x : y) + f.log(f.one + f.exp(-abs(x - y)));
}

/** `x * sigmoid(gate)`. */
function gated(f: FixedPoint, x: bigint, gate: bigint): bigint {
  const power = f.exp(-abs(gate));
  return f.div(x < 0n ? f.mul(x, power) : x, f.one + power);
}

function tanhGate(f: FixedPoint, x: bigint): bigint {
  return f.mul(f.sqrt(f.div(8n * f.one, f.pi)), x + f.mul(x, f.mul(x, x)) * 44715n / 1000000n);
}

function pow(f: FixedPoint, x: bigint, y: bigint): bigint {
  return signed(y & f.one ? x : 1n, f.exp(f.mul(y, f.log(abs(x)))));
}

const LOG_POINTS = near(1, Math.SQRT2, Math.SQRT1_2), HALF_LN2 = Math.LN2 / 2;

export const FUNCTIONS = {
  exp: unary((f, x) => f.exp(x), toTheEnds(HALF_LN2)),
  expm1: unary((f, x) => f.exp(x) - f.one, toTheEnds(HALF_LN2)),
  log: unary((f, x) => f.log(x), LOG_POINTS),
  log1p: unary((f, x) => f.log(f.one + x), near(1, Math.SQRT2 - 1, 1 - Math.SQRT1_2)),
  log2: unary((f, x) => f.div(f.log(x), f.ln2), LOG_POINTS),
  log10: unary((f, x) => f.div(f.log(x), f.log(10n * f.one)), LOG_POINTS),
  pow: { arity: 2, exact: pow, hard: wholeRangeOfPowers },
  sin: unary((f, x) => f.sin(x, 0n), quarterTurns),
  cos: unary((f, x) => f.sin(x, 1n), quarterTurns),
  tan: unary((f, x) => f.div(f.sin(x, 0n), f.sin(x, 1n)), quarterTurns),
  asin: unary((f, x) => f.atan2(x, cosineOf(f, x)), near(0.5, 1)),
  acos: unary((f, x) => f.atan2(cosineOf(f, x), x), near(0.5, 1)),
  atan: unary((f, x) => f.atan2(x, f.one), near(0.5, 1, 2)),
  atan2: { arity: 2, exact: (f, y, x) => f.atan2(y, x), hard: diagonals },
  sinh: unary((f, x) => (f.exp(x) - f.exp(-x)) / 2n, toTheEnds(1)),
  cosh: unary((f, x) => (f.exp(x) + f.exp(-x)) / 2n, toTheEnds(1)),
  tanh: unary(tanh, near(1, 9, 19)),
  asinh: unary((f, x) => signed(x, f.log(abs(x) + f.sqrt(f.mul(x, x) + f.one))), near(0.35, 1, 2 ** 28)),
  acosh: unary((f, x) => f.log(x + f.sqrt(f.mul(x, x) - f.one)), near(1, 2 ** 28)),
  atanh: unary((f, x) => f.log(f.div(f.one + x, f.one - x)) / 2n, near(0.17, 1)),
  hypot: { arity: 2, exact: (_, x, y) => integerRoot(x * x + y * y), hard: diagonals },
  rsqrt: unary((f, x) => f.div(f.one, f.sqrt(x)), near(1, 2)),
  sigmoid: unary((f, x) => f.div(f.one, f.one + f.exp(-x)), toTheEnds(1)),
  softplus: unary((f, x) => logaddexp(f, x, 0n), toTheEnds(1)),
  logaddexp: { arity: 2, exact: logaddexp, hard: powersThatAddToOne },
  erf: unary(erf, near(1, 4, 6)),
  gelu: unary((f, x) => f.mul(x, f.one + erf(f, f.div(x, f.sqrt(2n * f.one)))) / 2n, near(0.5, 1, 13, 38)),
  geluTanh: unary((f, x) => gated(f, x, tanhGate(f, x)), near(1, 5, 10, 21)),
  silu: unary((f, x) => gated(f, x, x), toTheEnds(1)),
} satisfies Record<string, MathFunction>;

export type FunctionName = keyof typeof FUNCTIONS;
