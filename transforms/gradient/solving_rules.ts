// The gradients of solutions and determinants. These are holomorphic, but for the pseudo-inverse and `slogdet`.
import { runAs } from "../../dispatch/context.ts";
import { isComplex } from "../../dispatch/dtype.ts";
import { apply } from "../../ops/core/apply.ts";
import type { Tensor } from "../../ops/core/tensor.ts";
import { chainRule } from "../../ops/elementwise/variants.ts";
import { adjoint, asMatrix, type Triangle, triangleOf } from "../../ops/linalg/matrices.ts";
import { directCofactors, MAX_DIRECT_SIDE } from "../../ops/linalg/pivot_products.ts";
import { COFACTORS, LEAST_SQUARES } from "../../ops/linalg/primitives.ts";
import { inverse, solveSystems } from "../../ops/linalg/systems.ts";
import { type Partial, partial, type Rule, type Wanted } from "./partials.ts";

type Solving = { triangle: Triangle | undefined };

/** The partials of one step get the same list of cotangents, so by that list they can share a solution. */
const solutions = new WeakMap<object, Tensor>();

function solveTransposed(
  a: Tensor,
  g: Tensor,
  { attributes: { triangle }, cotangents }: Wanted<Solving>,
): Tensor {
  const other = triangle && (triangle === "lower" ? "upper" : "lower");
  if (!solutions.has(cotangents)) solutions.set(cotangents, solveSystems(a.matrixTranspose(), g, other));
  return solutions.get(cotangents)!;
}

const SOLVE: Partial<Solving>[] = [
  partial(
    ["x", "result"],
    (g, wanted, a, x) =>
      triangleOf(solveTransposed(a, g, wanted).matmul(x.matrixTranspose()).neg(), wanted.attributes.triangle),
  ),
  partial(["x"], (g, wanted, a) => solveTransposed(a, g, wanted)),
];

/** Golub and Pereyra's formula, which holds while the rank stays the same. */
const LEAST_SQUARES_RULE: Partial<undefined> = {
  ...partial(["result"], (cotangent, { index }, x, a, b, s, u, vh) => {
    const ah = adjoint(a), factors = [s, adjoint(vh), adjoint(u)], g = cotangent.conj();
    const throughAdjoint = (t: Tensor): Tensor => apply(LEAST_SQUARES, [ah, t, ...factors], undefined)[0];
    const y = throughAdjoint(g);
    if (index === 1) return y.conj();
    const outer = (left: Tensor, right: Tensor): Tensor => left.matmul(adjoint(right));
    const ofResidual = outer(b.sub(a.matmul(x)), apply(LEAST_SQUARES, [a, y, s, u, vh], undefined)[0]);
    const ofNullSpace = outer(throughAdjoint(x), g.sub(ah.matmul(y)));
    return ofResidual.add(ofNullSpace).sub(outer(y, x)).conj();
  }),
  needsFrom: 0,
};

const SLOGDET: Partial<undefined> = partial(
  ["x", "result", "second"],
  (_, { cotangents }, a, sign, logarithm) => {
    const [ofSign, ofLogarithm = logarithm.zerosLike()] = cotangents;
    const turn = ofSign && isComplex(a.dtype) ? ofSign.mul(sign) : undefined;
    const factor = turn ? turn.sub(turn.conj()).mul(0.5).add(ofLogarithm) : ofLogarithm;
    // A singular matrix gets NaN and no error, so that `where` can leave it out of a batch.
    return chainRule(
      asMatrix(factor),
      inverse(asMatrix(logarithm.eq(-Infinity)).where(NaN, a)).matrixTranspose(),
    );
  },
);

export const SOLVING_RULES:
  & { SOLVE: Rule<Solving> }
  & Record<
    "LEAST_SQUARES" | "DET" | "COFACTORS" | "SLOGDET",
    Rule<undefined>
  > = {
    SOLVE,
    LEAST_SQUARES: [LEAST_SQUARES_RULE, LEAST_SQUARES_RULE],
    DET: partial(
      ["x"],
      (g, _, a) =>
        asMatrix(g).mul(
          a.shape.at(-1)! <= MAX_DIRECT_SIDE ? directCofactors(a) : apply(COFACTORS, [a], undefined)[0],
        ),
    ),
    COFACTORS: partial(["x", "result"], (g, _, a, cofactors) => {
      const slopes = runAs("the second derivative of linalg.det", () => inverse(a)).matrixTranspose(),
        total = g.mul(cofactors).sum({ axis: [-2, -1], keepdims: true });
      return total.mul(slopes).sub(cofactors.matmul(g.matrixTranspose()).matmul(slopes));
    }),
    SLOGDET,
  };
