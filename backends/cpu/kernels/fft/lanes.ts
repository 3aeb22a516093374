// Complex numbers in a pair of registers, one with the real parts and one with the imaginary. Each lane has its own
// address in memory.
import { Butterflies, type Pair } from "../../../../compiler/fft/butterflies.ts";
import type { Precision } from "../../../../compiler/fft/plan.ts";
import { bitsOfNumber } from "../../../../compiler/numerics/format.ts";
import { bitsOf, filledRegister, shapeOf, shuffle } from "../../vector/vector.ts";
import { type Expression, instruction, memoryOffset, simd } from "../../wasm/expression.ts";
import { emit, local } from "../../wasm/function.ts";
import { loadRegister, loadSplat, storeRegister } from "../../wasm/memory.ts";

export type Points = Pair<Expression>;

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

  gather(addresses: readonly Expression[], isReal = false): Points {
    const { bits, count } = this;
    if (isReal) return [loadPieces(addresses), this.reals.constant(0)];
    const [low, high] = [addresses.slice(0, count / 2), addresses.slice(count / 2)].map(loadPieces);
    return [local(shuffle(low, high, bits, (i) => 2 * i)), local(shuffle(low, high, bits, (i) => 2 * i + 1))];
  }

  scatter(addresses: readonly Expression[], [re, im]: Points, isReal: boolean): void {
    const { bits, count } = this;
    if (isReal) return storePieces(addresses, re);
    for (const first of [0, count / 2]) {
      const pairs = local(shuffle(re, im, bits, (i) => first + (i >> 1) + i % 2 * count));
      storePieces(addresses.slice(first, first + count / 2), pairs);
    }
  }
}

/** A register of equal pieces, one from each address. */
function loadPieces([first, ...rest]: readonly Expression[]): Expression {
  if (rest.length === 0) return local(loadRegister(first));
  const name = `v128.load${128 / (rest.length + 1)}`;
  return local(rest.reduce(
    (register, address, i) =>
      instruction("v128", `${name}_lane`, [address, register], [memoryOffset(0), i + 1]),
    instruction("v128", `${name}_zero`, [first], memoryOffset(0)),
  ));
}

function storePieces(addresses: readonly Expression[], register: Expression): void {
  if (addresses.length === 1) return storeRegister(addresses[0], register);
  const name = `v128.store${128 / addresses.length}_lane`;
  addresses.forEach((address, i) =>
    emit(instruction("v128", name, [address, register], [memoryOffset(0), i]).code)
  );
}
