// Computes on vectors, each operation as far outside the kernel's loops as its arguments allow.
import { type DType, isFloat } from "../../../dispatch/dtype.ts";
import type { Primitive } from "../../../compiler/ir/primitives.ts";
import { bitsOfNumber } from "../../../compiler/numerics/format.ts";
import { type Expression, instruction, int, simd } from "../wasm/expression.ts";
import { local, type Site } from "../wasm/function.ts";
import { resize } from "./conversions.ts";
import { operate } from "./operations.ts";
import { factsOf, shortcut } from "./shortcuts.ts";
import {
  bitsOf,
  filledRegister,
  fromLanes,
  settle,
  splatRegister,
  uniformOf,
  type Vector,
} from "./vector.ts";

export class Lanes {
  readonly #constants = new Map<string, Expression>();
  /** Whether the code being written seldom runs. It must not take registers from the rest. */
  #cold = false;

  /** `count` is a multiple of 4. With `relaxed` SIMD, a fast product and the sum after it are rounded as one. */
  constructor(readonly count: number, readonly entry: Site, readonly relaxed: boolean) {}

  cold(write: () => void): void {
    const outer = this.#cold;
    this.#cold = true;
    write();
    this.#cold = outer;
  }

  constant(dtype: DType, value: number | bigint): Vector {
    const bits = dtype === "bool" ? 32 : bitsOf(dtype);
    const pattern = isFloat(dtype)
      ? bitsOfNumber(dtype, Number(value))
      : BigInt(dtype === "bool" ? -value : value);
    const key = `${bits} ${pattern}`;
    let register = this.#cold ? filledRegister(bits, pattern) : this.#constants.get(key);
    if (!register) {
      this.#constants.set(
        key,
        register = this.entry.append(() => local(filledRegister(bits, pattern))),
      );
    }
    return { ...uniformOf(dtype, this.count, register, bits), site: this.entry, constant: value };
  }

  /** A value in every lane. It is computed at `site`, if there is one. A bool is 0 or 1. */
  splat(dtype: DType, value: Expression, site?: Site): Vector {
    const make = (): Vector =>
      dtype === "bool"
        ? settle(uniformOf(dtype, this.count, splatRegister("int32", int(0).sub(value)), 32))
        : settle(uniformOf(dtype, this.count, splatRegister(dtype, value)));
    return site ? { ...site.append(make), site } : make();
  }

  /** Each lane's own number plus `first`, as uint32. */
  numbers(first: Expression): Vector {
    const own = this.entry.append(() => settle(fromLanes("uint32", this.count, int)));
    return this.apply("add", [own, this.splat("uint32", first)]);
  }

  /** True in the first `count` lanes. */
  first(count: Expression): Vector {
    return this.apply("lt", [this.numbers(int(0)), this.splat("uint32", count)], "bool");
  }

  apply(op: Primitive, args: readonly Vector[], result: DType = args.at(-1)!.dtype): Vector {
    const quicker = shortcut(this, op, args);
    if (quicker) return quicker;
    const uniform = args.every((arg) => arg.uniform);
    const site = this.#cold || args.some(({ site }) => !site)
      ? undefined
      : args.map(({ site }) => site!).reduce((a, b) => a.order > b.order ? a : b);
    const compute = (): Vector => settle({ ...operate(op, args, result, this.relaxed), uniform });
    const { dtype, lanes, bits, registers } = site ? site.append(compute) : compute();
    const factors = op === "fastMul" && this.relaxed ? args : undefined;
    return { dtype, lanes, bits, registers, uniform, site, factors, ...factsOf(op, args) };
  }

  /** Merges the lanes of a state, whose fields are vectors, so that each lane has the whole. */
  join(state: Vector[], merge: (own: Vector[], others: Vector[]) => Vector[]): Vector[] {
    for (let mask = this.count / 2; mask >= 1; mask /= 2) {
      const others = state.map((field) =>
        this.apply("shuffleXor", [field, this.constant("uint32", mask)], field.dtype)
      );
      state = merge(state, others);
    }
    return state;
  }

  /** A condition: whether any lane of a mask is true. */
  any(mask: Vector): Expression {
    const { registers } = resize(mask, Math.max(mask.bits, 128 / this.count));
    return instruction("i32", "v128.any_true", [registers.reduce((a, b) => simd("v128.or", a, b))]);
  }
}
