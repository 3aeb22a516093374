// Wasm expressions. One is a recipe: its code runs wherever it is used, as often as it is used.
import { opcode, signed, unsigned } from "./opcodes.ts";

export type ValueType = "i32" | "i64" | "f32" | "f64" | "v128";

/** Bytes, nested in any way. The hint tells the engine that the branch after it is seldom taken. */
export type Code = number | "unlikely" | readonly Code[];

/** A literal takes the type of the expression beside it. */
export type Term = Expression | number | bigint;

export function literal(type: ValueType, value: Term): Expression {
  if (value instanceof Expression) return value;
  if (type === "i32") return new Expression(type, [0x41, signed(BigInt.asIntN(32, BigInt(value)))]);
  if (type === "i64") return new Expression(type, [0x42, signed(BigInt.asIntN(64, BigInt(value)))]);
  const { buffer } = (type === "f32" ? Float32Array : Float64Array).of(Number(value));
  return new Expression(type, [type === "f32" ? 0x43 : 0x44, ...new Uint8Array(buffer)]);
}

export const int = (value: Term): Expression => literal("i32", value);

/** Any instruction. `immediates` follow its opcode. */
export function instruction(
  type: ValueType,
  name: string,
  args: readonly Expression[],
  immediates: Code = [],
): Expression {
  return new Expression(type, [args.map(({ code }) => code), opcode(name), immediates]);
}

/** An instruction that gives a vector. */
export function simd(name: string, ...args: Expression[]): Expression {
  return instruction("v128", name, args);
}

/** The immediates of a load or a store. They promise no alignment. */
export function memoryOffset(offset: number): Code {
  return [0, unsigned(offset)];
}

/** Integers count as unsigned unless a method's name says otherwise. Conditions are i32. */
export class Expression {
  constructor(readonly type: ValueType, readonly code: Code) {}

  #binary(name: string, other: Term, type: ValueType = this.type): Expression {
    return instruction(type, `${this.type}.${name}`, [this, literal(this.type, other)]);
  }

  add(other: Term): Expression {
    return other === 0 && this.type === "i32" ? this : this.#binary("add", other);
  }
  sub(other: Term): Expression {
    return this.#binary("sub", other);
  }
  mul(other: Term): Expression {
    return other === 1 ? this : this.#binary("mul", other);
  }
  div(other: Term): Expression {
    return this.#binary("div_u", other);
  }
  and(other: Term): Expression {
    return this.#binary("and", other);
  }
  or(other: Term): Expression {
    return this.#binary("or", other);
  }
  xor(other: Term): Expression {
    return this.#binary("xor", other);
  }
  shl(count: Term): Expression {
    return this.#binary("shl", count);
  }
  shr(count: Term): Expression {
    return this.#binary("shr_u", count);
  }
  shrSigned(count: Term): Expression {
    return this.#binary("shr_s", count);
  }

  eq(other: Term): Expression {
    return this.#binary("eq", other, "i32");
  }
  ne(other: Term): Expression {
    return this.#binary("ne", other, "i32");
  }
  lt(other: Term): Expression {
    return this.#binary("lt_u", other, "i32");
  }
  ltSigned(other: Term): Expression {
    return this.#binary("lt_s", other, "i32");
  }
  le(other: Term): Expression {
    return this.#binary("le_u", other, "i32");
  }
  gt(other: Term): Expression {
    return this.#binary("gt_u", other, "i32");
  }
  ge(other: Term): Expression {
    return this.#binary("ge_u", other, "i32");
  }
  min(other: Term): Expression {
    return this.lt(other).select(this, other);
  }

  /** On a condition. Two literals are i32. Both sides are computed. */
  select(ifTrue: Term, ifFalse: Term): Expression {
    const type = ifTrue instanceof Expression
      ? ifTrue.type
      : ifFalse instanceof Expression
      ? ifFalse.type
      : "i32";
    return instruction(type, "select", [literal(type, ifTrue), literal(type, ifFalse), this]);
  }

  /** Between the two integer types, or the two float types. */
  to(type: ValueType): Expression {
    const names = { i32: "wrap_i64", i64: "extend_i32_u", f32: "demote_f64", f64: "promote_f32", v128: "" };
    return type === this.type ? this : instruction(type, `${type}.${names[type]}`, [this]);
  }
}
