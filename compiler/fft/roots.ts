// Roots of unity, computed on the host in float64. A GPU's own sine is far too coarse.

/** The parts of exp(-2πi × k / n), for a whole `k` that is not negative. */
export function root(k: number, n: number): [re: number, im: number] {
  // Whole quarter turns come off exactly, so the angle that is rounded is at most π / 4.
  const fourfold = 4 * (k % n), quarters = Math.round(fourfold / n);
  const angle = (fourfold - quarters * n) / n * (Math.PI / 2), cos = Math.cos(angle), sin = Math.sin(angle);
  const re = quarters & 1 ? -sin : cos, im = quarters & 1 ? cos : sin;
  return quarters & 2 ? [0 - re, im + 0] : [re + 0, 0 - im];
}

/** Rows of roots of order `n`, their parts in turn. `power` tells which stands where. */
export function rootTable(
  n: number,
  [rows, columns]: readonly number[],
  power: (row: number, column: number) => number,
): Float64Array {
  const table = new Float64Array(2 * rows * columns);
  for (let row = 0, at = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const parts = root(power(row, column), n);
      table[at++] = parts[0];
      table[at++] = parts[1];
    }
  }
  return table;
}
