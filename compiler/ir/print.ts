import { indent, Names } from "./names.ts";
import type { Block, Kernel, Node, Place, Ref } from "./nodes.ts";

/** A kernel as text for people. Called functions show by name only. */
export function printIr(kernel: Kernel): string {
  // A uniform never changes, so its name stands for each value read from it.
  const names = new Names(), uniforms = new Map<Ref, Place>();
  const ref = (value: Ref): string =>
    value.constant === undefined
      ? names.of(uniforms.get(value) ?? value)
      : Object.is(value.constant, -0)
      ? "-0"
      : `${value.constant}`;
  const nested = (head: string, body: Block): string[] => [`${head}:`, ...indent(body.flatMap(lines))];

  function lines(node: Node): string[] {
    if (node.kind === "load" && node.place.space === "uniform") {
      uniforms.set(node.result, node.place);
      return [];
    }
    const args = node.args.map(ref);
    const target = "result" in node ? `${ref(node.result)}: ${node.result.type} = ` : "";
    const at = (index?: string): string =>
      "place" in node ? names.of(node.place) + (index ? `[${index}]` : "") : "";
    switch (node.kind) {
      case "primitive":
        return [`${target}${node.op}(${args.join(", ")})`];
      case "call":
        return [`${target}${node.callee.name}(${args.join(", ")})`];
      case "builtin":
        return [`${target}${node.name}`];
      case "declare":
        return [`var ${at()}: ${node.place.type}${node.place.length ? `[${node.place.length}]` : ""}`];
      case "load":
        return [`${target}${at(args[0])}`];
      case "store":
        return [`${at(args[1])} = ${args[0]}`];
      case "atomic":
        return [`${target}atomic ${node.op}(${at(args[1])}, ${args[0]})`];
      case "loadVector":
        return [`${names.of(node.lanes)} = vector ${at(args[0])}`];
      case "storeVector":
        return [`vector ${at(args[0])} = ${names.of(node.lanes)}`];
      case "reduce": {
        const list = (places: readonly Place[]): string => places.map((place) => names.of(place)).join(", ");
        const across = node.grid ? `, across the grid through ${names.of(node.grid.work)}` : "";
        return [
          `${target}reduce into ${list(node.total)}, among threads ${args[1]} to ${args[2]}${across}:`,
          ...indent([
            `identity ${node.identity.map(ref).join(", ")}`,
            ...nested(`step ${ref(node.index)} < ${args[0]} into ${list(node.partial)}`, node.body),
            ...nested(`merge ${ref(node.lane)}`, node.merge),
          ]),
        ];
      }
      case "if":
        return [
          ...nested(`if ${args[0]}`, node.body),
          ...(node.otherwise.length ? nested("else", node.otherwise) : []),
        ];
      case "loop":
        return nested("loop", node.body);
      case "repeat":
        return nested(`repeat ${ref(node.index)} < ${node.count}`, node.body);
      case "break":
      case "return":
      case "barrier":
        return [[node.kind, ...args].join(" ")];
    }
  }

  const places = [...kernel.buffers, ...kernel.uniforms].map((p) => `${p.space} ${names.of(p)}: ${p.type}`);
  const head = `kernel ${kernel.name}, ${kernel.workgroupSize} threads:`;
  return [head, ...indent([...places, ...kernel.body.flatMap(lines)])].join("\n");
}
