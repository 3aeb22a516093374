// The family of linalg. Its matrices have whole answers, so that rounding hides the last bits, which may differ.
import * as fc from "fast-check";
import { linalg, type Tensor } from "../../mod.ts";
import type { Case, Family } from "./families.ts";
import { place } from "./operands.ts";
import { Random } from "./random.ts";

/** Adding 0 gives all zeros one sign. */
const rounded = (...results: Tensor[]): Tensor[] => results.map((t) => t.round().add(0));

export const LINALG_OPS = {
  /** Of a matrix L Lᵀ, where L is whole and has ones on its diagonal. */
  eliminations(a: Tensor): Tensor[] {
    const l = linalg.cholesky(a);
    return rounded(l, linalg.solveTriangular(l, a), linalg.inv(a), linalg.det(a));
  },
  /** Of a symmetric matrix with orthogonal columns, of whole lengths. */
  spectra: (a: Tensor): Tensor[] => rounded(linalg.qr(a).r.abs(), linalg.eigvalsh(a), linalg.svdvals(a)),
};

/** One of the 2 × 2 matrices that a case is made of. */
function blockOf(random: Random, name: string): number[][] {
  const k = random.between(1, 3) * random.sign();
  return name === "eliminations" ? [[1, k], [k, k * k + 1]] : [[3 * k, 4 * k], [4 * k, -3 * k]];
}

function drawCase(random: Random, name: string, dtype: Tensor["dtype"]): Case {
  const blocks = [blockOf(random, name), blockOf(random, name), blockOf(random, name)];
  // The blocks are interleaved, so that the matrix is not tridiagonal to start with.
  const values = Array.from({ length: 36 }, (_, at) => {
    const [i, j] = [Math.floor(at / 6), at % 6];
    return i % 3 === j % 3 ? blocks[i % 3][Math.floor(i / 3)][Math.floor(j / 3)] : 0;
  });
  return { operands: [place(random, dtype, values, [6, 6], { margin: random.between(0, 1) })] };
}

/** The kernels take long to compile, so by turns each op meets one dtype. */
export const matrices: Family = ({ name, dtypes }, dtype, turn, everything) => {
  if (!everything && dtype !== dtypes[turn % dtypes.length]) return [];
  const cases = fc.integer().map((seed) => drawCase(new Random(seed), name, dtype));
  return (everything ? [false, true] : [false]).map((portable) => ({
    form: dtype,
    layout: "matrices",
    portable,
    cases,
  }));
};
