// Joins tensors along an axis.
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { sameShape, wholeCuts } from "../../dispatch/layout.ts";
import { checkAxis, checkAxisOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { commonBackend } from "../core/operands.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { AllWithin, CheckAll, DTypeOf, Keeps, Limit } from "../types/dtype_checks.ts";
import type { AllPromoted } from "../types/result_types.ts";
import type { Asked, Called } from "../types/signatures.ts";
import { assemble } from "./assemble.ts";
import { type AxisOption, flatten } from "./axes.ts";

function checkList(list: unknown): Tensor[] {
  if (!Array.isArray(list)) throw typeError(`expected an array of tensors, not ${show(list)}`);
  if (list.length === 0) throw rangeError("it needs at least one tensor");
  for (const t of list) viewOf(t);
  return list;
}

/** For each tensor of a list, whether the first keeps its dtype beside it. */
type FirstKeeps<List extends readonly Tensor<AnyDType>[], Bounds extends readonly AnyDType[]> = {
  [I in keyof Bounds]: Keeps<List[0], List[I & keyof List], Bounds[0], Bounds[I]>;
}[number];

/**
 * The dtype that a list of tensors meets in.
 * @internal
 */
export type Joined<
  List extends readonly Tensor<AnyDType>[],
  Bounds extends readonly AnyDType[],
  A extends Asked = undefined,
> = unknown extends List ? DType
  : false extends FirstKeeps<List, Bounds>
    ? AllPromoted<{ [I in keyof List]: Called<List[I]["dtype"], A> }> & Limit<Bounds[number]>
  : Called<DTypeOf<List[0]>, A>;

/**
 * Joins tensors along an axis that they have, the first by default. With `axis: null` it flattens them first.
 *
 * ```ts
 * await concat([tensor([1, 2]), tensor([3, 4])]).toArray(); // [1, 2, 3, 4]
 * ```
 */
export const concat: <
  const List extends readonly Tensor<AnyDType>[] = readonly Tensor[],
  Bounds extends readonly AnyDType[] = DType[],
  _ extends Asked = undefined,
>(
  this: CheckAll<Bounds>,
  list: List | AllWithin<Bounds>,
  options?: AxisOption | { readonly axis: null },
) => Tensor<Joined<List, Bounds, _>> = defineOp<typeof concat>("concat", (given, options) => {
  const list = checkList(given), shapes = list.map((t) => viewOf(t).shape);
  const { axis: asked = 0 } = checkAxisOptions(options);
  if (asked === null) {
    const backend = commonBackend(list);
    return composite(() => concat(list.map((t) => flatten(joinDevice(backend, t)))));
  }
  const [first] = shapes, axis = checkAxis(asked, first.length);
  const odd = shapes.find((own) =>
    own.length !== first.length || !sameShape(own.with(axis, first[axis]), first)
  );
  if (odd) throw rangeError(`shapes ${show(first)} and ${show(odd)} may differ only along axis ${axis}`);
  const shape = first.with(axis, shapes.reduce((sum, own) => sum + own[axis], 0));
  let end = 0;
  const places = shapes.map((own) => {
    const cuts = wholeCuts(own);
    cuts[axis] = { start: end, count: own[axis], step: 1 };
    end += own[axis];
    return cuts;
  });
  return assemble(list, { shape, places });
});

/**
 * Joins tensors of one shape along a new axis, the first by default.
 *
 * ```ts
 * await stack([tensor([1, 2]), tensor([3, 4])]).toArray(); // [[1, 2], [3, 4]]
 * ```
 */
export const stack: <
  const List extends readonly Tensor<AnyDType>[] = readonly Tensor[],
  Bounds extends readonly AnyDType[] = DType[],
  _ extends Asked = undefined,
>(
  this: CheckAll<Bounds>,
  list: List | AllWithin<Bounds>,
  options?: AxisOption,
) => Tensor<Joined<List, Bounds, _>> = defineOp<typeof stack>("stack", (given, options) => {
  const list = checkList(given), shapes = list.map((t) => viewOf(t).shape);
  const { axis: asked = 0 } = checkAxisOptions(options);
  const [first] = shapes, axis = checkAxis(asked, first.length + 1);
  const odd = shapes.find((own) => !sameShape(own, first));
  if (odd) throw rangeError(`shapes ${show(first)} and ${show(odd)} differ`);
  const shape = first.toSpliced(axis, 0, list.length), whole = wholeCuts(shape);
  return assemble(list, { shape, places: list.map((_, i) => whole.with(axis, i)) });
});
