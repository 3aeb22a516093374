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

function exactly(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return `${value}n`;
  return typeof value === "number" ? Object.is(value, -0) ? "-0" : `${value}` : value;
}

/** Describes nodes as text, in which a storage is known by when it was first met. Scalars' values are left out. */
export class NodeKeys {
  readonly #numbers = new Map<Storage, number>();

  numberOf(storage: Storage): number {
    if (!this.#numbers.has(storage)) this.#numbers.set(storage, this.#numbers.size);
    return this.#numbers.get(storage)!;
  }

  of({ stub, inputs, outputs, attributes, arithmetic = "exact", foreign }: GraphNode): string {
    let key = foreign
      ? "foreign"
      : attributes === undefined
      ? stub.name
      : stub.name + JSON.stringify(attributes, exactly);
    if (arithmetic !== "exact") key += `(${arithmetic})`;
    for (const input of inputs) {
      key += input.kind === "scalar"
        ? ` ${input.dtype}`
        : ` ${input.dtype}#${this.numberOf(input.storage)}:${layoutKey(input)}`;
    }
    for (const output of outputs) key += ` >${output.dtype}:${layoutKey(output)}`;
    return key;
  }
}
