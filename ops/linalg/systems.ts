// Solves systems whose batch axes broadcast.
import { broadcastShapes, checkLimits, inverseOrder, sameShape, sizeOf } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import type { Tensor } from "../core/tensor.ts";
import { identityLike, type Triangle } from "./matrices.ts";
import { SOLVE } from "./primitives.ts";

/** Where one matrix serves many right-hand sides, they become its further columns, so that it is factorized once. */
export function solveSystems(a: Tensor, b: Tensor, triangle?: Triangle): Tensor {
  const own = a.shape.slice(0, -2);
  if (sameShape(own, b.shape.slice(0, -2))) return apply(SOLVE, [a, b], { triangle })[0];
  const batch = broadcastShapes(own, b.shape.slice(0, -2)), rank = batch.length, [n, k] = b.shape.slice(-2);
  checkLimits([...batch, n, k]);
  const isShared = (axis: number): boolean => (own[axis - rank + own.length] ?? 1) === 1;
  const axes = [...batch.keys()], kept = axes.filter((axis) => !isShared(axis));
  const order = [...kept, rank, ...axes.filter(isShared), rank + 1];
  const columns = b.broadcastTo([...batch, n, k]).transpose(order),
    front = columns.shape.slice(0, kept.length + 1);
  const inputs = [n, sizeOf(columns.shape.slice(front.length))].map((width, i) =>
    [a, columns][i].reshape([...front, width])
  );
  return apply(SOLVE, inputs, { triangle })[0].reshape(columns.shape).transpose(inverseOrder(order));
}

export function inverse(a: Tensor): Tensor {
  return solveSystems(a, identityLike(a));
}
