// The kernels of linalg.
import type { LinalgKernels } from "../../../../dispatch/stubs.ts";
import type { Block } from "../../runtime/block.ts";
import { DECLINED } from "../define.ts";

function decline(): never {
  throw DECLINED;
}

export const linalgKernels: LinalgKernels<Block> = {
  solve: decline,
  solveTriangular: decline,
  pivots: decline,
  cholesky: decline,
  qr: decline,
  eigh: decline,
  svd: decline,
  eig: decline,
};
