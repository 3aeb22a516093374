import type { DType } from "../../../dispatch/dtype.ts";
import { Local } from "../wasm/function.ts";
import { resize } from "./conversions.ts";
import { bitsOf, registerCount, settle, times, type Vector, vectorOf } from "./vector.ts";

/** A vector that changes. */
export class Variable {
  readonly #locals: Local[];
  readonly #held: Vector;

  constructor(dtype: DType, lanes: number, bits: number = dtype === "bool" ? 32 : bitsOf(dtype)) {
    this.#locals = times(registerCount(lanes, bits), () => new Local("v128"));
    this.#held = vectorOf(dtype, lanes, this.#locals, bits);
  }

  static of(initial: Vector): Variable {
    const variable = new Variable(initial.dtype, initial.lanes);
    variable.set(initial);
    return variable;
  }

  get(): Vector {
    return settle(this.#held);
  }

  set(value: Vector): void {
    resize(value, this.#held.bits).registers.forEach((register, i) => this.#locals[i].set(register));
  }
}
