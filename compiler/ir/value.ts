// Values that write IR as they are combined: `x.shr(23).and(0xff)` appends two nodes to the open block.
import { isBigInteger, isFloat, isSigned } from "../../dispatch/dtype.ts";
import { assert } from "../../dispatch/errors.ts";
import { roundToFloat } from "../../dispatch/scalar.ts";
import type { Block, Node, Ref, Type } from "./nodes.ts";
import { bitsOfType, type Primitive } from "./primitives.ts";

let open: Node[] | undefined;

export function emit(node: Node): void {
  assert(open, "a block to be open");
  open.push(node);
}

/** The nodes that `write` emits. */
export function collect(write: () => void): Block {
  const outer = open, block: Node[] = open = [];
  try {
    write();
  } finally {
    open = outer;
  }
  return block;
}

/** A literal takes the type of the value beside it. */
export type Arg = Value | number | bigint | boolean;

/** A constant. Floats round and integers wrap. */
export function constant(type: Type, literal: number | bigint | boolean): Value {
  const value = typeof literal === "boolean" ? Number(literal) : literal;
  if (isFloat(type)) return new Value(type, roundToFloat(value, type));
  if (type === "bool") return new Value(type, value ? 1 : 0);
  const wrapped = (isSigned(type) ? BigInt.asIntN : BigInt.asUintN)(bitsOfType(type), BigInt(value));
  return new Value(type, isBigInteger(type) || type === "pair" ? wrapped : Number(wrapped));
}

export function toValue(type: Type, arg: Arg): Value {
  return arg instanceof Value ? arg : constant(type, arg);
}

export function primitive(op: Primitive, args: readonly Ref[], type: Type): Value {
  const result = new Value(type);
  emit({ kind: "primitive", op, args, result });
  return result;
}

/** A 64-bit value from its words. */
export function join(type: Type, low: Arg, high: Arg): Value {
  return primitive("join", [toValue("uint32", low), toValue("uint32", high)], type);
}

/** Each method is the primitive of its name, or a short way to write some. */
export class Value implements Ref {
  constructor(readonly type: Type, readonly constant?: number | bigint) {}

  #unary(op: Primitive, type: Type = this.type): Value {
    return primitive(op, [this], type);
  }
  #binary(op: Primitive, other: Arg, type: Type = this.type): Value {
    return primitive(op, [this, toValue(this.type, other)], type);
  }
  #counted(op: Primitive, count: Value | number): Value {
    return count === 0 ? this : primitive(op, [this, toValue("uint32", count)], this.type);
  }

  /** The operand that an integer op leaves as it is. Never a constant: WGSL refuses arithmetic on those that wraps. */
  #beside(neutral: number, other: Arg): Value | undefined {
    const y = toValue(this.type, other);
    if (isFloat(this.type) || y.type !== this.type) return undefined;
    const kept = y.constant === neutral ? this : this.constant === neutral ? y : undefined;
    return kept?.constant === undefined ? kept : undefined;
  }

  add(other: Arg): Value {
    return this.#beside(0, other) ?? this.#binary("add", other);
  }
  sub(other: Arg): Value {
    return this.#binary("sub", other);
  }
  mul(other: Arg): Value {
    return this.#beside(1, other) ?? this.#binary("mul", other);
  }
  div(other: Arg): Value {
    // A division comes with a guard against zero, which takes time to compile.
    const shift = this.type === "uint32" && typeof other === "number" ? Math.log2(other) : NaN;
    return Number.isInteger(shift) ? this.shr(shift) : this.#binary("div", other);
  }
  sqrt(): Value {
    return this.#unary("sqrt");
  }
  /** Of an integer. */
  neg(): Value {
    return constant(this.type, 0).sub(this);
  }

  eq(other: Arg): Value {
    return this.#binary("eq", other, "bool");
  }
  ne(other: Arg): Value {
    return this.eq(other).not();
  }
  lt(other: Arg): Value {
    return this.#binary("lt", other, "bool");
  }
  le(other: Arg): Value {
    return this.#binary("le", other, "bool");
  }
  gt(other: Arg): Value {
    return toValue(this.type, other).lt(this);
  }
  ge(other: Arg): Value {
    return toValue(this.type, other).le(this);
  }

  fastAdd(other: Arg): Value {
    return this.#binary("fastAdd", other);
  }
  fastSub(other: Arg): Value {
    return this.#binary("fastSub", other);
  }
  fastMul(other: Arg): Value {
    return this.#binary("fastMul", other);
  }
  fastDiv(other: Arg): Value {
    return this.#binary("fastDiv", other);
  }
  fastSqrt(): Value {
    return this.#unary("fastSqrt");
  }
  fastFloor(): Value {
    return this.#unary("fastFloor");
  }
  fastCast(type: Type): Value {
    return type === this.type ? this : this.#unary("fastCast", type);
  }
  pin(): Value {
    return this.#unary("pin");
  }

  and(other: Arg): Value {
    return this.#binary("and", other);
  }
  or(other: Arg): Value {
    return this.#binary("or", other);
  }
  xor(other: Arg): Value {
    return this.#binary("xor", other);
  }
  not(): Value {
    return this.#unary("not");
  }
  shl(count: Value | number): Value {
    return this.#counted("shl", count);
  }
  shr(count: Value | number): Value {
    return this.#counted("shr", count);
  }
  min(other: Arg): Value {
    return this.#binary("min", other);
  }
  max(other: Arg): Value {
    return this.#binary("max", other);
  }
  leadingZeros(): Value {
    return this.#unary("leadingZeros", "uint32");
  }
  mulHigh(other: Arg): Value {
    return this.#binary("mulHigh", other);
  }
  shuffleXor(mask: Value | number): Value {
    return this.#counted("shuffleXor", mask);
  }

  /** On a condition. Two literals are uint32. Both sides are computed: see `when` and `unless`. */
  select(ifTrue: Arg, ifFalse: Arg): Value {
    const type = ifTrue instanceof Value ? ifTrue.type : ifFalse instanceof Value ? ifFalse.type : "uint32";
    return primitive("select", [this, toValue(type, ifTrue), toValue(type, ifFalse)], type);
  }
  cast(type: Type): Value {
    return type === this.type ? this : this.#unary("cast", type);
  }
  bitcast(type: Type): Value {
    return type === this.type ? this : this.#unary("bitcast", type);
  }
  low(): Value {
    return this.#unary("low", "uint32");
  }
  high(): Value {
    return this.#unary("high", "uint32");
  }
}
