// Numbers of about 106 bits, as the unevaluated sum of two float64 values. A formula that is worked in them
// is off by little more than its last rounding. Factors must stay below 2^996.

/** `high` is the float64 nearest to the value. */
export interface Wide {
  readonly high: number;
  readonly low: number;
}

export function wide(high: number, low = 0): Wide {
  return { high, low };
}

export const ONE: Wide = wide(1);

export function exactSum(a: number, b: number): Wide {
  const high = a + b, fromB = high - a;
  return wide(high, a - (high - fromB) + (b - fromB));
}

/** The leading 26 bits, so that products of halves are exact. */
function upperHalf(x: number): number {
  const spread = x * 134217729;
  return spread - (spread - x);
}

export function exactProduct(a: number, b: number): Wide {
  const high = a * b, a1 = upperHalf(a), a2 = a - a1, b1 = upperHalf(b), b2 = b - b1;
  return wide(high, a1 * b1 - high + a1 * b2 + a2 * b1 + a2 * b2);
}

function negated(a: Wide): Wide {
  return wide(-a.high, -a.low);
}

export function plus(a: Wide, b: Wide): Wide {
  const { high, low } = exactSum(a.high, b.high);
  return exactSum(high, low + a.low + b.low);
}

export function minus(a: Wide, b: Wide): Wide {
  return plus(a, negated(b));
}

export function times(a: Wide, b: Wide): Wide {
  const { high, low } = exactProduct(a.high, b.high);
  return exactSum(high, low + a.high * b.low + a.low * b.high);
}

export function over(a: Wide, b: Wide): Wide {
  const quotient = a.high / b.high, back = exactProduct(quotient, b.high);
  return exactSum(quotient, (a.high - back.high - back.low + a.low - quotient * b.low) / b.high);
}

/** Of a positive number. */
export function root(a: Wide): Wide {
  const estimate = Math.sqrt(a.high), back = exactProduct(estimate, estimate);
  return exactSum(estimate, (a.high - back.high - back.low + a.low) / (2 * estimate));
}
