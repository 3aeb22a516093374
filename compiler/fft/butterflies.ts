// Short transforms as straight code, in whatever arithmetic a backend writes.
import { range } from "../ir/control.ts";
import { root } from "./roots.ts";
import { primeFactors } from "./plan.ts";

/** Each result may be used more than once. */
export interface Reals<T> {
  constant(value: number): T;
  add(a: T, b: T): T;
  sub(a: T, b: T): T;
  mul(a: T, b: T): T;
  /** `sum` with the product of `a` and `b` added or taken off, in one rounding or two. */
  addProduct(sum: T, a: T, b: T): T;
  subProduct(sum: T, a: T, b: T): T;
}

export type Pair<T> = readonly [re: T, im: T];

export class Butterflies<T> {
  constructor(readonly reals: Reals<T>) {}

  times([a, b]: Pair<T>, [c, d]: Pair<T>): Pair<T> {
    const { mul, addProduct, subProduct } = this.reals;
    return [subProduct(mul(a, c), b, d), addProduct(mul(a, d), b, c)];
  }

  /** The forward transform of a few points. */
  transform(x: readonly Pair<T>[]): readonly Pair<T>[] {
    const n = x.length;
    if (n === 1) return x;
    if (n === 2) return this.#cross(x[0], x[1]);
    if (n === 4) {
      const [even, odd] = [this.#cross(x[0], x[2]), this.#cross(x[1], x[3])];
      const [first, third] = this.#cross(even[0], odd[0]), [second, fourth] = this.#turn(even[1], odd[1]);
      return [first, second, third, fourth];
    }
    const count = n % 4 === 0 ? 4 : primeFactors(n)[0], each = n / count;
    if (count === n) return this.#ofPrime(x);
    const parts = range(count).map((part) => this.transform(x.filter((_, i) => i % count === part)));
    const joined = range(each).map((k) => this.transform(parts.map((y, i) => this.#rotate(y[k], i * k, n))));
    return range(n).map((k) => joined[k % each][Math.floor(k / each)]);
  }

  /** a + b and a - b. */
  #cross(a: Pair<T>, b: Pair<T>): Pair<T>[] {
    const { add, sub } = this.reals;
    return [[add(a[0], b[0]), add(a[1], b[1])], [sub(a[0], b[0]), sub(a[1], b[1])]];
  }

  /** a - ib and a + ib. */
  #turn(a: Pair<T>, b: Pair<T>): Pair<T>[] {
    const { add, sub } = this.reals;
    return [[add(a[0], b[1]), sub(a[1], b[0])], [sub(a[0], b[1]), add(a[1], b[0])]];
  }

  #rotate(x: Pair<T>, k: number, n: number): Pair<T> {
    const { constant, sub } = this.reals, [re, im] = root(k, n);
    if (k === 0) return x;
    return 4 * k === n ? [x[1], sub(constant(0), x[0])] : this.times(x, [constant(re), constant(im)]);
  }

  /** Opposite points share their cosines and sines, and so do opposite results. */
  #ofPrime([first, ...rest]: readonly Pair<T>[]): Pair<T>[] {
    const { constant, add, mul, addProduct } = this.reals, n = rest.length + 1;
    const opposites = range(rest.length / 2).map((i) => this.#cross(rest[i], rest[n - 2 - i]));
    const both = (part: (index: number) => T): Pair<T> => [part(0), part(1)];
    const results = [both((part) => opposites.reduce((total, [sum]) => add(total, sum[part]), first[part]))];
    for (let k = 1; 2 * k < n; k++) {
      const roots = opposites.map((_, i) => root((i + 1) * k, n));
      const even = both((part) =>
        opposites.reduce(
          (total, [sum], i) => addProduct(total, sum[part], constant(roots[i][0])),
          first[part],
        )
      );
      const odd = both((part) =>
        opposites.slice(1).reduce(
          (total, [, difference], i) => addProduct(total, difference[part], constant(-roots[i + 1][1])),
          mul(opposites[0][1][part], constant(-roots[0][1])),
        )
      );
      [results[k], results[n - k]] = this.#turn(even, odd);
    }
    return results;
  }
}
