// The gradients of the factorizations. None is holomorphic, so each formula takes and gives conjugated cotangents.
import { runAs } from "../../dispatch/context.ts";
import { typeError } from "../../dispatch/errors.ts";
import { apply } from "../../ops/core/apply.ts";
import type { Tensor } from "../../ops/core/tensor.ts";
import {
  adjoint,
  asColumn,
  asRow,
  columnsOf,
  diagonalNumbers,
  hermitianPart,
  rowsOf,
} from "../../ops/linalg/matrices.ts";
import { EIGH, SVD } from "../../ops/linalg/primitives.ts";
import { solveSystems } from "../../ops/linalg/systems.ts";
import { concat } from "../../ops/shape/joining.ts";
import { finfo } from "../../ops/types/dtype_info.ts";
import { type Need, type Partial, partial } from "./partials.ts";

type Cotangents = readonly (Tensor | undefined)[];

function conjugated(
  needs: readonly Need[],
  formula: (cotangents: Cotangents, ...values: Tensor[]) => Tensor,
): Partial<unknown> {
  return partial(
    needs,
    (_, { cotangents }, ...values) => formula(cotangents.map((g) => g && g.conj()), ...values).conj(),
  );
}

/** Of the terms that there are. */
function total(...terms: Cotangents): Tensor {
  return terms.filter((term) => term !== undefined).reduce((sum, term) => sum.add(term));
}

/** Zero where the divisor is: equal values leave their vectors free to turn, and a loss should not depend on that. */
function quotient(dividend: Tensor, divisor: Tensor): Tensor {
  const isZero = divisor.eq(0);
  return isZero.where(0, dividend.div(isZero.where(1, divisor)));
}

/** How many roundings apart a factorization may leave equal values. */
const BLUR = 32;

/** At (i, j), the j-th value less the i-th. A gap that is only rounding is zero, or it would magnify other roundings. */
function gaps(values: Tensor): Tensor {
  const differences = asRow(values).sub(asColumn(values)),
    blur = values.abs().mul(BLUR * finfo(values).eps);
  return differences.abs().le(asRow(blur).maximum(asColumn(blur))).where(0, differences);
}

/** The Hermitian matrix with the lower triangle of `a`. */
function mirrored(a: Tensor): Tensor {
  return hermitianPart(diagonalNumbers(a).eq(0).where(a, a.tril().mul(2)));
}

/**
 * The cotangent of the first columns of a unitary matrix. The others only complete them, so they are taken to turn no
 * more than they must to stay orthogonal to those.
 */
function ofFirstColumns(q: Tensor, g: Tensor, count: number): Tensor {
  if (q.shape.at(-1) === count) return g;
  const overlap = adjoint(columnsOf(g, count)).matmul(columnsOf(q, 0, count));
  return columnsOf(g, 0, count).sub(columnsOf(q, count).matmul(overlap));
}

const CHOLESKY = conjugated(["result"], ([g], l) => {
  const lh = adjoint(l), half = solveSystems(lh, mirrored(lh.matmul(g!)).mul(0.5), "upper");
  return hermitianPart(solveSystems(lh, adjoint(half), "upper"));
});

/** For a square `r`. */
function throughQr(q: Tensor, r: Tensor, ofQ: Tensor, ofR: Tensor): Tensor {
  const inner = mirrored(r.matmul(adjoint(ofR)).sub(adjoint(ofQ).matmul(q)));
  const sides = adjoint(ofQ.add(q.matmul(inner)));
  return adjoint(runAs("the gradient of linalg.qr", () => solveSystems(r, sides, "upper")));
}

const QR = conjugated(["result", "second"], (cotangents, q, r) => {
  const [m, n] = [q.shape.at(-2)!, r.shape.at(-1)!], [ofQ = q.zerosLike(), ofR = r.zerosLike()] = cotangents;
  if (m >= n) {
    return throughQr(columnsOf(q, 0, n), rowsOf(r, 0, n), ofFirstColumns(q, ofQ, n), rowsOf(ofR, 0, n));
  }
  // The first columns decide q, and the rest of r is qᴴ times the others.
  const ofRest = columnsOf(ofR, m), throughRest = q.matmul(columnsOf(r, m).matmul(adjoint(ofRest)));
  const ofSquare = throughQr(q, columnsOf(r, 0, m), ofQ.add(throughRest), columnsOf(ofR, 0, m));
  return concat([ofSquare, q.matmul(ofRest)], -1);
});

function throughEigh([ofValues, ofVectors]: Cotangents, values: Tensor, v: Tensor): Tensor {
  const turns = ofVectors && v.matmul(quotient(adjoint(v).matmul(ofVectors), gaps(values)));
  return hermitianPart(total(ofValues && v.mul(asRow(ofValues)), turns).matmul(adjoint(v)));
}

/** What the cotangent `g` of one side's vectors gives: how they turn among themselves, and how they leave their span. */
function motionsOf(all: Tensor, given: Tensor | undefined, s: Tensor): { turns: Tensor; leaving?: Tensor } {
  const count = s.shape.at(-1)!, vectors = columnsOf(all, 0, count);
  if (!given) return { turns: gaps(s).zerosLike() };
  const g = ofFirstColumns(all, given, count), inner = adjoint(vectors).matmul(g);
  const leaving = all.shape.at(-2) === count ? undefined : quotient(g.sub(vectors.matmul(inner)), asRow(s));
  return { turns: inner.sub(adjoint(inner)), leaving };
}

function throughSvd([ofS, ofU, ofVh]: Cotangents, s: Tensor, allU: Tensor, allVh: Tensor): Tensor {
  const count = s.shape.at(-1)!, u = columnsOf(allU, 0, count), vh = rowsOf(allVh, 0, count);
  const stretches = ofS && u.mul(asRow(ofS));
  if (!ofU && !ofVh) return stretches!.matmul(vh);
  const left = motionsOf(allU, ofU, s), right = motionsOf(adjoint(allVh), ofVh && adjoint(ofVh), s);
  // No square is formed, and the second term, which is all that u vh has, holds at equal values too.
  const turns = quotient(left.turns.add(right.turns), gaps(s))
    .add(quotient(left.turns.sub(right.turns), asRow(s).add(asColumn(s)))).mul(0.5);
  const fromLeft = total(stretches, u.matmul(turns), left.leaving).matmul(vh);
  return total(fromLeft, right.leaving && u.matmul(adjoint(right.leaving)));
}

export const FACTORIZATION_RULES: Record<
  "CHOLESKY" | "QR" | "EIGH" | "EIGH_VALUES" | "SVD" | "SINGULAR_VALUES" | "EIG",
  Partial<unknown>
> = {
  CHOLESKY,
  QR,
  EIGH: conjugated(["result", "second"], throughEigh),
  SVD: conjugated(["result", "second", "third"], throughSvd),
  // The values alone are much cheaper, so only a gradient pays for the vectors.
  EIGH_VALUES: conjugated(
    ["x"],
    (g, a) => throughEigh(g, ...apply(EIGH, [a], undefined) as [Tensor, Tensor]),
  ),
  SINGULAR_VALUES: conjugated(
    ["x"],
    (g, a) => throughSvd(g, ...apply(SVD, [a], { full: false }) as [Tensor, Tensor, Tensor]),
  ),
  EIG: partial([], () => {
    throw typeError("linalg.eig and linalg.eigvals have no gradient; for symmetric matrices use linalg.eigh");
  }),
};
