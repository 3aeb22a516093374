// The operands that every sorting kernel has: dense rows to read, and rows for the front of each to write.
import type { Memory } from "../../../../compiler/ir/memory.ts";
import type { Value } from "../../../../compiler/ir/value.ts";
import type { Binding } from "../../runtime/buffers.ts";
import type { KernelBuilder } from "../define.ts";
import type { Workspace } from "../workspace.ts";
import type { KeyType, Ordering } from "./keys.ts";

export interface Source {
  readonly values: Binding;
  /** Without them, an element's index is its place in its row. */
  readonly indices?: Binding;
}

/** What is absent is not written. */
export type Target = Partial<Source>;

export interface Job {
  readonly space: Workspace;
  readonly ordering: Ordering;
  readonly rows: number;
  readonly length: number;
  /** The length of the target's rows. What would come later is dropped. */
  readonly keep: number;
  readonly source: Source;
  readonly target: Target;
}

export function temporary({ space }: Job, type: KeyType, size: number): Binding {
  return space.bind(space.allocate(type, [size]));
}

/** A buffer that a launch may go without. A uniform tells, since a further form would cost a compile. */
export interface Optional {
  readonly buffer: Memory;
  readonly present: Value;
}

export function declareSourceIndices<Args extends Job>(k: KernelBuilder<Args>): Optional {
  return {
    buffer: k.input("sourceIndices", "uint32", ({ source }) => source.indices ?? source.values),
    present: k.index("hasIndices", ({ source }) => Number(Boolean(source.indices))).ne(0),
  };
}

export function declareTarget<Args extends Job>(
  k: KernelBuilder<Args>,
  part: keyof Target,
  type: KeyType,
): Optional {
  return {
    buffer: k.output(part, type, (job) => job.target[part] ?? temporary(job, type, 1)),
    present: k.index("wanted", ({ target }) => Number(Boolean(target[part]))).ne(0),
  };
}
