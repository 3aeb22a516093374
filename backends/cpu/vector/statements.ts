// Writes IR that has loops and memory of its own. A `repeat` becomes lanes where its rounds walk along memory.
// Every float lies in a vector, a single one in all lanes, so its bits do not depend on which way it went.
import { type DType, DTYPES, isFloat } from "../../../dispatch/dtype.ts";
import { assert } from "../../../dispatch/errors.ts";
import { type Block, eachNode, type Node, type Place, type Ref } from "../../../compiler/ir/nodes.ts";
import type { Primitive } from "../../../compiler/ir/primitives.ts";
import { bitsOfNumber } from "../../../compiler/numerics/format.ts";
import { type Expression, instruction, int, literal, simd } from "../wasm/expression.ts";
import { doWhile, forRange, Local, local, when } from "../wasm/function.ts";
import {
  load,
  loadRegister,
  loadSplat,
  store,
  storeLane,
  storeRegister,
  valueTypeOf,
} from "../wasm/memory.ts";
import { operate } from "./operations.ts";
import {
  bitsOf,
  filledRegister,
  integerShape,
  settle,
  times,
  uniformOf,
  type Vector,
  vectorOf,
} from "./vector.ts";

type Repeat = Extract<Node, { kind: "repeat" }>;
type Operation = Extract<Node, { kind: "primitive" }>;

/** The values that differ from round to round of a `repeat`, unless one of them keeps it from running as lanes. */
function varyingIn({ index, body }: Repeat): Set<Ref | Place> | undefined {
  const varying = new Set<Ref | Place>([index]), declared = new Set<Place>();
  let fits = true;
  eachNode(body, (node) => {
    const moving = node.args.filter((arg) => varying.has(arg));
    if (node.kind === "declare") {
      declared.add(node.place);
      if (isFloat(node.place.type)) varying.add(node.place);
    } else if (node.kind === "store") {
      const [value, at] = node.args;
      fits &&= at
        ? varying.has(at) && isFloat(value.type)
        : declared.has(node.place) && (isFloat(value.type) || !moving.length);
    } else if (node.kind === "load") {
      if (moving.length || varying.has(node.place)) {
        varying.add(node.result), fits &&= isFloat(node.result.type);
      }
    } else if (moving.length && node.kind === "primitive") {
      // The only integers that vary are the round's number plus something fixed.
      const steps = node.op === "add" && moving.length === 1,
        hasIndex = moving.some(({ type }) => type === "uint32");
      fits &&= hasIndex
        ? steps
        : isFloat(node.result.type) || node.result.type === "bool" && isFloat(node.args[0].type);
      varying.add(node.result);
    } else fits &&= moving.length === 0;
  });
  return fits ? varying : undefined;
}

const ON_INTEGERS: Partial<Record<Primitive, (a: Expression, b: Expression, c: Expression) => Expression>> = {
  add: (a, b) => a.add(b),
  sub: (a, b) => a.sub(b),
  mul: (a, b) => a.mul(b),
  div: (a, b) => a.div(b),
  and: (a, b) => a.and(b),
  or: (a, b) => a.or(b),
  xor: (a, b) => a.xor(b),
  shr: (a, b) => a.shr(b.to(a.type)),
  min: (a, b) => a.min(b),
  max: (a, b) => a.lt(b).select(b, a),
  eq: (a, b) => a.eq(b),
  lt: (a, b) => a.lt(b),
  le: (a, b) => a.le(b),
  not: (a) => a.eq(0),
  select: (a, b, c) => a.select(b, c),
};

export class Statements {
  /** An index that varies is held as its first lane's. A bool that varies is a mask. */
  readonly #values = new Map<Ref, Expression | Vector>();
  readonly #variables = new Map<Place, Local[]>();
  #varying = new Set<Ref | Place>();
  #lanes = 0;
  #exit: ((condition: Expression) => void) | undefined;
  #used = 0;

  /** `places` holds the uniforms' values and the buffers' addresses. Other arrays go to `scratch`. */
  constructor(
    readonly places: Map<Place, Expression>,
    readonly scratch: Expression,
    readonly relaxed: boolean,
  ) {}

