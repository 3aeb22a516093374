// QR by Householder reflections, a panel at a time.
import { viewOver } from "../../dispatch/view.ts";
import { forRange } from "../ir/control.ts";
import { arrange } from "./arrange.ts";
import type { Machine, Matrix, Routine } from "./machine.ts";
import { block, columnsOf, newMatrix, panelWidth, rowsOf, threadsFor, workingCopy } from "./matrices.ts";
import { multiply } from "./product.ts";
import { makeReflector, reflect, Reflection, TAUS } from "./reflectors.ts";

/** Makes a reflector for each column from `first` to below `end`, and applies it to the rest of those. */
const PANEL: Routine<{ a: Matrix; vectors: Matrix; taus: Matrix; first: number; end: number }> = {
  name: "qr",
  writes: ["a", "vectors", "taus"],
  build(team, { a, vectors, taus, first, end }) {
    forRange(first, end, 1, (j) => {
      const v = vectors.from(0, j),
        tau = taus.from(j, 0),
        beta = makeReflector(team, a.from(0, j), j, v, tau);
      team.once(() => a.set(j, j, a.element(beta)));
      team.across(j.add(1), end, (c) => reflect(team, v, tau, a.from(0, c), j, true));
      a.sync();
    });
  },
};

/** `a` is a temporary, which this overwrites. */
function factor(machine: Machine, a: Matrix, q: Matrix, r: Matrix): void {
  const rows = rowsOf(a), count = Math.min(rows, columnsOf(a)), width = panelWidth(a);
  const vectors = newMatrix(machine, a, rows, count), taus = newMatrix(machine, a, count, TAUS.count);
  const reflection = new Reflection(machine, a, count, Math.max(columnsOf(a), columnsOf(q)));
  const threads = rows > 256 ? [64, 16] as const : threadsFor(rows);
  for (let first = 0; first < count; first += width) {
    const end = Math.min(first + width, count), work = 2 * rows * (end - first) ** 2;
    machine.run(PANEL, undefined, { a, vectors, taus, first, end }, { threads, work });
    const own = { vectors: block(vectors, first, rows, first, end), taus: block(taus, first, end) };
    reflection.applyBlock(own, block(a, first, rows, end), true);
  }
  arrange(machine, "upper", { to: r, from: a });
  const product = newMatrix(machine, a, rows, columnsOf(q));
  arrange(machine, "identity", { to: product });
  reflection.apply({ vectors, taus }, product, { isIdentity: true });
  machine.copy(product, q);
}

/** A panel is one team's work. So a taller matrix is cut into bands of at least this height, and so many squares. */
const BAND_ROWS = 1024, BAND_SQUARES = 4;

/** A row-major temporary of `count` bands for each matrix, as whole matrices and as a batch of bands. */
function newBands(machine: Machine, like: Matrix, count: number, height: number): [Matrix, Matrix] {
  const [batch, , columns, parts] = like.shape,
    all = machine.allocate(like.dtype, [batch * count, height, columns, parts]);
  const shape = [batch, count * height, columns, parts],
    strides = all.strides.with(0, count * all.strides[0]);
  return [viewOver(all.storage, all.dtype, { shape, strides, offset: 0 }), all];
}

/** Factors each band, and then their triangles. No reflector reaches the rows of zeros that fill the last band. */
function factorInBands(machine: Machine, a: Matrix, q: Matrix, r: Matrix, count: number): void {
  const rows = rowsOf(a), n = columnsOf(a), height = Math.ceil(rows / count);
  const [whole, bands] = newBands(machine, a, count, height);
  machine.copy(a, block(whole, 0, rows));
  if (count * height > rows) arrange(machine, "zero", { to: block(whole, rows, Infinity) });
  const [stacked, triangles] = newBands(machine, a, count, n),
    [mixing, mixes] = newBands(machine, a, count, n);
  const own = newMatrix(machine, bands, height, n);
  factor(machine, workingCopy(machine, bands), own, triangles);
  qr(machine, stacked, mixing, r);
  multiply(machine, "set", bands, own, mixes);
  machine.copy(whole, q);
}

export function qr(machine: Machine, a: Matrix, q: Matrix, r: Matrix): void {
  const count = Math.floor(rowsOf(a) / Math.max(BAND_ROWS, BAND_SQUARES * columnsOf(a)));
  if (count > 2 && columnsOf(q) === columnsOf(a)) factorInBands(machine, a, q, r, count);
  else factor(machine, workingCopy(machine, a), q, r);
}
