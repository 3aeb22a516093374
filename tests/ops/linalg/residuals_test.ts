// Sizes around those at which the kernels change their ways.
import { forMatrices } from "./matrices.ts";
import * as check from "./residuals.ts";

const SIDES = [1, 2, 3, 8, 33, 70, 130], ON_GPU = [8, 33];
const SHAPES = [[1, 1], [2, 2], [5, 1], [1, 4], [8, 8], [9, 33], [33, 33], [70, 31], [130, 67], [129, 129]];

forMatrices("solve, inv and solveTriangular leave small residuals", SIDES, ON_GPU, check.solves);
forMatrices("cholesky gives a triangle whose square is the matrix", SIDES, ON_GPU, check.cholesky);
forMatrices("slogdet agrees with the singular values", SIDES.slice(0, 5), ON_GPU, check.slogdet);
forMatrices("qr gives orthonormal columns and a triangle", SHAPES, [[33, 9], [9, 33]], check.qr);
forMatrices("eigh gives orthonormal eigenvectors", SIDES, ON_GPU, check.eigh);
forMatrices("svd gives orthonormal singular vectors", SHAPES, [[33, 33], [5, 9]], check.svd);
forMatrices(
  "lstsq leaves a residual that is orthogonal to the columns",
  SHAPES.slice(0, 7),
  [[9, 5]],
  check.lstsq,
);
forMatrices("eig gives eigenvectors of length 1", SIDES, [], check.eig);
