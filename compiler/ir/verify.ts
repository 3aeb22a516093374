import {
  type Block,
  calledFunctions,
  isArray,
  isBuffer,
  type Kernel,
  type Node,
  type Place,
  type Ref,
  type Type,
} from "./nodes.ts";
import { bitsOfType, PRIMITIVES } from "./primitives.ts";

interface Context {
  readonly where: string;
  /** The values and places that may be used here. */
  readonly visible: Set<Ref | Place>;
  readonly defined: Set<Ref>;
  readonly returns: readonly Type[];
  readonly inLoop: boolean;
}

function isWritable({ space }: Place): boolean {
  return space === "output" || space === "shared" || space === "local";
}

/** Whether a node's types fit together. */
function isWellTyped(node: Node, { returns, inLoop }: Context): boolean {
  const types = node.args.map(({ type }) => type);
  const takes = (...wanted: readonly Type[]): boolean => types.join() === wanted.join();
  const index: Type[] = "place" in node && isArray(node.place) ? ["uint32"] : [];
  switch (node.kind) {
    case "primitive":
      return PRIMITIVES[node.op](types, node.result.type);
    case "call":
      return takes(...node.callee.parameters.map(({ type }) => type)) &&
        node.result.type === node.callee.type;
    case "builtin":
      return node.result.type === "uint32";
    case "declare":
      return node.place.space === "local";
    case "load":
      return takes(...index) && node.result.type === node.place.type;
    case "store":
      return isWritable(node.place) && takes(node.place.type, ...index);
    case "atomic":
      return node.place.atomic === true && takes(node.place.type, ...index) &&
        node.result.type === node.place.type;
    case "loadVector":
    case "storeVector": {
      const { place, lanes } = node, words = (lanes.length ?? 0) * bitsOfType(lanes.type) / 32;
      const holdsVectors = isBuffer(place) ? !place.atomic : place.words === lanes.length;
      const allowed = holdsVectors && (node.kind === "loadVector" || isWritable(place));
      return allowed && takes("uint32") && lanes.type === place.type && words >= 1 &&
        Number.isInteger(Math.log2(words));
    }
    case "reduce": {
      const fields = (list: readonly { type: Type }[]): string => list.map(({ type }) => type).join();
      const alike = fields(node.total) === fields(node.identity) &&
        fields(node.partial) === fields(node.identity);
      return alike && takes("uint32", "uint32", "uint32") && node.result.type === "bool";
    }
    case "if":
      return takes("bool");
    case "break":
      return inLoop;
    case "return":
      return takes(...returns);
    case "loop":
    case "repeat":
    case "barrier":
      return takes();
  }
}

function verifyBlock(block: Block, context: Context): void {
  const { visible, defined } = context, own: (Ref | Place)[] = [];
  const reveal = (item: Ref | Place): void => void (visible.add(item), own.push(item));
  for (const node of block) {
    const fail = (fault: string): never => {
      const name = node.kind === "primitive" ? node.op : node.kind;
      const types = `(${node.args.map(({ type }) => type).join(", ")})${
        "result" in node ? `: ${node.result.type}` : ""
      }`;
      throw new Error(`Internal error in Tenon: in ${context.where}, ${name}${types} ${fault}`);
    };
    if (node.kind === "declare") reveal(node.place);
    if (!node.args.every((arg) => arg.constant !== undefined || visible.has(arg))) {
      fail("uses a value out of scope");
    }
    for (
      const place of [...("place" in node ? [node.place] : []), ...("lanes" in node ? [node.lanes] : [])]
    ) {
      if (place.space !== "shared" && !visible.has(place)) {
        fail("uses a place out of scope");
      }
    }
    if (!isWellTyped(node, context)) fail("is ill-typed or misplaced");
    if ("index" in node) visible.add(node.index);
    if ("body" in node) {
      verifyBlock(node.body, node.kind === "if" ? context : { ...context, inLoop: node.kind === "loop" });
    }
    if ("index" in node) visible.delete(node.index);
    if (node.kind === "reduce") {
      verifyBlock(node.merge, { ...context, visible: new Set([...visible, node.lane]), inLoop: false });
    }
    if (node.kind === "if") verifyBlock(node.otherwise, context);
    if (!("result" in node)) continue;
    if (defined.has(node.result)) fail("defines a value twice");
    defined.add(node.result);
    reveal(node.result);
  }
  for (const item of own) visible.delete(item);
}

/** Throws unless every value is defined once and before its use, and every node is well typed. */
export function verify(kernel: Kernel): void {
  const check = (where: string, body: Block, given: readonly (Ref | Place)[], returns: Type[]): void =>
    verifyBlock(body, { where, visible: new Set(given), defined: new Set(), returns, inLoop: false });
  check(kernel.name, kernel.body, [...kernel.buffers, ...kernel.uniforms], []);
  for (const { name, body, parameters, type } of calledFunctions(kernel.body)) {
    check(name, body, parameters, [type]);
  }
}
