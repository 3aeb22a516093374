// The primitives of linalg. The inputs are stacks of matrices with the same batch axes, in float32 or float64, real
// or complex.
import { plannedComposite } from "../core/planned.ts";
import type { CompositePrimitive } from "../core/primitive.ts";
import type { Tensor } from "../core/tensor.ts";
import { adjoint, asColumn, type Triangle } from "./matrices.ts";
import { cofactors, determinant, signAndLogarithm } from "./pivot_products.ts";
import { callCholesky, callEig, callEigh, callQr, callSolve, callSvd } from "./stub_calls.ts";

function planned<Attributes = undefined>(
  formula: (inputs: Tensor[], attributes: Attributes) => Tensor | Tensor[],
): CompositePrimitive<Attributes> {
  const run = plannedComposite();
  return {
    kind: "composite",
    run: (inputs, attributes) =>
      run(inputs, `${JSON.stringify(attributes)}`, (...own) => formula(own, attributes)),
  };
}

export const SOLVE: CompositePrimitive<{ triangle: Triangle | undefined }> = planned((
  [a, b],
  { triangle },
) => callSolve(a, b, triangle));

/**
 * The pseudo-inverse of a, times b. The inputs are a, b and, as constants, the thin s, u and vh of a, with infinity for
 * each singular value that counts as zero. So its gradient need not go through the singular vectors, which have none
 * where values repeat.
 */
export const LEAST_SQUARES: CompositePrimitive<undefined> = planned(([_, b, s, u, vh]) => {
  const x = adjoint(vh).matmul(adjoint(u).matmul(b).div(asColumn(s)));
  return b.isFinite().all({ axis: -2, keepdims: true }).where(x, NaN);
});

export const DET: CompositePrimitive<undefined> = planned(([a]) => determinant(a));

export const COFACTORS: CompositePrimitive<undefined> = planned(([a]) => cofactors(a));

export const SLOGDET: CompositePrimitive<undefined> = planned(([a]) => signAndLogarithm(a));

export const CHOLESKY: CompositePrimitive<undefined> = planned(([a]) => callCholesky(a));

export const QR: CompositePrimitive<{ complete: boolean }> = planned(([a], { complete }) =>
  callQr(a, complete)
);

export const EIGH: CompositePrimitive<undefined> = planned(([a]) => callEigh(a, true));

export const EIGH_VALUES: CompositePrimitive<undefined> = planned(([a]) => callEigh(a, false));

export const EIG: CompositePrimitive<{ withVectors: boolean }> = planned(([a], { withVectors }) =>
  callEig(a, withVectors)
);

/** Its results are s, u and vh. */
export const SVD: CompositePrimitive<{ full: boolean }> = planned(([a], { full }) =>
  callSvd(a, full ? "full" : "thin")
);

export const SINGULAR_VALUES: CompositePrimitive<undefined> = planned(([a]) => callSvd(a, "none"));
