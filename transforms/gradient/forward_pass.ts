import { type DType, isComplex, isFloat, isInexact } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { sameShape } from "../../dispatch/layout.ts";
import { isAnyScalar } from "../../dispatch/scalar.ts";
import { joinDevice } from "../../ops/core/join_device.ts";
import { lowered } from "../../ops/core/levels.ts";
import { mayJoinAny } from "../../ops/core/operands.ts";
import { alias, scoped, withTemporaries } from "../../ops/core/ownership.ts";
import { isTensor, type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { filled } from "../../ops/create/filled.ts";
import { callUser, runWithin, type UserFunction } from "../user_function.ts";
import { differError, mapLeaves, mapTensors, showPath, tensorsOf } from "../walk.ts";
import { Cotangents, type Slot } from "./cotangents.ts";
import { freeSteps, runBackward, Tape } from "./tape.ts";

/** What is left to know of a tensor once it may have been disposed. */
export type Kind = Omit<Slot, "number">;

export function kindOf(t: Tensor): Kind {
  const { dtype, shape, storage: { backend } } = viewOf(t);
  return { backend, dtype, shape };
}

export function zerosOf(kind: Kind): Tensor {
  return filled(kind.shape, 0, kind);
}

/**
 * A user's tangents or cotangents for the tensors of `model`, which are of these kinds. A number stands for a
 * tensor full of it, and null for none.
 */
export function changesFor(model: unknown, kinds: readonly Kind[], given: unknown): (Tensor | undefined)[] {
  const changes: (Tensor | undefined)[] = [];
  mapLeaves([model, given], ([own, change], path) => {
    if (!isTensor(own)) return;
    const kind = kinds[changes.length];
    if (!isInexact(kind.dtype) || change === null) return changes.push(undefined);
    if (isAnyScalar(change)) return changes.push(filled(kind.shape, change, kind));
    if (!isTensor(change)) throw differError(path, own, change);
    if (!sameShape(viewOf(change).shape, kind.shape)) {
      throw rangeError(
        `${showPath(path)}, shape ${show(change.shape)} stands for a tensor of shape ${show(kind.shape)}`,
      );
    }
    changes.push(change.astype(kind.dtype));
  });
  return changes;
}

/** Other leaves of a tree are constants. An argument that is nothing else is a mistake. */
export function checkHasTensors(args: readonly unknown[], number: number): void {
  if (number >= args.length) throw rangeError(`there is no argument ${number} to differentiate by`);
  const argument = args[number];
  if (isTensor(argument) || tensorsOf(argument).length > 0) return;
  throw typeError(
    `argument ${number} is ${show(argument)}, and only tensors have a gradient; make one with tensor()`,
  );
}

type Accepts = (dtype: DType) => boolean;

/** One run of a function on a tape. The caller owns the result, and must dispose the pass. */
export class ForwardPass {
  readonly tape: Tape = new Tape();
  readonly result: unknown;
  /** Of the tensors of the arguments that it is differentiated by, and of the result. */
  readonly inputs: Slot[] = [];
  readonly outputs: Kind[] = [];
  readonly #outputSlots: (Slot | undefined)[] = [];

  /** The arguments whose numbers are `wanted` go on the tape, in that order. A user's must be real. */
  constructor(
    fn: UserFunction,
    args: readonly unknown[],
    wanted: readonly number[],
    accepts: Accepts = isFloat,
  ) {
    const { tape } = this;
    try {
      this.result = runWithin([tape], () => {
        const watched = [...args];
        for (const i of wanted) watched[i] = this.#watch(args[i], i, accepts);
        return mapTensors([callUser(fn, watched)], ([t]) => {
          const result = scoped(lowered(tape, t));
          this.#outputSlots.push(tape.slotOf(t));
          this.outputs.push(kindOf(result));
          return result;
        });
      });
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  #watch(argument: unknown, number: number, accepts: Accepts): unknown {
    return mapTensors([argument], ([t], path) => {
      const own = alias(t);
      if (!accepts(own.dtype)) {
        const where = `argument ${number}${path.length > 0 ? ` ${showPath(path)}` : ""}`;
        const remedy = isComplex(own.dtype) ? "pass its parts and join them with complex" : "cast it";
        throw typeError(
          `${where} is ${own.dtype}, and only floats have a gradient; ${remedy}, or close over it`,
        );
      }
      this.inputs.push(this.tape.watch(own));
      return own;
    });
  }

  /** The gradient of each input, from a cotangent or none for each output. If it `consumes` the tape, it is the last. */
  pull(seeds: readonly (Tensor | undefined)[], { consumes = false } = {}): Tensor[] {
    const cotangents = new Cotangents();
    try {
      return withTemporaries(() => {
        this.#outputSlots.forEach((slot, i) => {
          const seed = seeds[i];
          // Once it has been broadcast, a 0-d CPU tensor can no longer join another device.
          if (slot && seed) {
            cotangents.add(slot, mayJoinAny(viewOf(seed)) ? joinDevice(slot.backend, seed) : seed);
          }
        });
        runBackward(this.tape.steps, cotangents, { consumes });
        return this.inputs.map((slot) => {
          const g = cotangents.take(slot);
          return g ? scoped(g) : zerosOf(slot);
        });
      });
    } finally {
      cotangents.dispose();
    }
  }

  /**
   * The pass whose `pull` takes the inputs' tangents to the outputs'. `pull` is linear, so its own gradient is its
   * transpose, at any cotangent.
   */
  transposed(): ForwardPass {
    const floats = this.outputs.map((kind) =>
      zerosOf(isInexact(kind.dtype) ? kind : { ...kind, dtype: "float32" })
    );
    return new ForwardPass((seeds) => this.pull(seeds as Tensor[]), [floats], [0], isInexact);
  }

  dispose(): void {
    freeSteps(this.tape.steps);
  }
}
