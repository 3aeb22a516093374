import { runOp } from "../../dispatch/context.ts";
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { show, showAs, typeError } from "../../dispatch/errors.ts";
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import { currentScope, type LooseHold, type Scope } from "../../dispatch/scope.ts";
import type { View } from "../../dispatch/view.ts";
import type { TensorMethods } from "../methods.ts";
import type { Bounded } from "../types/dtype_checks.ts";
import { disposedError, type FreedBy } from "./disposed.ts";
import type { Trace } from "./trace.ts";

const INTERNAL = Symbol();

/** A tensor over `view`. It becomes the holder of the storage in the caller's place. */
export let wrap: <D extends DType>(view: View) => Tensor<D>;
/** The view of a live tensor. Anything else is the user's error. */
export let viewOf: (tensor: unknown) => View;
/** Makes `scope` the owner of a tensor. */
export let adopt: (tensor: Tensor, scope: Scope | undefined) => void;
/** A further tensor over a view whose storage already has a holder. No scope owns it. */
export let freeHandle: (view: View, trace: Trace | undefined) => Tensor;
/** Its place in the highest transform that it is in. */
export let traceOf: (tensor: Tensor) => Trace | undefined;
export let retrace: (tensor: Tensor, view: View, trace: Trace) => void;
export let scopeOf: (tensor: Tensor) => Scope | undefined;
export let isDisposed: (tensor: Tensor) => boolean;
export let freeAs: (tensor: Tensor, cause: FreedBy) => void;
export let isTensor: (value: unknown) => value is Tensor;

/** While it is set, it is told of each tensor that is used. One that it vouches for counts as live. */
export type Watcher = (tensor: Tensor) => boolean;
let watcher: Watcher | undefined;

/** Runs `fn` with one more watcher. */
export function watching<R>(own: Watcher, fn: () => R): R {
  const outer = watcher;
  // The outer one must hear of each tensor too.
  watcher = outer ? (tensor) => [own(tensor), outer(tensor)].includes(true) : own;
  try {
    return fn();
  } finally {
    watcher = outer;
  }
}

export function isUsable(tensor: Tensor): boolean {
  return watcher?.(tensor) || !isDisposed(tensor);
}

// The methods are installed by methods.ts, which this file knows by type alone.
/** An immutable array of `D` values with any number of axes, on one device. */
export interface Tensor<out D extends AnyDType = DType> extends TensorMethods, Bounded<D> {}

/**
 * Each op whose first operand is a tensor is also a method of the class: `t.add(1)` is `add(t, 1)`.
 *
 * ```ts
 * const t = tensor([[1, 2], [3, 4]]);
 * [t instanceof Tensor, t.dtype, t.shape]; // [true, "float32", [2, 2]]
 * await t.add(1).sum().item(); // 14
 * ```
 */
export class Tensor<out D extends AnyDType = DType> {
  #view: View;
  #trace: Trace | undefined;
  #shape: Shape | undefined;
  #scope: Scope | undefined;
  #hold: LooseHold | undefined;
  #freedBy: FreedBy | undefined;

  private constructor(key: symbol, view: View, scope: Scope | undefined) {
    if (key !== INTERNAL) {
      throw runOp("new Tensor", () => typeError("tensors are made by tensor() and fromBytes()"));
    }
    this.#view = view;
    if (scope) adopt(this as Tensor<AnyDType> as Tensor, scope);
  }

  static {
    wrap = (view) => new Tensor(INTERNAL, view, currentScope());
    freeHandle = (view, trace) => {
      const tensor = new Tensor(INTERNAL, view, undefined);
      view.storage.retain();
      tensor.#trace = trace;
      return tensor;
    };
    traceOf = (tensor) => tensor.#trace;
    retrace = (tensor, view, trace) => {
      if (view !== tensor.#view) tensor.#shape = undefined;
      tensor.#view = view;
      tensor.#trace = trace;
    };
    isTensor = (value): value is Tensor => typeof value === "object" && value !== null && #view in value;
    viewOf = (tensor) => {
      if (!isTensor(tensor)) throw typeError(`expected a tensor, not ${show(tensor)}`);
      if (!(tensor.#freedBy ?? tensor.#hold ?? tensor.#trace ?? watcher)) return tensor.#view;
      const level = tensor.#trace?.level;
      if (level?.batches && !level.open) {
        throw typeError(
          "a batched tensor is used after its vmap has returned; return it from the function instead",
        );
      }
      if (level?.afterwards && !level.open) throw typeError(level.afterwards);
      if (!isUsable(tensor)) throw disposedError(tensor, tensor.#freedBy ?? "scope");
      return tensor.#view;
    };
    adopt = (tensor, scope) => {
      const { storage } = tensor.#view;
      tensor.#scope?.delete(tensor, storage, tensor.#hold);
      tensor.#scope = scope;
      tensor.#hold = scope?.add(tensor, storage);
    };
    scopeOf = (tensor) => tensor.#scope;
    // A scope cannot tell the tensors that it holds loosely of its end.
    isDisposed = (tensor) =>
      tensor.#freedBy !== undefined || tensor.#hold !== undefined && !tensor.#scope!.open;
    freeAs = (tensor, cause) => {
      if (isDisposed(tensor)) return;
      tensor.#freedBy = cause;
      if (tensor.#scope) adopt(tensor, undefined);
      tensor.#view.storage.release();
    };
    showAs(Tensor.prototype, "a tensor");
  }

  /** The type of the elements. */
  get dtype(): D {
    return this.#view.dtype as D;
  }

  /** The length of each axis. */
  get shape(): Shape {
    return this.#shape ??= Object.freeze([...this.#view.shape]);
  }

  /** The number of axes. */
  get ndim(): number {
    return this.#view.shape.length;
  }

  /** The number of elements. */
  get size(): number {
    return sizeOf(this.#view.shape);
  }

  /** The name of the device that holds the elements. */
  get device(): string {
    return this.#view.storage.backend.device;
  }

  /** Frees the tensor now. Its views, and work or reads already started, are not affected. */
  dispose(): void {
    freeAs(this as Tensor<AnyDType> as Tensor, "dispose");
  }

  /** Lets `using` dispose the tensor. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Names the dtype, the shape and the device. */
  toString(): string {
    return `Tensor<${this.dtype}>[${this.shape.join(", ")}] on ${this.device}`;
  }

  /** Refuses `a + b` and `a < b`, which JavaScript would otherwise answer with nonsense. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.toString();
    throw runOp(
      "a JavaScript operator on a tensor",
      () => typeError("use an op such as add or lt, or await item()"),
    );
  }
}

/** A further tensor over a view whose storage already has a holder. */
export function share<D extends DType>(view: View): Tensor<D> {
  view.storage.retain();
  return wrap(view);
}
