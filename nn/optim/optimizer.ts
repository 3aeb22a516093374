// Makes an optimiser of trees from a rule for one tensor.
import { backendFor } from "../../dispatch/devices.ts";
import { type FloatDType, isHalf, workingDType } from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { sameShape } from "../../dispatch/layout.ts";
import { isPlainObject } from "../../ops/core/arguments.ts";
import { composite } from "../../ops/core/composite.ts";
import { defineOp } from "../../ops/core/define_op.ts";
import { checkIntegerTensor } from "../../ops/core/integer_tensor.ts";
import { joinDevice } from "../../ops/core/join_device.ts";
import { commonBackend } from "../../ops/core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { filled } from "../../ops/create/filled.ts";
import type { Replaced } from "../../transforms/tree.ts";
import { mapTensors, type Path, rebuilt, showPath, tensorsOf } from "../../transforms/walk.ts";
import { floatDTypeOf, layoutError } from "../arguments.ts";
import { flushing } from "../precision.ts";
import { type Rate, rateAt } from "./schedules.ts";

/** What an optimiser keeps between updates of parameters `P`. It is a tree of tensors. */
export interface State<P> {
  /** The count of updates so far. */
  readonly step: Tensor<"int32">;
  /** In each parameter's place, its running averages by name. One of 16 bits also has its float32 copy, `master`. */
  readonly slots: Replaced<P, Readonly<Record<string, Tensor<FloatDType>>>>;
}

/** A rule for updating a tree of float tensors. It holds no tensor of its own. */
export interface Optimizer {
  /** The state before the first update. */
  init<P>(params: P): State<P>;
  /** The new parameters and state. The arguments stay as they are. */
  update<P>(params: P, grads: NoInfer<P>, state: NoInfer<State<P>>): [P, State<P>];
}

type Slots<Name extends string = string> = Record<Name, Tensor>;

export interface UpdateRule<Name extends string> {
  readonly rate: Rate;
  /** The tensors to keep for each parameter. They start as zeros. */
  readonly slots: readonly Name[];
  /** Works out what all parameters share, and gives the update of one. `count` includes this update. */
  prepare(
    rate: Tensor,
    count: Tensor,
  ): (param: Tensor, grad: Tensor, slots: Slots<Name>) => [Tensor, Slots<Name>];
}

function dtypeAt(param: Tensor, path: Path): FloatDType {
  return floatDTypeOf({ [`the parameter ${showPath(path)}`]: param });
}

function checkFits(name: string, t: Tensor, param: Tensor, path: Path): void {
  if (sameShape(t.shape, param.shape)) return;
  throw layoutError(`the shapes differ ${showPath(path)}`, ["the parameter", param.shape, "[...]"], [
    name,
    t.shape,
    "the same",
  ]);
}

function slotsAt(all: unknown, path: Path, param: Tensor, names: readonly string[]): Slots {
  const slots = path.reduce((part, key) => (part as Record<string, unknown> | undefined)?.[key], all);
  if (
    !isPlainObject(slots) || Object.keys(slots).length !== names.length ||
    !names.every((name) => isTensor(slots[name]))
  ) {
    throw typeError(
      `the state ${showPath(path)} should hold { ${names.join(", ")} }; make it with this optimiser's init`,
    );
  }
  for (const name of names) checkFits(`the state's ${name}`, slots[name] as Tensor, param, path);
  return slots as Slots;
}

function init({ slots }: UpdateRule<string>, params: unknown): State<unknown> {
  const tensors = tensorsOf(params),
    home = tensors.length > 0 ? commonBackend(tensors) : backendFor();
  return {
    step: filled([], 0, { dtype: "int32", backend: home }) as Tensor<"int32">,
    slots: mapTensors([params], ([param], path) => {
      const target = { dtype: workingDType(dtypeAt(param, path)), backend: home };
      const zeros = Object.fromEntries(slots.map((name) => [name, filled(param.shape, 0, target)]));
      return isHalf(param.dtype) ? { ...zeros, master: joinDevice(home, param).astype("float32") } : zeros;
    }),
  };
}

function update(rule: UpdateRule<string>, params: unknown, grads: unknown, state: unknown): unknown {
  if (!isPlainObject(state) || !isTensor(state.step)) {
    throw typeError(`the state must come from init or update, not ${show(state)}`);
  }
  const step = checkIntegerTensor("the state's step", state.step),
    count = step.add(1),
    rate = rateAt(rule.rate, step);
  const prepared = new Map<FloatDType, ReturnType<typeof rule.prepare>>(), newSlots: Slots[] = [];
  const updateIn = (dtype: FloatDType): ReturnType<typeof rule.prepare> => {
    if (!prepared.has(dtype)) {
      const { backend } = viewOf(step).storage;
      prepared.set(
        dtype,
        rule.prepare(
          isTensor(rate) ? rate.astype(dtype) : filled([], rate, { dtype, backend }),
          count.astype(dtype),
        ),
      );
    }
    return prepared.get(dtype)!;
  };
  const newParams = mapTensors([params, grads], ([param, grad], path) => {
    const dtype = workingDType(dtypeAt(param, path)), hasMaster = isHalf(param.dtype);
    floatDTypeOf({ [`the gradient ${showPath(path)}`]: grad });
    checkFits("the gradient", grad, param, path);
    const { master = param, ...slots } = slotsAt(
      state.slots,
      path,
      param,
      hasMaster ? [...rule.slots, "master"] : rule.slots,
    );
    const [next, kept] = flushing(() => updateIn(dtype)(master, grad.astype(dtype), slots));
    newSlots.push(hasMaster ? { ...kept, master: next } : kept);
    return next.astype(param.dtype);
  });
  return [newParams, { step: count, slots: rebuilt(params, newSlots) }];
}

export function optimizer<Name extends string>(name: string, rule: UpdateRule<Name>): Optimizer {
  return Object.freeze({
    init: defineOp<(params: unknown) => unknown>(
      `${name}.init`,
      (params) => composite(() => init(rule, params)),
    ),
    // As one graph, the updates of many tensors share their dispatches.
    update: defineOp<(params: unknown, grads: unknown, state: unknown) => unknown>(
      `${name}.update`,
      (params, grads, state) => composite(() => update(rule, params, grads, state)),
    ),
  }) as Optimizer;
}
