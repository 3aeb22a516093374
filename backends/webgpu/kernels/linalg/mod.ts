// The kernels of linalg.
import { typeError } from "../../../../dispatch/errors.ts";
import type { LinalgKernels } from "../../../../dispatch/stubs.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";

function refuse(): never {
  throw typeError('it has no GPU kernel; move the tensor with `await t.to("cpu")`');
}

export const linalgKernels: LinalgKernels<GpuMemory> = {
  solve: refuse,
  solveTriangular: refuse,
  pivots: refuse,
  cholesky: refuse,
  qr: refuse,
  eigh: refuse,
  svd: refuse,
  eig: refuse,
};
