// Prints the blocks of a lowered kernel.
import { assert } from "../../../dispatch/errors.ts";
import { indent, type Names } from "../../../compiler/ir/names.ts";
import type { Block, Node, Place, Ref } from "../../../compiler/ir/nodes.ts";
import { literal, spell, typeName } from "./expressions.ts";

/** The WGSL type of a whole place. */
export function placeType(place: Place): string {
  const { type, atomic, words = 1, length } = place;
  const scalar = typeName(type);
  const element = atomic ? `atomic<${scalar}>` : words > 1 ? `vec${words}<${scalar}>` : scalar;
  return length ? `array<${element}, ${length}>` : place.words ? `array<${element}>` : element;
}

/** With `clampLoads`, no load from an array leaves its bounds. */
export function printBlock(block: Block, names: Names, clampLoads: boolean): string[] {
  const ref = (value: Ref): string =>
    value.constant === undefined ? names.of(value) : literal(value.type, value.constant);
  const nested = (inner: Block): string[] => indent(printBlock(inner, names, clampLoads));

  function loadIndex(place: Place, index: string): string {
    if (!clampLoads) return index;
    return `min(${index}, ${
      place.length ? `${place.length - 1}u` : `arrayLength(&${names.of(place)}) - 1u`
    })`;
  }

  function element(place: Place, index: Ref | undefined, loading = false): string {
    const name = names.of(place), words = place.words ?? 1;
    if (place.space === "uniform") return `uniforms.${name}${index ? `_${index.constant}` : ""}`;
    if (!index) return name;
    const item = words > 1 ? `${ref(index)} / ${words}u` : ref(index);
    const mayStray = loading && (index.constant === undefined || !place.length);
    return `${name}[${mayStray ? loadIndex(place, item) : item}]${
      words > 1 ? `[${ref(index)} % ${words}u]` : ""
    }`;
  }

  function lines(node: Node): string[] {
    assert(node.kind !== "reduce", "reductions to have been lowered");
    const args = node.args.map(ref);
    const define = (value: string): string[] =>
      "result" in node ? [`let ${ref(node.result)} = ${value};`] : [];
    switch (node.kind) {
      case "primitive": {
        const spelled = (operands: string[]): string[] =>
          define(spell(node.op, operands, node.args[0].type, node.result.type));
        if (node.args.some((arg) => arg.constant === undefined)) return spelled(args);
        // Among constants alone, overflow is a compile error. A `let` is not a constant.
        const first = `${ref(node.result)}_first`;
        return [`let ${first} = ${args[0]};`, ...spelled(args.with(0, first))];
      }
      case "call":
        return define(`${names.of(node.callee)}(${args.join(", ")})`);
      case "builtin":
        return define(node.name);
      case "declare":
        return [`var ${names.of(node.place)}: ${placeType(node.place)};`];
      case "load": {
        const source = element(node.place, node.args[0], true);
        return define(node.place.atomic ? `atomicLoad(&${source})` : source);
      }
      case "store": {
        const target = element(node.place, node.args[1]);
        return [node.place.atomic ? `atomicStore(&${target}, ${args[0]});` : `${target} = ${args[0]};`];
      }
      case "atomic":
        return define(
          `atomic${node.op[0].toUpperCase()}${node.op.slice(1)}(&${element(node.place, node.args[1])}, ${
            args[0]
          })`,
        );
      case "loadVector":
      case "storeVector": {
        const at = node.kind === "loadVector" ? loadIndex(node.place, args[0]) : args[0];
        const vector = `${names.of(node.place)}[${at}]`, lanes = names.of(node.lanes);
        const each = (part: (i: number) => string): string =>
          Array.from({ length: node.lanes.length! }, (_, i) => part(i)).join(", ");
        if (node.kind === "storeVector") {
          return [`${vector} = vec${node.lanes.length}(${each((i) => `${lanes}[${i}]`)});`];
        }
        return [`{ let words = ${vector}; ${lanes} = array(${each((i) => `words[${i}]`)}); }`];
      }
      case "if":
        return [
          `if ${args[0]} {`,
          ...nested(node.body),
          ...(node.otherwise.length ? ["} else {", ...nested(node.otherwise)] : []),
          "}",
        ];
      case "loop":
        return ["loop {", ...nested(node.body), "}"];
      case "repeat": {
        const index = ref(node.index);
        return [
          `for (var ${index} = 0u; ${index} < ${node.count}u; ${index}++) {`,
          ...nested(node.body),
          "}",
        ];
      }
      case "break":
      case "return":
        return [`${[node.kind, ...args].join(" ")};`];
      case "barrier":
        return [...node.buffers ? ["storageBarrier();"] : [], "workgroupBarrier();"];
    }
  }

  return block.flatMap(lines);
}
