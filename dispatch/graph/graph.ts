// The stub calls that a fused function made. Nothing here knows any backend.
import type { Arithmetic } from "../context.ts";
import type { Backend } from "../backend.ts";
import { listKey } from "../keys.ts";
import type { Layout } from "../layout.ts";
import type { Stub } from "../registry.ts";
import type { Storage } from "../storage.ts";
import { isView, type Operand, type View } from "../view.ts";

/** One call. Its outputs' storages are pending; an input is a layout over any storage, pending or not. */
export interface GraphNode {
  /** What the user called, for errors. */
  readonly op: string;
  readonly stub: Stub<unknown>;
  readonly backend: Backend;
  readonly inputs: readonly Operand[];
  readonly outputs: readonly View[];
  readonly attributes: unknown;
  readonly arithmetic?: Arithmetic;
  /** A user's own stub. It may have effects, and may not take other dtypes. */
  readonly foreign?: boolean;
  /** It computes a value again, so that the first need not be kept. */
  readonly repeats?: boolean;
}

/** Nodes in an order that they can run in. Its results are the outputs that some tensor still holds. */
export type Graph = readonly GraphNode[];

export function isResult({ outputs }: GraphNode): boolean {
  return outputs.some(({ storage }) => storage.held);
}

export function storagesOf(operands: readonly Operand[]): Storage[] {
  return operands.filter(isView).map(({ storage }) => storage);
}

export function layoutKey({ shape, strides, offset }: Layout): string {
  return `${listKey(shape)}/${listKey(strides)}/${offset}`;
}
