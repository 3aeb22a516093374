// The QR iteration. It takes two shifts at a time, so that a real matrix stays real until the last step.
import { convergenceError } from "../../../dispatch/errors.ts";
import { rotate } from "./lines.ts";
import type { Matrix } from "./matrix.ts";
import {
  type Complex,
  conjugate,
  magnitude,
  minus,
  over,
  phase,
  plus,
  real,
  scaled,
  squareRoot,
  times,
  unitScale,
  ZERO,
} from "./numbers.ts";

/** For one eigenvalue or pair. */
const MAX_STEPS = 300;

/** Beside a matrix of about 1, this counts as zero whatever its neighbours are. */
export const TINY = 2 ** -970;

/** Of the block that starts at (k, k). The second is the one nearer to the block's last entry. */
function eigenvaluesOfBlock(h: Matrix, k: number): [Complex, Complex] {
  const entries = [h.at(k, k), h.at(k, k + 1), h.at(k + 1, k), h.at(k + 1, k + 1)];
  const scale = unitScale(Math.max(...entries.map(magnitude)));
  const [a, b, c, d] = entries.map((value) => scaled(value, scale));
  const half = scaled(minus(a, d), 0.5),
    product = times(b, c),
    root = squareRoot(plus(times(half, half), product));
  const far = times(conjugate(half), root).re < 0 ? minus(half, root) : plus(half, root),
    first = plus(d, far);
  const second = h.isReal && first.im !== 0
    ? conjugate(first)
    : minus(d, magnitude(far) === 0 ? ZERO : over(product, far));
  return [scaled(first, 1 / scale), scaled(second, 1 / scale)];
}

/** An upper Hessenberg matrix h, and the adjoint of the z for which z h zᴴ stays the same. */
class Iteration {
  /** Rotations reach the rows from `#top` on and the columns before `#right`. Values alone need only their own block. */
  #top = 0;
  #right: number;

  constructor(readonly h: Matrix, readonly zh: Matrix | undefined) {
    this.#right = h.columns;
  }

