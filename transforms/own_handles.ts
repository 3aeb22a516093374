import { currentScope } from "../dispatch/scope.ts";
import { isPlainObject } from "../ops/core/arguments.ts";
import { alias, findTensors } from "../ops/core/ownership.ts";
import { isDisposed, isTensor, scopeOf, type Tensor } from "../ops/core/tensor.ts";
import { mapLeaves } from "./walk.ts";

/**
 * A function's result with a new handle for each tensor that the current scope did not make, so that disposing
 * the result leaves the arguments whole. Without such a tensor it is the result itself.
 */
export function withOwnHandles<R>(result: R): R {
  const scope = currentScope();
  const isBorrowed = (leaf: unknown): leaf is Tensor =>
    isTensor(leaf) && scopeOf(leaf) !== scope && !isDisposed(leaf);
  const isTree = isTensor(result) || Array.isArray(result) || isPlainObject(result);
  if (!isTree || !findTensors(result).some(isBorrowed)) return result;
  return mapLeaves([result], ([leaf]) => isBorrowed(leaf) ? alias(leaf) : leaf) as R;
}
