import { asOp } from "../dispatch/context.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { checkAxis, checkOptions, isPlainObject } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { alias } from "../ops/core/ownership.ts";
import { type Tensor, viewOf } from "../ops/core/tensor.ts";
import { Batch } from "./batch/batch.ts";
import { callUser, checkFunction, runWithin, type UserFunction } from "./user_function.ts";
import { mapLeaves, mapTensors, type Path, showPath } from "./walk.ts";

/** An axis, or `null` for none. It holds for a whole tree, unless a list or an object gives one for each part. */
export type BatchAxes = number | null | readonly BatchAxes[] | { readonly [key: string]: BatchAxes };

/** Options of `vmap`. */
export interface VmapOptions {
  /** The batch axis of the arguments, 0 by default. A list has an entry for each argument. */
  readonly inAxes?: BatchAxes;
  /** Where the batch axis goes in the result, 0 by default. */
  readonly outAxes?: BatchAxes;
}

/** A copy of the axes, which the user may change later. */
function checkAxes(name: string, axes: unknown): BatchAxes {
  return mapLeaves([axes], ([axis]) => {
    if (axis === null || Number.isInteger(axis)) return axis;
    throw typeError(`${name} must hold whole numbers or null, not ${show(axis)}`);
  }) as BatchAxes;
}

type Visit = (t: Tensor, axis: number | null, path: Path) => unknown;

/** Visits each tensor of a tree with the axis that is given for it, or for a part that it is in. */
function mapWithAxes(name: string, axes: BatchAxes, tree: unknown, visit: Visit, path: Path = []): unknown {
  if (axes === null || typeof axes === "number") {
    return mapTensors([tree], ([t], rest) => visit(t, axes, [...path, ...rest]));
  }
  const keys = Array.isArray(tree) || isPlainObject(tree) ? Object.keys(tree) : undefined;
  const fits = keys && Array.isArray(axes) === Array.isArray(tree) &&
    keys.length === Object.keys(axes).length &&
    keys.every((key) => Object.hasOwn(axes, key));
  if (!fits) {
    throw typeError(`${name} ${showPath(path)} is ${show(axes)}, which does not match ${show(tree)}`);
  }
  const parts = keys.map((key) => {
    const [own, part] = [axes, tree].map((whole) => (whole as Record<string, unknown>)[key]);
    return [key, mapWithAxes(name, own as BatchAxes, part, visit, [...path, key])];
  });
  return Array.isArray(tree) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
}

function batchSizeOf(args: readonly unknown[], inAxes: BatchAxes): number {
  let first: { size: number; place: string } | undefined;
  mapWithAxes("inAxes", inAxes, args, (t, axis, path) => {
    if (axis === null) return;
    const { shape } = viewOf(t), size = shape.at(axis), place = `argument ${path.join(".")}`;
    if (size === undefined) {
      throw rangeError(
        `${place} has shape ${show(shape)}, and so no axis ${axis}; null in inAxes leaves it whole`,
      );
    }
    first ??= { size, place };
    if (size === first.size) return;
    throw rangeError(
      `the batch axes differ in length: ${first.size} in ${first.place}, and ${size} in ${place}`,
    );
  });
  if (!first) throw typeError("no argument is a tensor with a batch axis");
  return first.size;
}

function callBatched(
  fn: UserFunction,
  args: readonly unknown[],
  inAxes: BatchAxes,
  outAxes: BatchAxes,
): unknown {
  const batch = new Batch(batchSizeOf(args, inAxes));
  return runWithin([batch], () => {
    const entries = mapWithAxes(
      "inAxes",
      inAxes,
      args,
      (t, axis) => axis === null ? t : batch.enter(t.moveaxis(axis, 0)),
    );
    return mapWithAxes("outAxes", outAxes, callUser(fn, entries as unknown[]), (t, axis, path) => {
      if (axis !== null) return batch.leave(t).moveaxis(0, checkAxis(axis, t.ndim + 1));
      if (!batch.has(t)) return alias(t);
      throw rangeError(`outAxes is null ${showPath(path)}, but the result there depends on the batch`);
    });
  });
}

/**
 * The function that applies `fn` to each entry along a batch axis of its arguments, and stacks the results. `fn`
 * runs once, and each of its ops is one kernel for the whole batch.
 *
 * ```ts
 * const dots = vmap((row, v) => row.dot(v), { inAxes: [0, null] });
 * await dots(tensor([[1, 2], [3, 4]]), tensor([1, 10])).toArray(); // [21, 43]
 * ```
 */
export const vmap: <Args extends unknown[] = Tensor[], Result = Tensor>(
  fn: (...args: Args) => Result,
  options?: VmapOptions,
) => (...args: Args) => Result = defineOp<(fn: unknown, options: unknown) => unknown>(
  "vmap",
  (given, options) => {
    const fn = checkFunction(given),
      { inAxes = 0, outAxes = 0 } = checkOptions(options, ["inAxes", "outAxes"]);
    const axes = [checkAxes("inAxes", inAxes), checkAxes("outAxes", outAxes)] as const;
    return asOp("vmap", (...args: unknown[]) => callBatched(fn, args, ...axes));
  },
) as typeof vmap;
