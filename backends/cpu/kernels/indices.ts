import { type DType, DTYPES, isSigned } from "../../../dispatch/dtype.ts";
import type { Expression } from "../wasm/expression.ts";
import { local, rarely } from "../wasm/function.ts";
import { load } from "../wasm/memory.ts";
import type { KernelBuilder } from "./define.ts";

/** Loads an index into an axis of `length`, as an i32. One that is out of range raises the flag, and gives 0. */
export function loadIndex<Args>(
  k: KernelBuilder<Args>,
  dtype: DType,
  address: Expression,
  length: Expression,
  wraps: boolean,
): Expression {
  const index = local(load(dtype, address)), end = length.to(index.type);
  if (wraps && isSigned(dtype)) {
    index.increase(index.shrSigned(Math.max(32, 8 * DTYPES[dtype].bytes) - 1).and(end));
  }
  rarely(index.ge(end), () => {
    k.raiseFlag();
    index.set(0);
  });
  return index.to("i32");
}
