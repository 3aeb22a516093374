// Makes every buffer and uniform a matter of 32-bit words, in which narrow elements lie packed.
import { assert } from "../../../dispatch/errors.ts";
import { range } from "../../../compiler/ir/control.ts";
import { localArray, Memory } from "../../../compiler/ir/memory.ts";
import {
  eachNode,
  isBuffer,
  type Kernel,
  type Node,
  type Place,
  type Type,
} from "../../../compiler/ir/nodes.ts";
import { bitsOfType } from "../../../compiler/ir/primitives.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import { fromWords, toWords } from "../numerics/words.ts";
import { definePass, type Walk } from "../../../compiler/passes/rewrite.ts";

const MAX_VECTOR_WORDS = 4;

/** Which word holds a narrow element, and how far up. */
function locate(index: Value, width: number): [word: Value, shift: Value] {
  return [index.shr(Math.log2(32 / width)), index.and(32 / width - 1).mul(width)];
}

function loadWords(buffer: Memory, index: Value, count: number): Value[] {
  const words = buffer.place.words!;
  if (words === 1 || count < words) return range(count).map((i) => buffer.load(index.mul(count).add(i)));
  return range(count / words).flatMap((part) => {
    const lanes = localArray("uint32", words);
    buffer.loadVector(count === words ? index : index.mul(count / words).add(part), lanes);
    return range(words).map((i) => lanes.load(i));
  });
}

function storeWords(buffer: Memory, index: Value, values: readonly Value[]): void {
  const words = buffer.place.words!, parts = values.length / words;
  // Writing a part of a vector may write all of it, over another thread's elements.
  assert(parts >= 1, "all stores to a buffer to have one width");
  for (const part of range(parts)) {
    const at = parts === 1 ? index : index.mul(parts).add(part);
    if (words === 1) {
      buffer.store(at, values[part]);
      continue;
    }
    const lanes = localArray("uint32", words);
    range(words).forEach((i) => lanes.store(i, values[part * words + i]));
    buffer.storeVector(at, lanes);
  }
}

function loadElement(buffer: Memory, type: Type, index: Value): Value {
  const width = bitsOfType(type);
  if (width === 32) return fromWords(type, [buffer.load(index)]);
  if (width === 64) return fromWords(type, loadWords(buffer, index, 2));
  const [word, shift] = locate(index, width);
  return fromWords(type, [buffer.load(word).shr(shift)]);
}

function storeElement(buffer: Memory, index: Value, value: Value): void {
  const width = bitsOfType(value.type), words = toWords(value);
  if (width >= 32) return storeWords(buffer, index, words);
  // Other threads own the rest of the word.
  const [word, shift] = locate(index, width);
  buffer.atomic("and", word, constant("uint32", 2 ** width - 1).shl(shift).not());
  buffer.atomic("or", word, words[0].shl(shift));
}

function loadVector(buffer: Memory, index: Value, lanes: Memory): void {
  const width = bitsOfType(lanes.type), count = lanes.place.length!;
  const words = loadWords(buffer, index, count * width / 32);
  for (const lane of range(count)) {
    const first = Math.floor(lane * width / 32);
    const own = width === 64 ? words.slice(first, first + 2) : [words[first].shr(lane * width % 32)];
    lanes.store(lane, fromWords(lanes.type, own));
  }
}

function storeVector(buffer: Memory, index: Value, lanes: Memory): void {
  const width = bitsOfType(lanes.type), words: Value[] = [];
  for (const lane of range(lanes.place.length!)) {
    const own = toWords(lanes.load(lane)), shift = lane * width % 32;
    if (shift === 0) words.push(...own);
    else words.push(words.pop()!.or(own[0].shl(shift)));
  }
  storeWords(buffer, index, words);
}

function rewrite(node: Node, args: Value[], walk: Walk): Value | "done" | undefined {
  if (!("place" in node)) return undefined;
  const { type, space } = node.place, memory = new Memory(walk.place(node.place));
  if (space === "uniform") {
    return fromWords(type, memory.place.length ? [memory.load(0), memory.load(1)] : [memory.get()]);
  }
  if (!isBuffer(node.place) || node.place.atomic) return undefined;
  if (node.kind === "load") return loadElement(memory, type, args[0]);
  if (node.kind === "store") storeElement(memory, args[1], args[0]);
  else if (node.kind === "loadVector") loadVector(memory, args[0], new Memory(walk.place(node.lanes)));
  else if (node.kind === "storeVector") storeVector(memory, args[0], new Memory(walk.place(node.lanes)));
  return "done";
}

/** A buffer is declared as wide as its vector accesses, and atomic if threads share its words. */
function packBuffer(kernel: Kernel, buffer: Place): Place {
  if (buffer.atomic) return { ...buffer, words: 1 };
  const width = bitsOfType(buffer.type);
  let words = Math.ceil(width / 32), atomic = false;
  eachNode(kernel.body, (node) => {
    if (!("place" in node) || node.place !== buffer) return;
    if ("lanes" in node) words = Math.max(words, Math.min(node.lanes.length! * width / 32, MAX_VECTOR_WORDS));
    if (node.kind === "store" && width < 32) atomic = true;
  });
  return { ...buffer, type: "uint32", words, atomic };
}

export function packWords(kernel: Kernel): Kernel {
  const place = (old: Place): Place => {
    if (isBuffer(old)) return packBuffer(kernel, old);
    if (old.space !== "uniform") return old;
    return { ...old, type: "uint32", length: bitsOfType(old.type) === 64 ? 2 : undefined };
  };
  return definePass({ place, node: rewrite })(kernel);
}
