// Complex numbers in a pair of registers, one with the real parts and one with the imaginary. Each lane has its own
// address in memory.
import { Butterflies, type Pair } from "../../../../compiler/fft/butterflies.ts";
import type { Precision } from "../../../../compiler/fft/plan.ts";
import { bitsOfNumber } from "../../../../compiler/numerics/format.ts";
import { bitsOf, filledRegister, shapeOf, shuffle, times } from "../../vector/vector.ts";
import { type Expression, simd } from "../../wasm/expression.ts";
import { local } from "../../wasm/function.ts";
import {
  loadFirstLane,
  loadLane,
  loadRegister,
  loadSplat,
  storeLane,
  storeRegister,
} from "../../wasm/memory.ts";

export type Points = Pair<Expression>;

/** What lies side by side at an end, and so is moved in whole registers: a group's lanes, or a column's points. */
export type Packing = "lanes" | "points" | "none";

export class ComplexLanes extends Butterflies<Expression> {
  /** Of one part. */
  readonly bits: number;
  readonly count: number;

  constructor(dtype: Precision, relaxed: boolean) {
    const bits = bitsOf(dtype), shape = shapeOf({ dtype, bits });
    const op = (name: string) => (...args: Expression[]) => local(simd(`${shape}.${name}`, ...args));
    const [add, sub, mul] = ["add", "sub", "mul"].map(op);
    super({
      constant: (value) => filledRegister(bits, bitsOfNumber(dtype, value)),
      add,
      sub,
      mul,
      addProduct: (sum, a, b) => relaxed ? op("relaxed_madd")(a, b, sum) : add(sum, mul(a, b)),
      subProduct: (sum, a, b) => relaxed ? op("relaxed_nmadd")(a, b, sum) : sub(sum, mul(a, b)),
    });
    this.bits = bits;
    this.count = 128 / bits;
  }

  /** One number in every lane. */
  splat(address: Expression, offset: number): Points {
    const { bits } = this;
    return [local(loadSplat(bits, address, offset)), local(loadSplat(bits, address, offset + bits / 8))];
  }

  gather(addresses: readonly Expression[]): Points {
    return this.load(addresses, "none")[0];
  }

  /** The point at each lane's address and, if points are packed, the others of a register's worth. */
  load(addresses: readonly Expression[], packing: Packing, isReal = false): Points[] {
    const { bits, count } = this, first = local(addresses[0]), zero = this.reals.constant(0);
    if (packing === "points") {
      const parts = this.#transposed(addresses.map((at) => local(loadRegister(at))));
      return isReal
        ? parts.map((re) => [re, zero])
        : times(count / 2, (i) => [parts[2 * i], parts[2 * i + 1]]);
    }
    const register = (i: number, own: readonly Expression[]): Expression =>
      packing === "lanes" ? local(loadRegister(first, 16 * i)) : loadPieces(own);
    if (isReal) return [[register(0, addresses), zero]];
    const low = register(0, addresses.slice(0, count / 2)), high = register(1, addresses.slice(count / 2));
    const part = (part: number): Expression => local(shuffle(low, high, bits, (i) => 2 * i + part));
    return [[part(0), part(1)]];
  }

  /** Writes the points that `load` would read, each of which `point` gives. */
  store(
    addresses: readonly Expression[],
    packing: Packing,
    isReal: boolean,
    point: (i: number) => Points,
  ): void {
    const { count } = this;
    if (packing === "points") {
      const parts = isReal ? times(count, (i) => point(i)[0]) : times(count / 2, point).flat();
      return this.#transposed(parts).forEach((register, lane) => storeRegister(addresses[lane], register));
    }
    const [re, im] = point(0), registers = isReal ? [re] : this.#interleaved(re, im, this.bits);
    const first = local(addresses[0]), each = count / registers.length;
    registers.forEach((register, i) =>
      packing === "lanes"
        ? storeRegister(first, register, 16 * i)
        : storePieces(addresses.slice(i * each, (i + 1) * each), register)
    );
  }

  /** Pieces of so many bits from `a` and `b` in turn: their lower halves, and their upper ones. */
  #interleaved(a: Expression, b: Expression, bits: number): Expression[] {
    const count = 128 / bits;
    return [0, count / 2].map((first) => local(shuffle(a, b, bits, (i) => first + (i >> 1) + i % 2 * count)));
  }

  #transposed([a, b, c, d]: readonly Expression[]): Expression[] {
    if (this.count === 2) return this.#interleaved(a, b, 64);
    const lower = this.#interleaved(c, d, 32);
    return this.#interleaved(a, b, 32).flatMap((upper, i) => this.#interleaved(upper, lower[i], 64));
  }
}

/** A register of equal pieces, one from each address. */
function loadPieces([first, ...rest]: readonly Expression[]): Expression {
  if (rest.length === 0) return local(loadRegister(first));
  const bits = 128 / (rest.length + 1);
  return local(rest.reduce(
    (register, address, i) => loadLane(bits, address, register, i + 1),
    loadFirstLane(bits, first),
  ));
}

function storePieces(addresses: readonly Expression[], register: Expression): void {
  if (addresses.length === 1) return storeRegister(addresses[0], register);
  addresses.forEach((address, i) => storeLane(128 / addresses.length, address, register, i));
}
