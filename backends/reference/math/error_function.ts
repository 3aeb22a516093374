// erf and gelu. Away from zero both come from y(x) = exp(x²) erfc(x), which varies slowly. It solves
// y' = 2xy - 2/√π, so its value at a node gives its whole Taylor series there.
import { scale } from "./scaling.ts";
import { exactProduct, exactSum, minus, ONE, over, plus, root, times, type Wide, wide } from "./wide.ts";
import { type Scaled, scaledExp, unscaled, wideExp } from "./wide_exponential.ts";

const PI = wide(Math.PI, 1.2246467991473532e-16);
const SLOPE_AT_ZERO = over(wide(2), root(PI)), SQRT_HALF = root(wide(0.5));

/** y(x), from the series of exp(x²) erf(x) near zero and from Laplace's continued fraction further out. */
function valueAtNode(x: number): Wide {
  if (x < 2) {
    let sum = ONE;
    for (let n = 50; n > 0; n--) sum = plus(ONE, over(times(sum, wide(2 * x * x)), wide(2 * n + 1)));
    return minus(wideExp(wide(x * x)), times(times(SLOPE_AT_ZERO, wide(x)), sum));
  }
  let fraction = wide(x);
  for (let n = 200; n > 0; n--) fraction = plus(wide(x), over(wide(n / 2), fraction));
  return over(SLOPE_AT_ZERO, times(wide(2), fraction));
}

const NODES_PER_UNIT = 16, DEGREE = 11;

/** The Taylor coefficients at each node, made on first use. */
const expansions: (Wide[] | undefined)[] = [];

function expandAt(x: number): Wide[] {
  const value = valueAtNode(x), terms = [value, minus(times(wide(2 * x), value), SLOPE_AT_ZERO)];
  for (let n = 2; n <= DEGREE; n++) {
    terms.push(over(plus(times(wide(x), terms[n - 1]), terms[n - 2]), wide(n / 2)));
  }
  return terms;
}

function slowPart(x: Wide): Wide {
  const index = Math.round(x.high * NODES_PER_UNIT), node = index / NODES_PER_UNIT;
  const terms = expansions[index] ??= expandAt(node), offset = x.high - node + x.low;
  let rest = 0;
  for (let n = DEGREE; n > 0; n--) rest = (rest + terms[n].high) * offset;
  return exactSum(terms[0].high, terms[0].low + rest);
}

/** Of a number from 0 to 30. */
function erfc(x: Wide): Scaled {
  const { value, exponent } = scaledExp(times(x, wide(-x.high, -x.low)));
  return { value: times(value, slowPart(x)), exponent };
}

/** By Taylor's series at zero, for |x| up to 1/2. */
function smallErf(x: number): number {
  // The low part of a product this small would underflow.
  if (Math.abs(x) < 1e-280) return x * SLOPE_AT_ZERO.high;
  let rest = 0;
  for (let n = 13; n > 0; n--) rest = (rest + 1 / (2 * n + 1)) * -(x * x) / n;
  const { high, low } = exactProduct(x, SLOPE_AT_ZERO.high);
  return high + (low + x * SLOPE_AT_ZERO.low + high * rest);
}

export function erf(x: number): number {
  const size = Math.abs(x);
  if (!(size < 6)) return Math.sign(x);
  return size < 0.5 ? smallErf(x) : Math.sign(x) * minus(ONE, unscaled(erfc(wide(size)))).high;
}

/** Beyond this, gelu rounds to x or to -0. */
const GELU_TAIL = 40;

export function gelu(x: number): number {
  if (!(Math.abs(x) < GELU_TAIL)) return x < 0 ? -0 : x;
  if (Math.abs(x) < 1e-20) return x / 2;
  const tail = erfc(times(wide(Math.abs(x)), SQRT_HALF));
  if (x < 0) return scale(times(wide(x), tail.value).high, tail.exponent - 1);
  return times(wide(x / 2), minus(wide(2), unscaled(tail))).high;
}

/** Good to 40 bits, and quicker. */
export function plainGelu(x: number): number {
  if (!(Math.abs(x) < GELU_TAIL)) return gelu(x);
  const tail = Math.exp(-x * x / 2) * slowPart(wide(Math.abs(x) * Math.SQRT1_2)).high / 2;
  return x * (x < 0 ? tail : 1 - tail);
}
