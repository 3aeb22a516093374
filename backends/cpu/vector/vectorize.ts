// Writes scalar IR as vector code. All lanes run every instruction: a branch runs if any lane takes it, and only
// those keep what it gives. So a value's bits never depend on its neighbours.
import type { DType } from "../../../dispatch/dtype.ts";
import { assert } from "../../../dispatch/errors.ts";
import { Memory } from "../../../compiler/ir/memory.ts";
import type { Block, Func, Node, Place, Ref } from "../../../compiler/ir/nodes.ts";
import { collect, type Value } from "../../../compiler/ir/value.ts";
import { lower } from "../passes/lower.ts";
import { type Expression, int } from "../wasm/expression.ts";
import { doWhile, rarely, when } from "../wasm/function.ts";
import type { Lanes } from "./lanes.ts";
import { Variable } from "./variable.ts";
import type { Vector } from "./vector.ts";

interface Loop {
  /** The lanes that have not left it. */
  readonly running: Variable;
  exitIf(condition: Expression): void;
}

/** Where a node stands in its function. Without a mask, all lanes count. */
interface Position {
  readonly mask?: Vector;
  readonly loop?: Loop;
  /** Whether it is inside a branch or a loop, so that a store must spare the other lanes. */
  readonly conditional?: boolean;
}

/** One call of a function, written out in place. */
class Activation {
  readonly values = new Map<Ref, Vector>();
  /** The parameters and results of the outermost block. */
  readonly ports = new Map<Place, Vector>();
  readonly #variables = new Map<Place, Variable>();
  /** Set by the first early return: the lanes that go on, and the others' result. */
  #early: { readonly going: Variable; readonly result: Variable } | undefined;
  result: Vector | undefined;

  constructor(readonly lanes: Lanes, readonly func?: Func) {}

  #value(ref: Ref): Vector {
    return ref.constant === undefined
      ? this.values.get(ref)!
      : this.lanes.constant(ref.type as DType, ref.constant);
  }

  #both(a: Vector | undefined, b: Vector | undefined): Vector | undefined {
    return a && b ? this.lanes.apply("and", [a, b]) : a ?? b;
  }

  /** The lanes that really reach a position. The others compute in vain, and must keep no loop going. */
  #live({ mask, loop }: Position): Vector | undefined {
    return this.#both(this.#both(mask, loop?.running.get()), this.#early?.going.get());
  }

  #assign(variable: Variable, value: Vector, at: Position): void {
    variable.set(
      at.conditional ? this.lanes.apply("select", [this.#live(at)!, value, variable.get()]) : value,
    );
  }

  #switchOff(lanes: Variable, at: Position): void {
    lanes.set(this.#both(lanes.get(), this.lanes.apply("not", [this.#live(at)!]))!);
  }

  #branch(condition: Vector, body: Block, at: Position, rare: boolean): void {
    if (body.length === 0) return;
    const { lanes } = this, mask = this.#both(this.#live(at), condition)!;
    const write = (): void => this.block(body, { mask, loop: at.loop, conditional: true });
    if (rare) rarely(lanes.any(mask), () => lanes.cold(write));
    else when(lanes.any(mask), write);
  }

  #call(func: Func, args: readonly Vector[], at: Position): Vector {
    const callee = new Activation(this.lanes, func);
    func.parameters.forEach((parameter, i) => callee.values.set(parameter, args[i]));
    callee.block(func.body, { mask: this.#live(at) });
    return callee.result!;
  }

  #return(value: Vector, at: Position): void {
    const early = this.#early;
    if (!at.conditional) {
      this.result = early
        ? this.lanes.apply("select", [early.going.get(), value, early.result.get()])
        : value;
      return;
    }
    this.#assign(early!.result, value, at);
    this.#switchOff(early!.going, at);
  }

  /** Gives the node's result, if it has one. */
  #node(node: Node, at: Position): Vector | void {
    const { lanes } = this, args = node.args.map((arg) => this.#value(arg));
    switch (node.kind) {
      case "primitive":
        return lanes.apply(node.op, args, node.result.type as DType);
      case "call":
        return this.#call(node.callee, args, at);
      case "declare":
        return void this.#variables.set(node.place, new Variable(node.place.type as DType, lanes.count));
      case "load":
        return this.ports.get(node.place) ?? this.#variables.get(node.place)!.get();
      case "store":
        if (node.place.space !== "local") return void this.ports.set(node.place, args[0]);
        return this.#assign(this.#variables.get(node.place)!, args[0], at);
      case "if":
        if (!this.#early && node.body.at(-1)?.kind === "return") {
          assert(!at.conditional, "a function's first early return to stand in no other branch");
          const result = new Variable(this.func!.type as DType, lanes.count);
          this.#early = { going: Variable.of(lanes.constant("bool", 1)), result };
        }
        this.#branch(args[0], node.body, at, node.rare ?? false);
        return node.otherwise.length
          ? this.#branch(lanes.apply("not", args), node.otherwise, at, false)
          : undefined;
      case "loop": {
        const running = Variable.of(this.#live(at) ?? lanes.constant("bool", 1));
        return when(
          lanes.any(running.get()),
          () =>
            doWhile((
              exitIf,
            ) => (this.block(node.body, { loop: { running, exitIf }, conditional: true }), int(1))),
        );
      }
      case "break":
        this.#switchOff(at.loop!.running, at);
        return at.loop!.exitIf(lanes.any(at.loop!.running.get()).eq(0));
      case "return":
        return this.#return(args[0], at);
      default:
        assert(false, `no ${node.kind} in a formula`);
    }
  }

  block(nodes: Block, at: Position): void {
    for (const node of nodes) {
      const result = this.#node(node, at);
      if ("result" in node) this.values.set(node.result, result!);
    }
  }
}

/** Lowers and writes the IR that `build` emits. It takes its arguments through `read`. */
export function compute(
  lanes: Lanes,
  build: (read: (vector: Vector) => Value) => readonly Value[],
): Vector[] {
  const given: Vector[] = [], uniforms: Place[] = [], buffers: Place[] = [];
  const body = collect(() => {
    const results = build((vector) => {
      given.push(vector);
      uniforms.push({ space: "uniform", name: "argument", type: vector.dtype });
      return new Memory(uniforms.at(-1)!).get();
    });
    for (const value of results) {
      buffers.push({ space: "output", name: "result", type: value.type });
      new Memory(buffers.at(-1)!).store(0, value);
    }
  });
  const lowered = lower({ name: "formula", workgroupSize: 1, buffers, uniforms, body }, lanes.relaxed);
  const activation = new Activation(lanes);
  lowered.uniforms.forEach((place, i) =>
    activation.ports.set(place, { ...given[i], dtype: place.type as DType })
  );
  activation.block(lowered.body, {});
  return lowered.buffers.map((place, i) => ({
    ...activation.ports.get(place)!,
    dtype: buffers[i].type as DType,
  }));
}
