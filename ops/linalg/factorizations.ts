// Matrices as products of triangular, orthogonal and diagonal ones.
import { rangeError, show } from "../../dispatch/errors.ts";
import { MAX_ELEMENTS, sizeOf } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { checkChoice, checkFlag, checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import type { Tensor } from "../core/tensor.ts";
import { adjoint } from "./matrices.ts";
import { checkSquare, checkStack, inFloats, onSquare } from "./operands.ts";
import { CHOLESKY, EIG, EIGH, EIGH_VALUES, QR, SINGULAR_VALUES, SVD } from "./primitives.ts";
import type { MatrixOp } from "./signatures.ts";
import { checkUpper, type TriangleOptions } from "./solving.ts";

/** Options of `linalg.qr`. */
export interface QrOptions {
  /** With "reduced", the default, `q` has no more columns than `a`. With "complete" it is square. */
  readonly mode?: "reduced" | "complete";
}

/** Options of `linalg.svd`. */
export interface SvdOptions {
  /** Whether `u` and `vh` are square, as they are by default. If not, they have one vector for each value. */
  readonly fullMatrices?: boolean;
}

/** A square factor of a long matrix is seldom what was meant, so the error names the way out. */
function checkSquareFactor(a: Tensor, side: number, remedy: string): void {
  if (sizeOf([...a.shape.slice(0, -2), side, side]) <= MAX_ELEMENTS) return;
  throw rangeError(
    `a square factor of shape ${show(a.shape)} is past the limit of ${MAX_ELEMENTS} elements; pass ${remedy}`,
  );
}

/**
 * The lower triangular L for which L Lᴴ is `a`, or with `upper` Lᴴ. It reads the lower triangle of `a`. A matrix that
 * is not positive definite is a `RangeError`.
 *
 * ```ts
 * await linalg.cholesky(tensor([[4, 2], [2, 10]])).toArray(); // [[2, 0], [1, 3]]
 * ```
 */
export const cholesky: MatrixOp<"float", [options?: TriangleOptions]> = defineOp<typeof cholesky>(
  "linalg.cholesky",
  (a, options) => {
    checkSquare(a);
    const upper = checkUpper(options);
    return inFloats([a], (a) => apply(CHOLESKY, [a], undefined).map((l) => upper ? adjoint(l) : l))[0];
  },
);

/**
 * `q` with orthonormal columns and upper triangular `r`, whose product is `a`. The signs are LAPACK's.
 *
 * ```ts
 * await linalg.qr(tensor([[3], [4]])).r.toArray(); // [[-5]]
 * ```
 */
export const qr: MatrixOp<"qr", [options?: QrOptions]> = defineOp<typeof qr>("linalg.qr", (a, options) => {
  checkStack(a);
  const mode = checkChoice("mode", checkOptions(options, ["mode"]).mode, ["reduced", "complete"]);
  if (mode === "complete") checkSquareFactor(a, a.shape.at(-2)!, '{ mode: "reduced" }');
  const [q, r] = inFloats([a], (a) => apply(QR, [a], { complete: mode === "complete" }));
  return { q, r };
});

/**
 * The singular values `s`, largest first, with their left vectors in the columns of `u` and the conjugates of their
 * right ones in the rows of `vh`.
 *
 * ```ts
 * const { u, s, vh } = linalg.svd(ones([5, 3]), { fullMatrices: false });
 * [u.shape, s.shape, vh.shape]; // [[5, 3], [3], [3, 3]]
 * ```
 */
export const svd: MatrixOp<"svd", [options?: SvdOptions]> = defineOp<typeof svd>(
  "linalg.svd",
  (a, options) => {
    checkStack(a);
    const { fullMatrices } = checkOptions(options, ["fullMatrices"]);
    const full = checkFlag("fullMatrices", fullMatrices, { fallback: true });
    if (full) checkSquareFactor(a, Math.max(...a.shape.slice(-2)), "{ fullMatrices: false }");
    const [s, u, vh] = inFloats([a], (a) => apply(SVD, [a], { full }));
    return { u, s, vh };
  },
);

/**
 * The singular values of each matrix, largest first.
 *
 * ```ts
 * await linalg.svdvals(tensor([[1, 0], [0, -2]])).toArray(); // [2, 1]
 * ```
 */
export const svdvals: MatrixOp<"real"> = defineOp<typeof svdvals>("linalg.svdvals", (a) => {
  checkStack(a);
  return inFloats([a], (a) => apply(SINGULAR_VALUES, [a], undefined))[0];
});

/**
 * The eigenvalues of each symmetric or Hermitian matrix, least first, and orthonormal eigenvectors in columns. It reads
 * the lower triangle.
 *
 * ```ts
 * const { eigenvalues, eigenvectors } = linalg.eigh(tensor([[5, 0], [0, 2]]));
 * await eigenvalues.toArray(); // [2, 5]
 * await eigenvectors.abs().toArray(); // [[0, 1], [1, 0]]
 * ```
 */
export const eigh: MatrixOp<"eigh"> = defineOp<typeof eigh>("linalg.eigh", (a) => {
  const [eigenvalues, eigenvectors] = onSquare(EIGH, a, undefined);
  return { eigenvalues, eigenvectors };
});

/**
 * The eigenvalues that `eigh` gives.
 *
 * ```ts
 * await linalg.eigvalsh(tensor([[5, 0], [0, 2]])).toArray(); // [2, 5]
 * ```
 */
export const eigvalsh: MatrixOp<"real"> = defineOp<typeof eigvalsh>(
  "linalg.eigvalsh",
  (a) => onSquare(EIGH_VALUES, a, undefined)[0],
);

/**
 * The eigenvalues of any square matrices, in no set order, and eigenvectors of length 1 in columns. Both are complex.
 * It has no GPU kernel and no gradient.
 *
 * ```ts
 * linalg.eig(tensor([[0, -1], [1, 0]], { device: "cpu" })).eigenvectors.dtype; // "complex64"
 * ```
 */
export const eig: MatrixOp<"eig"> = defineOp<typeof eig>("linalg.eig", (a) => {
  const [eigenvalues, eigenvectors] = onSquare(EIG, a, { withVectors: true });
  return { eigenvalues, eigenvectors };
});

/**
 * The eigenvalues alone, as in `eig`.
 *
 * ```ts
 * await imag(linalg.eigvals(tensor([[0, -1], [1, 0]], { device: "cpu" }))).toArray(); // [1, -1]
 * ```
 */
export const eigvals: MatrixOp<"complex"> = defineOp<typeof eigvals>(
  "linalg.eigvals",
  (a) => onSquare(EIG, a, { withVectors: false })[0],
);
