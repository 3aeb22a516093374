// How work is cut into tasks, and how a task finds its part.
import type { Expression, Term } from "../wasm/expression.ts";
import { forRange, type Local, local } from "../wasm/function.ts";
import type { KernelBuilder } from "./define.ts";

/** Less work than this is not worth another thread's coming. */
const MIN_TASK_NS = 12_000;
/** Enough for threads of uneven speed to end together. Longer work gets more: a running task is not optimised. */
const USUAL_TASKS = 128, MAX_TASK_NS = 250_000;

/** Consecutive items, such as rows or tiles, for each task. */
export interface Share {
  readonly items: number;
  readonly perTask: number;
  readonly tasks: number;
}

/** How many of some items, each of which takes about `ns`, make a task. */
export function itemsPerTask(items: number, ns: number): number {
  const taskNs = Math.max(MIN_TASK_NS, Math.min(items * ns / USUAL_TASKS, MAX_TASK_NS));
  return items * ns < 3 * MIN_TASK_NS ? items : Math.ceil(taskNs / ns);
}

export function shareOut(items: number, ns: number): Share {
  const perTask = itemsPerTask(items, ns);
  return { items, perTask, tasks: Math.ceil(items / perTask) };
}

/** Visits the task's items. */
export function eachItem<Args extends { readonly share: Share }>(
  k: KernelBuilder<Args>,
  visit: (item: Local) => void,
): void {
  const perTask = k.int(({ share }) => share.perTask), first = local(k.task.mul(perTask));
  forRange(first, first.add(perTask).min(k.int(({ share }) => share.items)), 1, visit);
}

/** The coordinates of the `index`-th element of a shape. The first length is not used. */
export function unravel(index: Expression, shape: readonly Term[]): Expression[] {
  const coordinates: Expression[] = [];
  let rest = index;
  for (let axis = shape.length - 1; axis > 0; axis--) {
    const quotient = local(rest.div(shape[axis]));
    coordinates[axis] = local(rest.sub(quotient.mul(shape[axis])));
    rest = quotient;
  }
  if (shape.length > 0) coordinates[0] = rest;
  return coordinates;
}

/** Negative strides work because addresses wrap. */
export function locate(
  address: Expression,
  coordinates: readonly Expression[],
  strides: readonly Term[],
): Local {
  return local(coordinates.reduce((at, coordinate, axis) => at.add(coordinate.mul(strides[axis])), address));
}
