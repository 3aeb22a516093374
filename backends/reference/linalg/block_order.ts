// Finds the triangle of blocks that a matrix's zeros hide. Reflections and rotations then keep the blocks apart, so
// an eigenvalue that stands alone is exact, however ill-conditioned it is.
import type { Matrix } from "./matrix.ts";

/** Adds to `finished` each index that `start` leads to and that is not yet seen, after all that it leads to. */
function search(
  start: number,
  leads: (from: number, to: number) => boolean,
  seen: boolean[],
  finished: number[],
): number[] {
  const path = seen[start] ? [] : [{ from: start, to: 0 }];
  seen[start] = true;
  while (path.length > 0) {
    const last = path[path.length - 1];
    while (last.to < seen.length && (seen[last.to] || !leads(last.from, last.to))) last.to++;
    if (last.to === seen.length) finished.push(path.pop()!.from);
    else seen[last.to] = true, path.push({ from: last.to, to: 0 });
  }
  return finished;
}

/**
 * The order of rows and columns in which `a` is upper triangular but for the smallest blocks on its diagonal. These are
 * its strongly connected components, by Kosaraju's method. Each keeps its own order.
 */
export function blockOrder({ rows: n, re, im }: Matrix): number[] {
  const isSet = (i: number, j: number): boolean => re[i * n + j] !== 0 || im[i * n + j] !== 0;
  const seen = new Array<boolean>(n).fill(false), finished: number[] = [];
  for (let i = n - 1; i >= 0; i--) search(i, isSet, seen, finished);
  seen.fill(false);
  const order: number[] = [];
  for (const start of finished.reverse()) {
    if (!seen[start]) order.push(...search(start, (i, j) => isSet(j, i), seen, []).sort((i, j) => i - j));
  }
  return order;
}
