// A matrix as a routine sees it.
import { barrier } from "../ir/control.ts";
import type { Memory } from "../ir/memory.ts";
import type { Type } from "../ir/nodes.ts";
import { type Arg, constant, toValue, type Value } from "../ir/value.ts";
import { Element, elementOf } from "./element.ts";
import { type Matrix, runsAlongRows } from "./machine.ts";

interface SheetLayout {
  readonly start: Value;
  /** From row to row, from column to column, and from part to part. */
  readonly strides: readonly Value[];
  readonly rows: Value;
  readonly columns: Value;
  readonly parts: number;
  readonly alongRows: boolean;
}

export class Sheet {
  readonly type: Type;
  readonly rows: Value;
  readonly columns: Value;

  constructor(readonly memory: Memory, readonly layout: SheetLayout) {
    this.type = memory.type;
    this.rows = layout.rows;
    this.columns = layout.columns;
  }

  #at(row: Arg, column: Arg): Value {
    const { start, strides: [down, across] } = this.layout;
    const step = (at: Value, index: Arg, stride: Value): Value =>
      index === 0 ? at : at.add(stride.mul(index));
    return step(step(start, column, across), row, down);
  }

  /** An integer, or the real part. */
  load(row: Arg, column: Arg = 0): Value {
    return this.memory.load(this.#at(row, column));
  }

  store(row: Arg, column: Arg, value: Arg): void {
    this.memory.store(this.#at(row, column), value);
  }

  #places(row: Arg, column: Arg): Value[] {
    const at = this.#at(row, column), { parts, strides } = this.layout;
    return parts === 1 ? [at] : [at, at.add(strides[2])];
  }

  get(row: Arg, column: Arg = 0): Element {
    return new Element(this.#places(row, column).map((at) => this.memory.load(at)));
  }

  set(row: Arg, column: Arg, value: Element): void {
    this.#places(row, column).forEach((at, i) => this.memory.store(at, value.parts[i]));
  }

  /** A real value as an element of this sheet's kind. */
  element(value: Value | number): Element {
    return elementOf(this.type, this.layout.parts, value);
  }

  /** The same elements, counted from this one. */
  from(row: Arg, column: Arg): Sheet {
    return new Sheet(this.memory, { ...this.layout, start: this.#at(row, column) });
  }

  transposed(): Sheet {
    const { strides: [down, across, part], rows, columns, alongRows } = this.layout;
    const turned = { strides: [across, down, part], rows: columns, columns: rows, alongRows: !alongRows };
    return new Sheet(this.memory, { ...this.layout, ...turned });
  }

  /** Waits for the team, and makes what it wrote here visible. */
  sync(): void {
    barrier({ buffers: this.memory.place.space === "output" });
  }
}

/** How a backend gives a kernel the numbers of one operand. */
type Parameter = (get: (matrix: Matrix) => number) => Value;

/** The sheet of one batch entry and group. With `unit`, a stride of 1 between neighbours is a constant. */
export function declareSheet(
  memory: Memory,
  sample: Matrix,
  parameter: Parameter,
  { offset, entry, group, unit }: { offset: Value; entry: Value; group: Value; unit: boolean },
): Sheet {
  const alongRows = runsAlongRows(sample);
  const strides = [-3, -2, -1].map((axis) =>
    unit && axis === (alongRows ? -2 : -3)
      ? constant("uint32", 1)
      : parameter(({ strides }) => strides.at(axis)!)
  );
  const start = offset.add(entry.mul(parameter(({ strides }) => strides[0])))
    .add(group.mul(parameter(({ strides }) => strides.length > 4 ? strides[1] : 0)));
  const [rows, columns] = [-3, -2].map((axis) => parameter(({ shape }) => shape.at(axis)!));
  return new Sheet(memory, { start, strides, rows, columns, parts: sample.shape.at(-1)!, alongRows });
}

/** The elements of a tile. A spare row spreads the columns over the banks of shared memory. */
export function tileLength([rows, columns]: readonly number[], parts: number): number {
  return (rows + 1) * columns * parts;
}

export function tileSheet(memory: Memory, start: Arg, size: readonly number[], parts: number): Sheet {
  const [rows, columns] = size.map((length) => constant("uint32", length));
  const strides = [1, size[0] + 1, tileLength(size, 1)].map((stride) => constant("uint32", stride));
  return new Sheet(memory, {
    start: toValue("uint32", start),
    strides,
    rows,
    columns,
    parts,
    alongRows: false,
  });
}
