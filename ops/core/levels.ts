// Moves tensors between the levels of nested transforms.
import { typeError } from "../../dispatch/errors.ts";
import type { View } from "../../dispatch/view.ts";
import { freeHandle, isTensor, retrace, type Tensor, traceOf, viewOf } from "./tensor.ts";
import type { Level, Trace } from "./trace.ts";

const open: Level[] = [];

/** The levels whose functions are running, the innermost last. */
export const openLevels: readonly Level[] = open;

/** Runs `fn` with the levels open. */
export function withinLevels<R>(levels: readonly Level[], fn: () => R): R {
  const before = levels.map((level) => level.open);
  for (const level of levels) level.open = true;
  open.push(...levels);
  try {
    return fn();
  } finally {
    open.length -= levels.length;
    levels.forEach((level, i) => level.open = before[i]);
  }
}

/** The level that gets every primitive, also those of tensors that are in none. */
let floor: Level | undefined;

export function hasFloor(): boolean {
  return floor !== undefined;
}

export function withFloor<R>(level: Level | undefined, fn: () => R): R {
  const outer = floor;
  floor = level;
  try {
    return fn();
  } finally {
    floor = outer;
  }
}

/** The highest level that any of the values is in. */
export function topLevelOf(values: readonly unknown[]): Level | undefined {
  let top = floor;
  for (let i = 0; i < values.length; i++) {
    const value = values[i], level = isTensor(value) ? traceOf(value)?.level : undefined;
    if (level && (!top || level.height > top.height)) top = level;
  }
  return top;
}

/** A tensor's trace in a level, which need not be its highest. */
export function traceIn(level: Level, t: Tensor): Trace | undefined {
  let trace = traceOf(t);
  while (trace && trace.level !== level) trace = trace.below;
  return trace;
}

/** A new handle to a tensor as it is below `level`, which no level of the tensor is above. No scope owns it. */
export function lowered(level: Level, t: Tensor): Tensor {
  const view = viewOf(t), trace = traceOf(t);
  return trace?.level === level ? freeHandle(trace.view, trace.below) : freeHandle(view, trace);
}

/** Puts a handle that nothing else has yet into a level, where it may show another `view`. */
export function raise(level: Level, t: Tensor, { view, slot }: { view?: View; slot?: unknown }): void {
  const own = viewOf(t), below = traceOf(t);
  if (below && below.level.height >= level.height) {
    const what = `a tensor that is being ${below.level.batches ? "batched" : "differentiated"}`;
    throw typeError(
      `the function closes over ${what}, of which its rule knows nothing; pass it as an argument`,
    );
  }
  retrace(t, view ?? own, { level, view: own, below, slot });
}

export function isBatched(t: Tensor): boolean {
  let trace = traceOf(t);
  while (trace && !trace.level.batches) trace = trace.below;
  return trace !== undefined;
}

/** For the ops that take a tensor's elements out of the library. */
export function refuseBatched(t: Tensor): void {
  if (!isBatched(t)) return;
  viewOf(t);
  throw typeError(
    "a tensor in vmap stands for a whole batch, so it has no values; return it and read it outside",
  );
}