  /**
   * Rotates rows k and k + 1 in the way that takes (x, y) to (r, 0), and the columns to match. Gives r. The rows are
   * zero before the column `left`, and the columns from the row `bottom` on.
   */
  turn(k: number, x: Complex, y: Complex, left: number, bottom: number): Complex {
    if (magnitude(y) === 0) return x;
    const { h, zh } = this, scale = unitScale(Math.max(magnitude(x), magnitude(y)));
    const size = magnitude(scaled(x, scale)),
      lower = scaled(y, scale),
      length = Math.sqrt(size * size + lower.re * lower.re + lower.im * lower.im);
    const direction = phase(x), c = size / length, s = over(times(direction, conjugate(lower)), real(length));
    rotate(h.row(k, left, this.#right), h.row(k + 1, left, this.#right), c, s);
    rotate(h.column(k, this.#top, bottom), h.column(k + 1, this.#top, bottom), c, conjugate(s));
    if (zh) rotate(zh.row(k), zh.row(k + 1), c, s);
    return scaled(direction, length / scale);
  }

  /** Where the block that ends with row `last` starts. A subdiagonal entry that rounding would hide is made zero. */
  startOfBlock(last: number): number {
    const { h } = this, sizeAt = (i: number, j: number): number => magnitude(h.at(i, j));
    for (let k = last; k > 0; k--) {
      const around = sizeAt(k - 1, k - 1) + sizeAt(k, k) ||
        (k > 1 ? sizeAt(k - 1, k - 2) : 0) + (k < last ? sizeAt(k + 1, k) : 0);
      if (sizeAt(k, k - 1) > Math.max(TINY, Number.EPSILON * around)) continue;
      h.set(k, k - 1, ZERO);
      return k;
    }
    return 0;
  }

  shifts(first: number, last: number, steps: number): [Complex, Complex] {
    const { h } = this;
    if (steps % 10 > 0) {
      const [far, near] = eigenvaluesOfBlock(h, last - 1);
      return [h.isReal && near.im !== 0 ? far : near, near];
    }
    // Some matrices, such as permutations, are left as they are by their own shifts.
    const k = steps % 20 === 0 ? first + 2 : last,
      size = magnitude(h.at(k, k - 1)) + magnitude(h.at(k - 1, k - 2));
    const offset = scaled({ re: Math.cos(steps), im: Math.sin(steps) }, size), centre = h.at(k, k);
    return [plus(centre, offset), plus(centre, conjugate(offset))];
  }

  /** Starts a bulge from the first column of (h - one)(h - other), and chases it out of the block. */
  step(first: number, last: number, [one, other]: [Complex, Complex]): void {
    const { h } = this, corner = h.at(first, first), below = h.at(first + 1, first);
    const size = real(magnitude(minus(corner, other)) + magnitude(below)), share = over(below, size);
    let bulge = [
      plus(times(minus(corner, one), over(minus(corner, other), size)), times(h.at(first, first + 1), share)),
      times(plus(minus(corner, one), minus(h.at(first + 1, first + 1), other)), share),
      times(h.at(first + 2, first + 1), share),
    ].map((value) => h.isReal ? real(value.re) : value);
    for (let k = first; k < last; k++) {
      const left = Math.max(first, k - 1), bottom = Math.min(k + 3, last) + 1;
      if (k > first) bulge = [k, k + 1, k + 2].map((i) => i <= last ? h.at(i, left) : ZERO);
      this.turn(k, bulge[0], this.turn(k + 1, bulge[1], bulge[2], left, bottom), left, bottom);
      if (k > first) { for (let i = k + 1; i <= Math.min(k + 2, last); i++) h.set(i, left, ZERO); }
    }
  }

  /** Leaves only blocks of one or two rows on the diagonal. */
  converge(): void {
    for (let last = this.h.rows - 1, steps = 0; last > 0;) {
      const first = this.startOfBlock(last);
      if (!this.zh) this.#top = first, this.#right = last + 1;
      if (last - first < 2) last = first - 1, steps = 0;
      else if (++steps > MAX_STEPS) throw convergenceError();
      else this.step(first, last, this.shifts(first, last, steps));
    }
  }

  /** Makes the block at (k, k) triangular, by turning its first eigenvector onto the first axis. */
  split(k: number, [first, second]: [Complex, Complex]): void {
    const { h } = this;
    // Either row of the block less the eigenvalue gives the vector, and the longer gives it better.
    const [x, y] = [[minus(first, h.at(k + 1, k + 1)), h.at(k + 1, k)], [
      h.at(k, k + 1),
      minus(first, h.at(k, k)),
    ]]
      .reduce((a, b) => magnitude(a[0]) + magnitude(a[1]) >= magnitude(b[0]) + magnitude(b[1]) ? a : b);
    if (this.zh) this.turn(k, x, y, k, k + 2);
    h.set(k, k, first);
    h.set(k + 1, k, ZERO);
    h.set(k + 1, k + 1, second);
  }
}

/**
 * Makes a Hessenberg matrix of about 1 triangular and complex, and rotates the rows of `zh` with its own. If it was
 * real, each eigenvalue is exactly real, or above the real axis and followed by its conjugate, or that conjugate.
 * Without `zh`, only the diagonal is of use afterwards.
 */
export function toSchur(h: Matrix, zh: Matrix | undefined): void {
  const iteration = new Iteration(h, zh), blocks = new Map<number, [Complex, Complex]>();
  iteration.converge();
  for (let k = 0; k + 1 < h.rows; k++) {
    if (magnitude(h.at(k + 1, k)) > 0) blocks.set(k, eigenvaluesOfBlock(h, k));
  }
  h.isReal = false;
  if (zh) zh.isReal = false;
  for (const [k, values] of blocks) iteration.split(k, values);
}
