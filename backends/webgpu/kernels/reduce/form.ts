// What a reduction kernel is built from, and what one launch of it supplies.
import { type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import type { Binding } from "../../runtime/buffers.ts";
import { type Access, hasWholeVectors } from "../access.ts";
import { GRID_ROLES } from "../../../../compiler/ir/nodes.ts";
import type { Step } from "../../../../compiler/program.ts";

/**
 * How an operand moves. `perResult` does not move along the reduced axes. `fixed` does not move along a
 * thread's lanes. `sliding` moves alike from result to result and from element to element, as sliding windows do.
 * `vectors` is an output that is written in whole vectors.
 */
export type Movement = "perResult" | "fixed" | "sliding" | "strided" | "vectors";

export interface ReduceForm {
  readonly key: string;
  readonly steps: readonly Step[];
  /** The step that each output stores. */
  readonly results: readonly number[];
  /**
   * Whether neighbouring threads, and a thread's lanes, take neighbouring results. Otherwise they take
   * neighbouring elements of one result. Either way they read neighbouring memory.
   */
  readonly columns: boolean;
  /** Whether a workgroup goes over its rows more than once, and must therefore have them to itself. */
  readonly resident: boolean;
  /** Whether a resident kernel has so little work that a short shader matters more than a quick one. */
  readonly small: boolean;
  /** Whether each run that a thread loads is an aligned vector, and none lies partly past the end of a row. */
  readonly wholeRuns: boolean;
  /** Set where each thread has its results to itself, and so merges with no other: whether it makes several rounds. */
  readonly alone: "once" | "repeatedly" | undefined;
  /** In each round a thread loads `runs` runs of `lanes` elements. */
  readonly lanes: number;
  readonly runs: number;
  /** Of a workgroup. */
  readonly threads: number;
  readonly keptRank: number;
  readonly reducedRank: number;
  readonly inputs: readonly Movement[];
  readonly outputs: readonly Movement[];
}

/** How the threads of one dispatch share the work out. */
export interface Geometry {
  /** Threads of a workgroup that work on the same results: a power of two. */
  readonly along: number;
  /** Workgroups side by side, each with results of its own. */
  readonly blocks: number;
  /** Workgroups that share the same results. */
  readonly splits: number;
  readonly rounds: number;
}

export interface ReduceArgs {
  readonly kept: Shape;
  readonly reduced: Shape;
  /** Their strides are the kept axes', then the reduced axes'. */
  readonly inputs: readonly Access[];
  readonly outputs: readonly Access[];
  readonly scalars: readonly (number | bigint)[];
  readonly geometry: Geometry;
  readonly role: number;
  readonly work: Binding | undefined;
  /** How many states the work buffer holds for each result. */
  readonly partials: number;
  /** Where this launch's elements stand among all that are reduced, and how many those are. */
  readonly firstIndex: number;
  readonly count: number;
}

/** Whether a thread's runs are neighbours, so that its lanes share the elements of their windows. */
export function slides({ inputs }: ReduceForm): boolean {
  return inputs.includes("sliding");
}

/** Whether each run of an operand is an aligned vector. */
export function isAligned(form: ReduceForm, { kept, reduced }: ReduceArgs, access: Access): boolean {
  const { keptRank, reducedRank, lanes, columns } = form, { offset, strides } = access;
  if (slides(form)) return strides[0] === 1 && offset % lanes === 0;
  if (!columns) return hasWholeVectors([...kept, ...reduced], access, lanes, reducedRank);
  const swapped = { offset, strides: [...strides.slice(keptRank), ...strides.slice(0, keptRank)] };
  return hasWholeVectors([...reduced, ...kept], swapped, lanes, keptRank);
}

/** Windows are short, so the steps that merge threads would take as long as their elements. */
export function withoutMerges(
  form: ReduceForm,
  { geometry: { along, rounds }, role }: ReduceArgs,
): ReduceForm {
  if (along > 1 || role !== GRID_ROLES.whole) return form;
  return { ...form, alone: rounds === 1 ? "once" : "repeatedly" };
}

/** Adds to a form how the operands are aligned. Only a launch knows that, since a tile may cut through runs. */
export function tailor(form: ReduceForm, args: ReduceArgs): ReduceForm {
  const { columns, lanes, keptRank } = form;
  const staysInRow = columns && args.kept.at(-1)! % lanes === 0;
  const inputs = form.inputs.map((movement, i) =>
    movement === "strided" && staysInRow && args.inputs[i].strides[keptRank - 1] === 0 ? "fixed" : movement
  );
  const wholeRuns = (columns || sizeOf(args.reduced) % lanes === 0) &&
    inputs.every((movement, i) => movement !== "strided" || isAligned(form, args, args.inputs[i]));
  return { ...form, inputs, wholeRuns };
}
