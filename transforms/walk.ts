// Walks trees: arrays and plain objects, nested to any depth. Everything else is a leaf.
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { isComplexScalar } from "../dispatch/scalar.ts";
import { isPlainObject } from "../ops/core/arguments.ts";
import { findTensors } from "../ops/core/ownership.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";

/** The keys and indices that lead from a tree's root to one of its parts. It is only valid during a visit. */
export type Path = readonly (string | number)[];

/** A tree that contains itself runs into this, long before the stack ends. */
const MAX_DEPTH = 256;

/** For a message: `at layers.0.weight`, or `at the root`. */
export function showPath(path: Path): string {
  return path.length === 0 ? "at the root" : `at ${show(path.join(".")).slice(1, -1)}`;
}

export function checkDepth(path: Path): void {
  if (path.length <= MAX_DEPTH) return;
  throw rangeError(`the tree contains itself, or is over ${MAX_DEPTH} levels deep, ${showPath(path)}`);
}

function describe(part: unknown): string {
  return Array.isArray(part) ? `an array of ${part.length}` : show(part);
}

export function differError(path: Path, first: unknown, other: unknown): TypeError {
  return typeError(`the trees differ ${showPath(path)}: ${describe(first)} and ${describe(other)}`);
}

function checkAlike([first, ...others]: readonly unknown[], path: Path): void {
  for (const other of others) {
    // A complex number may stand for a tensor, as any scalar may.
    if (isTensor(first) && isComplexScalar(other)) continue;
    const alike = Array.isArray(first)
      ? Array.isArray(other) && other.length === first.length
      : isPlainObject(first) === isPlainObject(other) && !Array.isArray(other);
    if (!alike) throw differError(path, first, other);
    if (!isPlainObject(first)) continue;
    const pair = [first, other as object];
    const lone = pair.flatMap(Object.keys).find((key) => !pair.every((part) => Object.hasOwn(part, key)));
    if (lone !== undefined) throw typeError(`the trees differ ${showPath([...path, lone])}: only one has it`);
  }
}

/** A tree like the first, in which each leaf is what `visit` makes of the leaves at that place in all of them. */
export function mapLeaves(
  trees: readonly unknown[],
  visit: (leaves: readonly unknown[], path: Path) => unknown,
): unknown {
  const path: (string | number)[] = [];
  function walk(parts: readonly unknown[]): unknown {
    const [first] = parts;
    if (parts.length > 1) checkAlike(parts, path);
    const child = (key: string | number): unknown => {
      path.push(key);
      checkDepth(path);
      const result = walk(parts.map((part) => (part as Record<string | number, unknown>)[key]));
      path.pop();
      return result;
    };
    if (Array.isArray(first)) return Array.from(first, (_, i) => child(i));
    if (isPlainObject(first)) return Object.fromEntries(Object.keys(first).map((key) => [key, child(key)]));
    return visit(parts, path);
  }
  return walk(trees);
}

/** Passing over the tensors in a map or a class's instance would lose them without a word. */
function checkHidesNone(leaf: unknown, path: Path): void {
  if (leaf instanceof Promise) throw typeError(`${showPath(path)} there is ${show(leaf)}`);
  if (findTensors(leaf).length === 0) return;
  throw typeError(`the object ${showPath(path)} holds tensors, but is neither an array nor a plain object`);
}

/** The same for the tensors alone. Other leaves stay as the first tree has them. */
export function mapTensors(
  trees: readonly unknown[],
  visit: (tensors: readonly Tensor[], path: Path) => unknown,
): unknown {
  return mapLeaves(trees, (leaves, path) => {
    const [first] = leaves, odd = leaves.findIndex((leaf) => isTensor(leaf) !== isTensor(first));
    if (odd >= 0) throw differError(path, first, leaves[odd]);
    if (isTensor(first)) return visit(leaves as Tensor[], path);
    for (const leaf of leaves) checkHidesNone(leaf, path);
    return first;
  });
}

/** The tensors of a tree, in the order of its keys. */
export function tensorsOf(tree: unknown): Tensor[] {
  const tensors: Tensor[] = [];
  mapTensors([tree], ([t]) => tensors.push(t));
  return tensors;
}

/** A tree like `model`, with the items in the place of its tensors. */
export function rebuilt(model: unknown, items: readonly unknown[]): unknown {
  let next = 0;
  return mapTensors([model], () => items[next++]);
}
