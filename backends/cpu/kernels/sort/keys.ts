// Sorting moves an element's own bits, and computes from them an unsigned key that has the element's order.
import { type DType, DTYPES, isFloat, isSigned, UNSIGNED_OF_WIDTH } from "../../../../dispatch/dtype.ts";
import { formatOf } from "../../../../compiler/numerics/format.ts";
import { type Expression, literal } from "../../wasm/expression.ts";
import { local } from "../../wasm/function.ts";
import { load, store, valueTypeOf } from "../../wasm/memory.ts";

export interface Order {
  readonly dtype: DType;
  readonly descending: boolean;
}

export class Keys {
  readonly bytes: number;
  /** The key that none is above. */
  readonly last: Expression;
  readonly #bits: DType;

  constructor(readonly order: Order) {
    this.bytes = DTYPES[order.dtype].bytes;
    this.#bits = UNSIGNED_OF_WIDTH[this.bytes];
    this.last = literal(valueTypeOf(this.#bits), (1n << BigInt(8 * this.bytes)) - 1n);
  }

  /** The bits of an element. */
  load(address: Expression): Expression {
    return local(load(this.#bits, address));
  }

  store(address: Expression, bits: Expression): void {
    store(this.#bits, address, bits);
  }

  /** There is one for all NaNs, the largest, and one for both zeros. */
  of(bits: Expression): Expression {
    const { dtype, descending } = this.order, sign = 1n << BigInt(8 * this.bytes - 1);
    let key = isSigned(dtype) ? bits.xor(sign) : bits;
    if (isFloat(dtype)) {
      const magnitude = local(bits.and(sign - 1n)),
        negative = local(literal(bits.type, 0).sub(bits.shr(8 * this.bytes - 1)));
      key = magnitude.gt(formatOf(dtype).infinity).select(
        this.last,
        magnitude.xor(negative).sub(negative).add(sign),
      );
    }
    return local(descending ? key.xor(this.last) : key);
  }
}
