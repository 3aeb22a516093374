// Removes what unrolling leaves behind: arithmetic on constants, repeated work, and trips through local arrays.
// A driver would do the same, but takes far longer to read it all first.
import { type Block, eachNode, type Func, type Node, type Place, type Ref } from "../ir/nodes.ts";
import { bitsOfType, type Primitive } from "../ir/primitives.ts";
import { constant, Value } from "../ir/value.ts";
import type { Pass } from "./rewrite.ts";

type Operation = Extract<Node, { kind: "primitive" }>;

const FOLDS: Partial<Record<Primitive, (a: number, b: number) => number>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: Math.imul,
  and: (a, b) => a & b,
  shl: (a, b) => a << b,
  shr: (a, b) => a >>> b,
};

const NEUTRAL: Partial<Record<Primitive, number>> = { add: 0, mul: 1, or: 0, xor: 0 };

/** The result of a uint32 operation, if it is a constant or an operand. */
function folded({ op, args: [a, b], result }: Operation): Ref | undefined {
  if (result.type !== "uint32" || !b) return undefined;
  if (FOLDS[op] && a.constant !== undefined && b.constant !== undefined) {
    return constant("uint32", FOLDS[op](Number(a.constant), Number(b.constant)));
  }
  if (op === "mul" && (a.constant === 0 || b.constant === 0)) return constant("uint32", 0);
  return op in NEUTRAL
    ? b.constant === NEUTRAL[op] ? a : a.constant === NEUTRAL[op] ? b : undefined
    : undefined;
}

/** WGSL takes any index, count or divisor at run time, but refuses a constant that is out of range. */
function isRefused(node: Node, last: number): boolean {
  if ("place" in node) return last >= (node.place.length ?? Infinity);
  if (node.kind !== "primitive") return false;
  if (node.op === "shl" || node.op === "shr") return last >= bitsOfType(node.result.type);
  return (node.op === "div" || node.op === "fastDiv") && last === 0;
}

class Simplifier {
  readonly #replaced = new Map<Ref, Ref>();
  readonly #numbers = new Map<Ref | Place, number>();
  readonly #makers = new Map<Ref, Operation>();
  /** The results of pure nodes, by what they compute. */
  readonly #computed = new Map<string, Ref>();
  /** What local memory is known to hold, by index. */
  #held = new Map<Place, Map<unknown, Ref>>();

  #name(item: Ref | Place): string | number {
    if ("constant" in item && item.constant !== undefined) {
      return `${item.type}${Object.is(item.constant, -0) ? "-0" : item.constant}`;
    }
    if (!this.#numbers.has(item)) this.#numbers.set(item, this.#numbers.size);
    return this.#numbers.get(item)!;
  }

  #keyOf(node: Node): string | undefined {
    if (node.kind === "builtin") return node.name;
    const isFixed = node.kind === "load" && node.place.space === "uniform";
    // A shuffle depends on which threads are with this one.
    if (!isFixed && (node.kind !== "primitive" || node.op === "shuffleXor")) return undefined;
    let key = `${node.kind === "load" ? this.#name(node.place) : node.op} ${node.result.type}`;
    for (const arg of node.args) key += ` ${this.#name(arg)}`;
    return key;
  }

  #known(node: Node): Ref | undefined {
    if (node.kind === "load") return this.#held.get(node.place)?.get(node.args[0]?.constant ?? node.args[0]);
    if (node.kind !== "primitive") return undefined;
    const [first] = node.args, maker = this.#makers.get(first);
    if (node.op === "pin" && maker?.op === "pin") return first;
    if (node.op !== "bitcast" || maker?.op !== "bitcast") return folded(node);
    return maker.args[0].type === node.result.type ? maker.args[0] : undefined;
  }

  #forget(block: Block): void {
    eachNode(block, (node) => {
      if (node.kind === "store") this.#held.delete(node.place);
      if (node.kind === "loadVector") this.#held.delete(node.lanes);
    });
  }

  /** A constant stays in memory, since WGSL computes on constants by other rules. */
  #note(place: Place, value: Ref, index: Ref | undefined): void {
    if (place.space !== "local") return;
    if (index && index.constant === undefined) return void this.#held.delete(place);
    if (!this.#held.has(place)) this.#held.set(place, new Map());
    if (value.constant === undefined) this.#held.get(place)!.set(index?.constant, value);
    else this.#held.get(place)!.delete(index?.constant);
  }

  #inner(block: Block): Block {
    if (block.length === 0) return block;
    const outer = this.#held;
    this.#held = new Map(Array.from(outer, ([place, values]) => [place, new Map(values)]));
    const simplified = this.block(block);
    this.#held = outer;
    return simplified;
  }

  #withArguments(node: Node): Node {
    if (!node.args.some((arg) => this.#replaced.has(arg))) return node;
    return { ...node, args: node.args.map((arg) => this.#replaced.get(arg) ?? arg) };
  }

  block(block: Block): Block {
    const kept: Node[] = [], keys: string[] = [];
    for (const old of block) {
      let node = this.#withArguments(old);
      const last = node.args.at(-1);
      if (last?.constant !== undefined && isRefused(node, Number(last.constant))) {
        const result = new Value(last.type);
        kept.push({ kind: "primitive", op: "bitcast", args: [last], result });
        node = { ...node, args: node.args.with(-1, result) };
      }
      const key = this.#keyOf(node), known = this.#known(node) ?? (key && this.#computed.get(key));
      if ("result" in node) {
        if (known) {
          this.#replaced.set(node.result, known);
          continue;
        }
        if (key) this.#computed.set(keys[keys.push(key) - 1], node.result);
      }
      if (node.kind === "primitive") this.#makers.set(node.result, node);
      else if (node.kind === "store") this.#note(node.place, node.args[0], node.args[1]);
      else if (node.kind === "loadVector") this.#held.delete(node.lanes);
      else if (node.kind === "call") node = { ...node, callee: simplifyFunction(node.callee) };
      else if (node.kind === "if") {
        node = { ...node, body: this.#inner(node.body), otherwise: this.#inner(node.otherwise) };
        this.#forget([node]);
      } else if ("body" in node) {
        this.#forget(node.body);
        node = { ...node, body: this.#inner(node.body) };
      }
      kept.push(node);
    }
    for (const key of keys) this.#computed.delete(key);
    return kept;
  }
}

const simplified = new WeakMap<Func, Func>();

function simplifyFunction(func: Func): Func {
  if (!simplified.has(func)) simplified.set(func, { ...func, body: new Simplifier().block(func.body) });
  return simplified.get(func)!;
}

export const simplify: Pass = (kernel) => ({ ...kernel, body: new Simplifier().block(kernel.body) });
