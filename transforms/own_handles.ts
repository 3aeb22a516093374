import { currentScope } from "../dispatch/scope.ts";
import { isPlainObject } from "../ops/core/arguments.ts";
import { alias, findTensors } from "../ops/core/ownership.ts";
import { isDisposed, isTensor, scopeOf, type Tensor } from "../ops/core/tensor.ts";

/**
 * A function's result with a new handle for each tensor that `isBorrowed`, so that disposing the result leaves the
 * arguments whole. Only the arrays and plain objects on the way to such a tensor are copied.
 */
export function withOwnHandles<R>(result: R, isBorrowed: (t: Tensor) => boolean = isFromOutside): R {
  if (!findTensors(result).some(isBorrowed)) return result;
  const done = new Map<unknown, unknown>();
  function copy(part: unknown): unknown {
    if (isTensor(part)) return isBorrowed(part) ? alias(part) : part;
    if (!Array.isArray(part) && !isPlainObject(part)) return part;
    if (done.has(part)) return done.get(part);
    // A cycle leads back to the original.
    done.set(part, part);
    const changes = Object.entries(Object.getOwnPropertyDescriptors(part))
      .map(([key, { value }]) => [key, copy(value), value]).filter(([, own, old]) => !Object.is(own, old));
    if (changes.length === 0) return part;
    const twin = Array.isArray(part)
      ? [...part]
      : Object.setPrototypeOf({ ...part }, Object.getPrototypeOf(part));
    for (const [key, value] of changes) Object.defineProperty(twin, key, { value });
    done.set(part, twin);
    return twin;
  }
  return copy(result) as R;
}

function isFromOutside(t: Tensor): boolean {
  return scopeOf(t) !== currentScope() && !isDisposed(t);
}
