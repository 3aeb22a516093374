// Cuts a transform into passes over memory, and each pass into stages of butterflies. Both levels follow Stockham's
// scheme, in which a step of radix R, after steps whose radices multiply to B, works on columns j below n / R:
//
//   it reads point r from j + r × n / R, and multiplies it by exp(-2πi × r × (j % B) / (B × R));
//   it transforms the R points, and writes result r to (j - j % B) × R + j % B + r × B.
import { sizeOf } from "../../dispatch/layout.ts";
import { rootTable } from "./roots.ts";

export type Precision = "float32" | "float64";

/** What suits a backend. A prime that is past a limit on points stands alone. */
export interface Limits {
  /** A length with a larger prime factor becomes a convolution. */
  readonly prime: number;
  /** The most points of a butterfly. */
  readonly radix: number;
  /** The longest transform that takes a single pass, and the most points in a column of any other. */
  readonly whole: number;
  readonly column: number;
}

export interface Stage {
  readonly radix: number;
  readonly before: number;
  /** Where its twiddles start in the pass's table: a row of `before` for each point but the first. */
  readonly twiddles: number;
}

export interface Pass {
  /** The points in a column. */
  readonly points: number;
  readonly before: number;
  readonly radices: readonly number[];
  /** It tells this pass from all others. */
  readonly name: string;
}

export interface Plan {
  /** What the passes transform: the given length, or that of a convolution. */
  readonly length: number;
  readonly passes: readonly Pass[];
}

/** Below this, direct sums over a prime factor would be more exact than a convolution. */
const SMALL_PRIME = 128;

export const isPowerOfTwo = (n: number): boolean => (n & n - 1) === 0;

/** The largest first. */
export function primeFactors(n: number): number[] {
  const primes: number[] = [];
  for (let prime = 2; prime * prime <= n; prime++) for (; n % prime === 0; n /= prime) primes.push(prime);
  return (n > 1 ? [...primes, n] : primes).reverse();
}

/** Few factors of `n` within a limit, of about one size. The largest is first. */
function evenFactors(n: number, limit: number): number[] {
  const primes = primeFactors(n);
  for (let count = 1;; count++) {
    const factors = Array<number>(count).fill(1);
    for (const prime of primes) factors[factors.indexOf(Math.min(...factors))] *= prime;
    if (factors.every((factor) => factor <= limit || primes.includes(factor))) {
      return factors.sort((a, b) => b - a);
    }
  }
}

/** `n` itself, or a power of two for the convolution that takes its place. */
function workingLength(n: number, dtype: Precision, limits: Limits): number {
  const [prime = 1] = primeFactors(n);
  if (prime <= limits.prime) return n;
  // The chirp is even, so its two ends may meet. More room spreads the rounding errors over more points that are
  // dropped. float64 needs that to stay near the error of direct sums, as its chirp's spectrum is no more exact.
  const least = dtype === "float64" && prime < SMALL_PRIME ? Math.max(3 * n, 128) : 2 * n - 2;
  return 2 ** Math.ceil(Math.log2(least));
}

function passesOf(n: number, { radix, whole, column }: Limits): Pass[] {
  return (n <= whole ? [n] : evenFactors(n, Math.min(column, n - 1))).map((points, i, all) => {
    const before = sizeOf(all.slice(0, i)), radices = evenFactors(points, radix);
    return { points, before, radices, name: `${radices} after ${before}` };
  });
}

const MAX_PLANS = 256;
const plans = new Map<string, Plan>();

export function planOf(n: number, dtype: Precision, limits: Limits): Plan {
  const key = `${n} ${dtype} ${limits.prime} ${limits.radix} ${limits.whole} ${limits.column}`;
  let plan = plans.get(key);
  if (!plan) {
    if (plans.size >= MAX_PLANS) plans.clear();
    const length = workingLength(n, dtype, limits);
    plans.set(key, plan = { length, passes: passesOf(length, limits) });
  }
  return plan;
}

export function stagesOf(radices: readonly number[]): Stage[] {
  return radices.map((radix, i) => {
    const before = sizeOf(radices.slice(0, i));
    return { radix, before, twiddles: before - 1 };
  });
}

/**
 * A twiddle between passes is the product of a coarse and a fine one, so that the table is far smaller than the data.
 * This many bits of `j % B` pick the fine one.
 */
export function fineBits({ points, before }: Pass): number {
  return Math.max(4, Math.ceil(Math.log2(points * before)) - 18);
}

/**
 * The stages' twiddles, padded to `points`. After the first pass there follow the fine twiddles, in a row for each
 * point, and the coarse ones, in rows of `points`.
 */
export function twiddlesOf(pass: Pass): Float64Array[] {
  const { points, before, radices } = pass, fine = 2 ** fineBits(pass);
  const within = stagesOf(radices).map(({ radix, before }) =>
    rootTable(radix * before, [radix - 1, before], (row, k) => (row + 1) * k)
  );
  const between = before === 1 ? [] : [
    rootTable(points * before, [points, fine], (point, k) => point * k),
    rootTable(points * before, [Math.ceil(before / fine), points], (k, point) => point * k * fine),
  ];
  return [...within, new Float64Array(2), ...between];
}
