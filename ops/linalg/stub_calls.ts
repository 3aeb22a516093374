// Calls the stubs of linalg as they ask to be called: on parts, in range, and finite or all NaN.
import { isComplex } from "../../dispatch/dtype.ts";
import type { Shape } from "../../dispatch/layout.ts";
import type { Stub } from "../../dispatch/registry.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { fromPairs, toPairs } from "../complex/pairs.ts";
import { apply } from "../core/apply.ts";
import { UNIT_SCALE } from "../core/kernel_primitives.ts";
import { kernelPrimitive } from "../core/primitive.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { iota } from "../create/ranges.ts";
import { reduceIfAble } from "../reduce/reduce_call.ts";
import { concat } from "../shape/joining.ts";
import { adjoint, columnsOf, diagonalNumbers, identityLike, rowsOf, type Triangle } from "./matrices.ts";

/** The axes of a matrix of parts, and those of each of its columns. */
const MATRIX = [-3, -2, -1], COLUMN = [-3, -1];

function toParts(t: Tensor): Tensor {
  return isComplex(t.dtype) ? toPairs(t) : t.expandDims(-1);
}

function fromParts(parts: Tensor): Tensor {
  return parts.shape.at(-1) === 2 ? fromPairs(parts) : parts.squeeze(-1);
}

/** Each output has the batch axes of the first input, and then its own. */
function call<Attributes>(
  stub: Stub<Attributes>,
  inputs: readonly Tensor[],
  ends: readonly Shape[],
  attributes?: Attributes,
): Tensor[] {
  const [{ dtype, shape }] = inputs;
  const outputs = ends.map((end) => ({ dtype, shape: [...shape.slice(0, -3), ...end] }));
  return apply(kernelPrimitive(stub, () => ({ outputs, attributes: attributes! })), inputs, undefined);
}

function finiteAlong(parts: Tensor, axis: readonly number[]): Tensor {
  return parts.isFinite().all({ axis, keepdims: true });
}

/** A stack of matrices on its way through a kernel. */
class Guarded {
  /** What the kernel gets. */
  readonly input: Tensor;
  /** That of one matrix, with its parts. */
  readonly shape: Shape;
  readonly #isFinite: Tensor;
  readonly #scale: Tensor | undefined;

  /** Each run of elements along `scaledAlong` is taken to about 1. */
  constructor(parts: Tensor, scaledAlong?: readonly number[]) {
    this.shape = parts.shape.slice(-3);
    this.#isFinite = finiteAlong(parts, MATRIX);
    this.#scale = scaledAlong &&
      reduceIfAble(UNIT_SCALE, parts, scaledAlong.map((axis) => parts.ndim + axis));
    this.input = this.#isFinite.where(this.#scale ? parts.mul(this.#scale) : parts, NaN);
  }

  /** A result that does not depend on the scale. */
  result(parts: Tensor): Tensor {
    return fromParts(this.#isFinite.where(parts, NaN));
  }

  /** A result that is proportional to the input. */
  unscaled(parts: Tensor): Tensor {
    return this.result(this.#scale ? parts.div(this.#scale) : parts);
  }

  /** The same for a vector, with its parts. */
  unscaledVector(parts: Tensor): Tensor {
    return this.unscaled(parts.expandDims(-3)).squeeze(-2);
  }
}

/** The parts that are read of a Hermitian matrix, and zeros. */
function lowerParts(a: Tensor): Tensor {
  const parts = toParts(a), part = iota(viewOf(a).storage.backend, parts.shape.at(-1)!);
  return diagonalNumbers(a).expandDims(-1).add(part).le(0).where(parts, 0);
}

export function callSolve(a: Tensor, b: Tensor, triangle: Triangle | undefined): Tensor {
  const upper = triangle === "upper", right = toParts(b), ends = [right.shape.slice(-3)];
  const isRead = triangle && diagonalNumbers(a).expandDims(-1)[upper ? "ge" : "le"](0);
  const left = new Guarded(isRead ? isRead.where(toParts(a), 0) : toParts(a)), inputs = [left.input, right];
  const [x] = triangle
    ? call(stubs.solveTriangular, inputs, ends, { upper })
    : call(stubs.solve, inputs, ends);
  return left.result(finiteAlong(right, COLUMN).where(x, NaN));
}

export function callPivots(a: Tensor): Tensor {
  const guarded = new Guarded(toParts(a));
  return guarded.unscaledVector(call(stubs.pivots, [guarded.input], [guarded.shape.slice(1)])[0]);
}

export function callCholesky(a: Tensor): Tensor {
  const guarded = new Guarded(lowerParts(a));
  return guarded.result(call(stubs.cholesky, [guarded.input], [guarded.shape])[0]);
}

export function callQr(a: Tensor, complete: boolean): Tensor[] {
  const [m, n] = a.shape.slice(-2), inner = complete ? m : Math.min(m, n);
  if (n === 0 && complete) return [identityLike(a, m), a.slice("...")];
  const guarded = new Guarded(toParts(a), COLUMN), { input, shape } = guarded;
  const [q, r] = call(stubs.qr, [input], [shape.with(1, inner), shape.with(0, inner)]);
  return [guarded.result(q), guarded.unscaled(r)];
}

/** The values, and then the vectors if they are wanted. */
export function callEigh(a: Tensor, withVectors: boolean): Tensor[] {
  const guarded = new Guarded(lowerParts(a), MATRIX), { input, shape } = guarded;
  const [values, ...vectors] = call(stubs.eigh, [input], [[shape[0]], ...withVectors ? [shape] : []]);
  return [guarded.unscaledVector(toParts(values)), ...vectors.map((parts) => guarded.result(parts))];
}

export function callEig(a: Tensor, withVectors: boolean): Tensor[] {
  const n = a.shape.at(-1)!;
  return call(stubs.eig, [toParts(a)], [[n, 2], ...withVectors ? [[n, n, 2]] : []]).map(fromParts);
}

/** Which singular vectors are wanted: none, one pair for each value, or two square matrices. */
type Vectors = "none" | "thin" | "full";

/** s, and then u and vh if they are wanted. */
export function callSvd(a: Tensor, vectors: Vectors): Tensor[] {
  const [m, n] = a.shape.slice(-2);
  if (m < n) {
    const [s, ...factors] = callSvd(adjoint(a), vectors);
    return [s, ...factors.reverse().map(adjoint)];
  }
  // The scale comes before the QR, whose triangle might otherwise overflow or lose its low bits.
  const guarded = new Guarded(toParts(a), MATRIX), end = guarded.shape.with(0, n);
  const [q, r]: (Tensor | undefined)[] = m > n ? callQr(fromParts(guarded.input), vectors === "full") : [];
  const square = r ? toParts(rowsOf(r, 0, n)) : guarded.input;
  const [values, ...factors] = call(stubs.svd, [square], [[n], ...vectors === "none" ? [] : [end, end]]);
  const s = guarded.unscaledVector(toParts(values)), [u, vh] = factors.map((parts) => guarded.result(parts));
  if (vectors === "none") return [s];
  if (!q) return [s, u, vh];
  const thin = columnsOf(q, 0, n).matmul(u);
  return [s, vectors === "full" ? concat([thin, columnsOf(q, n)], -1) : thin, vh];
}