  #integer(ref: Ref): Expression {
    return ref.constant === undefined
      ? this.#values.get(ref) as Expression
      : literal(valueTypeOf(ref.type as DType), ref.constant);
  }

  /** In the lanes of the `repeat` if it is `wide`, and else in one register. */
  #vector(ref: Ref, wide: boolean, like = ref.type as DType): Vector {
    const dtype = ref.type as DType, bits = bitsOf(like), lanes = wide ? this.#lanes : 128 / bits;
    if (this.#varying.has(ref)) return this.#values.get(ref) as Vector;
    if (!isFloat(dtype)) {
      return uniformOf(dtype, lanes, local(simd("i32x4.splat", int(0).sub(this.#integer(ref)))), bits);
    }
    if (ref.constant !== undefined) {
      return uniformOf(dtype, lanes, filledRegister(bits, bitsOfNumber(dtype, Number(ref.constant))));
    }
    const { registers: [register], factors } = this.#values.get(ref) as Vector;
    const spread = (own: Expression): Vector => uniformOf(dtype, lanes, own);
    return { ...spread(register), factors: factors?.map(({ registers }) => spread(registers[0])) };
  }

  #firstLaneOf({ registers: [register], bits }: Vector): Expression {
    return instruction(bits === 64 ? "i64" : "i32", `${integerShape(bits)}.extract_lane`, [register], 0);
  }

  #operate({ op, args, result }: Operation): Expression | Vector {
    const dtype = result.type as DType, wide = this.#varying.has(result), float = args.at(-1)!.type as DType;
    if (op === "bitcast" && isFloat(dtype)) {
      const register = local(simd(`${integerShape(bitsOf(dtype))}.splat`, this.#integer(args[0])));
      return uniformOf(dtype, 128 / bitsOf(dtype), register);
    }
    if (!isFloat(float)) {
      assert(op in ON_INTEGERS, `no ${op} of integers in a routine`);
      const [a, b, c] = args.map((arg) => this.#integer(arg));
      return local(ON_INTEGERS[op]!(a, b, c));
    }
    const vectors = args.map((arg) => this.#vector(arg, wide, float));
    if (op === "bitcast") return local(this.#firstLaneOf(vectors[0]));
    const computed = settle(operate(op, vectors, op === "fastCast" ? "int32" : dtype, this.relaxed));
    if (op === "fastMul" && this.relaxed) return { ...computed, factors: vectors };
    if (isFloat(dtype) || wide) return computed;
    return local(this.#firstLaneOf(computed).to("i32").and(dtype === "bool" ? 1 : -1));
  }

  #address(place: Place, index: Ref): Expression {
    const { bytes } = DTYPES[place.type as DType];
    if (!this.places.has(place)) {
      this.places.set(place, this.scratch.add(this.#used));
      this.#used += Math.ceil(place.length! * bytes / 64) * 64;
    }
    return local(this.places.get(place)!.add(this.#integer(index).shl(Math.log2(bytes))));
  }

  #load(place: Place, [index]: readonly Ref[], wide: boolean): Expression | Vector {
    const dtype = place.type as DType, bits = bitsOf(dtype), lanes = wide ? this.#lanes : 128 / bits;
    if (place.space === "uniform") return this.places.get(place)!;
    if (!index) {
      const registers = this.#variables.get(place)!.map(local);
      return isFloat(dtype) ? vectorOf(dtype, lanes, registers) : registers[0];
    }
    const address = this.#address(place, index);
    if (!isFloat(dtype)) return local(load(dtype, address));
    const loads = wide
      ? times(lanes * bits / 128, (i) => loadRegister(address, 16 * i))
      : [loadSplat(bits, address)];
    return vectorOf(dtype, lanes, loads.map(local));
  }

  #store(place: Place, [value, index]: readonly Ref[]): void {
    const dtype = place.type as DType, wide = this.#varying.has(index ?? place);
    const registers = isFloat(dtype) ? this.#vector(value, wide).registers : [this.#integer(value)];
    if (!index) return this.#variables.get(place)!.forEach((variable, i) => variable.set(registers[i]));
    const address = this.#address(place, index);
    if (wide) return registers.forEach((register, i) => storeRegister(address, register, 16 * i));
    if (!isFloat(dtype)) return store(dtype, address, registers[0]);
    storeLane(bitsOf(dtype), address, registers[0], 0);
  }

  #repeat(node: Repeat): void {
    const varying = varyingIn(node);
    if (!varying) {
      return forRange(
        0,
        node.count,
        1,
        (index) => (this.#values.set(node.index, index), this.write(node.body)),
      );
    }
    this.#varying = varying;
    this.#lanes = node.count;
    this.#values.set(node.index, int(0));
    this.write(node.body);
    this.#varying = new Set();
  }

  #declare(place: Place): void {
    const dtype = place.type as DType,
      count = this.#varying.has(place) ? this.#lanes * bitsOf(dtype) / 128 : 1;
    this.#variables.set(place, times(count, () => new Local(isFloat(dtype) ? "v128" : valueTypeOf(dtype))));
  }

  #node(node: Node): Expression | Vector | void {
    switch (node.kind) {
      case "primitive":
        return this.#operate(node);
      case "declare":
        return node.place.length ? undefined : this.#declare(node.place);
      case "load":
        return this.#load(node.place, node.args, this.#varying.has(node.result));
      case "store":
        return this.#store(node.place, node.args);
      case "if":
        if (node.body[0]?.kind === "break") return this.#exit!(this.#integer(node.args[0]));
        return when(
          this.#integer(node.args[0]),
          () => this.write(node.body),
          () => this.write(node.otherwise),
        );
      case "loop": {
        const outer = this.#exit;
        doWhile((exitIf) => (this.#exit = exitIf, this.write(node.body), int(1)));
        return void (this.#exit = outer);
      }
      case "repeat":
        return this.#repeat(node);
      default:
        return assert(node.kind === "barrier", `no ${node.kind} in a routine`);
    }
  }

  write(block: Block): void {
    for (const node of block) {
      const result = this.#node(node);
      if ("result" in node) this.#values.set(node.result, result!);
    }
  }
}
