// The namespace `linalg`: the array API standard's extension, with `lstsq` and `solveTriangular`.
export { matrixTranspose } from "../shape/axes.ts";
export { det, slogdet } from "./determinants.ts";
export { cross, type CrossOptions, diagonal, type OffsetOptions, outer, trace } from "./entries.ts";
export {
  cholesky,
  eig,
  eigh,
  eigvals,
  eigvalsh,
  qr,
  type QrOptions,
  svd,
  type SvdOptions,
  svdvals,
} from "./factorizations.ts";
export { lstsq, type LstsqOptions, matrixRank, pinv, type RankOptions } from "./least_squares.ts";
export { matmul, tensordot, vecdot } from "./products.ts";
export type { EighResult, EigResult, QrResult, SlogdetResult, SvdResult } from "./signatures.ts";
export { inv, matrixPower, solve, solveTriangular, type TriangleOptions } from "./solving.ts";
export { matrixNorm, type MatrixNormOptions, vectorNorm, type VectorNormOptions } from "./standard_norms.ts";
