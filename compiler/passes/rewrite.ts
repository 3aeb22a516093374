// The walk that most passes share: it copies a kernel, and the functions that it calls, node by node.
import { assert } from "../../dispatch/errors.ts";
import type { Block, Func, Kernel, Node, Place, Ref, Type } from "../ir/nodes.ts";
import { collect, constant, emit, Value } from "../ir/value.ts";

export type Pass = (kernel: Kernel) => Kernel;

/** What a rule can ask of the walk. */
export interface Walk {
  place(place: Place): Place;
  value(ref: Ref): Value;
  /** Emits a rewritten copy of a block. */
  copy(block: Block): void;
  /** Makes later copies use `value` for `ref`. */
  bind(ref: Ref, value: Value): void;
}

/** Whatever a pass leaves out stays as it is. */
export interface Rules {
  /** The new type of values, parameters and, unless `place` is given, places. */
  type?(type: Type): Type;
  constant?(type: Type, value: number | bigint): Value | undefined;
  place?(place: Place): Place;
  /**
   * Emits what replaces a node, given its rewritten arguments, and returns the new result, or "done" for a
   * node without one. With undefined the node is copied. What a rule emits is not rewritten again.
   */
  node?(node: Node, args: Value[], walk: Walk): Value | "done" | undefined;
}

export function definePass(rules: Rules): Pass {
  const retype = rules.type ?? ((type: Type) => type);
  // Functions outlive a kernel, so their copies are kept.
  const functions = new WeakMap<Func, Func>(), places = new WeakMap<Place, Place>();

  function place(old: Place): Place {
    if (!places.has(old)) {
      const changed = rules.place?.(old) ?? { ...old, type: retype(old.type) };
      places.set(old, { ...changed });
    }
    return places.get(old)!;
  }

  function rewriteFunction(old: Func): Func {
    if (!functions.has(old)) {
      const parameters = old.parameters.map(({ type }) => new Value(retype(type)));
      const body = rewriteBody(old.body, new Map(old.parameters.map((ref, i) => [ref, parameters[i]])));
      functions.set(old, { name: old.name, parameters, type: retype(old.type), body });
    }
    return functions.get(old)!;
  }

  function rewriteBody(body: Block, values: Map<Ref, Value>): Block {
    const walk: Walk = {
      place,
      value,
      copy: (block) => block.forEach(copyNode),
      bind: (ref, value) => values.set(ref, value),
    };
    const nested = (block: Block): Block => collect(() => walk.copy(block));

    function value(ref: Ref): Value {
      if (ref.constant === undefined) return values.get(ref)!;
      const type = retype(ref.type);
      return rules.constant?.(ref.type, ref.constant) ??
        (type === ref.type && ref instanceof Value ? ref : constant(type, ref.constant));
    }

    function fresh(ref: Ref): Value {
      const renewed = new Value(retype(ref.type));
      values.set(ref, renewed);
      return renewed;
    }

    function copyNode(node: Node): void {
      // A block that is copied twice declares two locals.
      if (node.kind === "declare") places.delete(node.place);
      const args = node.args.map(value), replaced = rules.node?.(node, args, walk);
      if (replaced === "done") return;
      assert(replaced || node.kind !== "reduce", "reductions to be lowered first");
      if (replaced) {
        assert("result" in node && replaced.type === retype(node.result.type), "a rule to keep the type");
        return walk.bind(node.result, replaced);
      }
      // Most nodes are of these kinds, and the spreads below would take most of a pass's time.
      if (node.kind === "primitive") {
        return emit({ kind: "primitive", op: node.op, args, result: fresh(node.result) });
      }
      if (node.kind === "load") {
        return emit({ kind: "load", place: place(node.place), args, result: fresh(node.result) });
      }
      if (node.kind === "store") return emit({ kind: "store", place: place(node.place), args });
      emit({
        ...node,
        args,
        ...("place" in node && { place: place(node.place) }),
        ...("lanes" in node && { lanes: place(node.lanes) }),
        ...("callee" in node && { callee: rewriteFunction(node.callee) }),
        ...("index" in node && { index: fresh(node.index) }),
        ...("body" in node && { body: nested(node.body) }),
        ...("otherwise" in node && { otherwise: nested(node.otherwise) }),
        ...("result" in node && { result: fresh(node.result) }),
      });
    }

    return nested(body);
  }

  return (kernel) => ({
    ...kernel,
    buffers: kernel.buffers.map(place),
    uniforms: kernel.uniforms.map(place),
    body: rewriteBody(kernel.body, new Map()),
  });
}
