// A graph in two parts: the outline that plans are made from, and the frame that one run supplies.
import type { Backend } from "../backend.ts";
import type { DType } from "../dtype.ts";
import { listKey } from "../keys.ts";
import type { Layout } from "../layout.ts";
import type { ScalarOperand } from "../scalar.ts";
import type { Storage } from "../storage.ts";
import type { ReductionAttributes } from "../stubs.ts";
import { type Operand, type View, viewOver } from "../view.ts";
import type { Arithmetic } from "../context.ts";
import { type Graph, type GraphNode, isResult } from "./graph.ts";

/** All that may differ between two runs of one executable. */
export interface Frame {
  readonly backend: Backend;
  /** One for each node. */
  readonly calls: readonly Pick<GraphNode, "op" | "stub" | "attributes">[];
  readonly storages: readonly Storage[];
  /** Inputs that start at the same element of a storage share an entry. */
  readonly offsets: readonly number[];
  readonly scalars: readonly ScalarOperand[];
}

/** A layout over one of a frame's storages. */
export interface OutputSlot extends Layout {
  readonly dtype: DType;
  readonly storage: number;
}

/** Its `offset` is that of the graph that was planned. A run takes entry `start` of its frame's offsets. */
export interface ViewSlot extends OutputSlot {
  readonly kind: "view";
  readonly start: number;
}

export interface ScalarSlot {
  readonly kind: "scalar";
  readonly dtype: DType;
  readonly scalar: number;
}

export type InputSlot = ViewSlot | ScalarSlot;

/** A call without its tensors, values and attributes. */
export interface OutlineNode {
  /** The name of the stub, unless that is a user's own. */
  readonly stub: string | undefined;
  readonly inputs: readonly InputSlot[];
  readonly outputs: readonly OutputSlot[];
  /** Of a reduction. No other attribute bears on a plan. */
  readonly axes: readonly number[] | undefined;
  readonly arithmetic: Arithmetic;
  /** Whether a tensor holds one of its outputs. */
  readonly isResult: boolean;
}

export type Outline = readonly OutlineNode[];

class FrameBuilder {
  readonly storages: Storage[] = [];
  readonly offsets: number[] = [];
  readonly scalars: ScalarOperand[] = [];
  readonly #numbers = new Map<Storage, number>();
  /** For each storage, the entry of each offset into it. */
  readonly #starts: Map<number, number>[] = [];

  #storage(storage: Storage): number {
    let number = this.#numbers.get(storage);
    if (number === undefined) this.#numbers.set(storage, number = this.storages.push(storage) - 1);
    return number;
  }

  input(operand: Operand): InputSlot {
    if (operand.kind === "scalar") {
      return { kind: "scalar", dtype: operand.dtype, scalar: this.scalars.push(operand) - 1 };
    }
    const { dtype, shape, strides, offset } = operand, storage = this.#storage(operand.storage);
    const starts = this.#starts[storage] ??= new Map();
    let start = starts.get(offset);
    if (start === undefined) starts.set(offset, start = this.offsets.push(offset) - 1);
    return { kind: "view", dtype, storage, start, shape, strides, offset };
  }

  output({ dtype, storage, shape, strides, offset }: View): OutputSlot {
    return { dtype, storage: this.#storage(storage), shape, strides, offset };
  }
}

/** Takes apart a graph whose nodes are all on `backend`. */
export function splitGraph(backend: Backend, graph: Graph): { outline: Outline; frame: Frame } {
  const slots = new FrameBuilder();
  const outline = graph.map((node): OutlineNode => ({
    stub: node.foreign ? undefined : node.stub.name,
    inputs: node.inputs.map((input) => slots.input(input)),
    outputs: node.outputs.map((output) => slots.output(output)),
    axes: node.foreign ? undefined : (node.attributes as Partial<ReductionAttributes> | undefined)?.axes,
    arithmetic: node.arithmetic ?? "exact",
    isResult: isResult(node),
  }));
  const { storages, offsets, scalars } = slots;
  return { outline, frame: { backend, calls: graph, storages, offsets, scalars } };
}

function slotKey({ dtype, storage, shape, strides }: OutputSlot): string {
  return `${dtype}#${storage}:${listKey(shape)}/${listKey(strides)}`;
}

/** Equal for outlines that differ in their offsets alone. */
export function outlineKey(outline: Outline): string {
  let key = "";
  for (const { stub, inputs, outputs, axes, arithmetic, isResult } of outline) {
    key += axes ? `${stub}[${listKey(axes)}]` : stub ?? "foreign";
    if (arithmetic !== "exact") key += `(${arithmetic})`;
    for (const slot of inputs) {
      key += slot.kind === "view" ? ` ${slotKey(slot)}@${slot.start}` : ` ${slot.dtype}`;
    }
    for (const slot of outputs) key += ` >${slotKey(slot)}`;
    key += isResult ? "!" : ";";
  }
  return key;
}

/** A slot's storage in a frame, under the slot's own layout or another. */
export function viewIn(frame: Frame, slot: OutputSlot, layout: Layout = slot): View {
  return viewOver(frame.storages[slot.storage], slot.dtype, layout);
}

export function operandIn(frame: Frame, slot: InputSlot): Operand {
  if (slot.kind === "scalar") return frame.scalars[slot.scalar];
  return viewIn(frame, slot, { shape: slot.shape, strides: slot.strides, offset: frame.offsets[slot.start] });
}
