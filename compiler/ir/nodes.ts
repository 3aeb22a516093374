// The kernel IR: structured code in which each value is defined once. It knows the 13 real dtypes; passes lower
// them to what a device has.
import type { DType } from "../../dispatch/dtype.ts";
import type { Primitive } from "./primitives.ts";

/** `pair` is two 32-bit words, low first: what a 64-bit integer becomes on a device without them. */
export type Type = DType | "pair";

/** A value. It is a constant, or is known by its identity. */
export interface Ref {
  readonly type: Type;
  /** A bigint for the 64-bit integers and `pair`, 0 or 1 for bool, else a number. */
  readonly constant?: number | bigint;
}

/** `input` and `output` are storage buffers; `shared` belongs to a workgroup. */
export type Space = "input" | "output" | "uniform" | "shared" | "local";

/** Memory, known by its identity. */
export interface Place {
  readonly space: Space;
  /** The library's own word, never a user's. */
  readonly name: string;
  readonly type: Type;
  /** Of a shared or local array. Buffers are arrays without one; the rest are single values. */
  readonly length?: number;
  /** Whether every access is atomic. */
  readonly atomic?: boolean;
  /** How many words one access to a packed buffer, or to shared vectors, can move. */
  readonly words?: number;
}

/** All are uint32. `workgroupIndex` counts over the whole launch, `thread` within a workgroup. */
export type Builtin = "workgroupIndex" | "thread" | "subgroupSize";

export type AtomicOp = "add" | "and" | "or" | "min" | "max";

export type Block = readonly Node[];

interface Shape<Kind extends string> {
  readonly kind: Kind;
  readonly args: readonly Ref[];
}

interface Defines {
  readonly result: Ref;
}

interface Accesses {
  readonly place: Place;
}

/**
 * Lets several workgroups share a reduction. Each leaves its state in the work buffer, and a second dispatch
 * of the same kernel merges those. Letting the last workgroup do that would be unsound: WGSL's atomics are
 * relaxed, and its barriers span one workgroup.
 */
export interface Grid {
  /** A uint32 output. It holds a state for each split and each result. */
  readonly work: Place;
  /** One of `GRID_ROLES`. */
  readonly role: Ref;
  /** The first of this thread's results, and the number of results. */
  readonly result: Ref;
  readonly results: Ref;
  /** Which share of the elements this workgroup takes, and the number of shares. */
  readonly split: Ref;
  readonly splits: Ref;
}

/** What one dispatch does: all the work, a first share, a share on top of earlier ones, or the last merge. */
export const GRID_ROLES = { whole: 0, partial: 1, resumed: 2, final: 3 } as const;

/**
 * Folds elements into a state: `identity` starts it, `body` is the step and `merge` joins two. What follows
 * finishes it. The arguments are the number of rounds, and two powers of two: the threads whose numbers
 * differ only in the bits from the first to below the second work on the same results. All threads must
 * reach it. Its result is the predicate: true in the one thread that should go on to store.
 */
export interface Reduction {
  /** A constant for each field of the state. */
  readonly identity: readonly Ref[];
  /** For each field a local array, with an entry for each of the thread's results. */
  readonly total: readonly Place[];
  readonly partial: readonly Place[];
  /** The number of the round. `body` folds that round's elements into `partial`. */
  readonly index: Ref;
  readonly body: Block;
  /** `merge` folds entry `lane` of `partial` into that of `total`. */
  readonly lane: Ref;
  readonly merge: Block;
  /** Without it, every thread of the group ends up with the total. */
  readonly grid?: Grid;
  /** Whether a short shader matters more than a quick exchange among the threads. */
  readonly compact: boolean;
}

interface Repetition {
  readonly count: number;
  readonly index: Ref;
  readonly body: Block;
  /** Whether a short shader matters more here than a quick loop. */
  readonly compact: boolean;
}

export type Node =
  | Shape<"reduce"> & Defines & Reduction
  | Shape<"primitive"> & Defines & { readonly op: Primitive }
  | Shape<"call"> & Defines & { readonly callee: Func }
  | Shape<"builtin"> & Defines & { readonly name: Builtin }
  /** Brings a local into being. */
  | Shape<"declare"> & Accesses
  /** Arguments: the index, if the place is an array. */
  | Shape<"load"> & Defines & Accesses
  /** Arguments: the value, then the index if the place is an array. */
  | Shape<"store"> & Accesses
  /** Arguments: the value and the index. It gives the old value. */
  | Shape<"atomic"> & Defines & Accesses & { readonly op: AtomicOp }
  /** Moves a whole local array from or to a buffer. The argument counts in such arrays. */
  | Shape<"loadVector" | "storeVector"> & Accesses & { readonly lanes: Place }
  /** `rare` says that ordinary values do not take it. */
  | Shape<"if"> & { readonly body: Block; readonly otherwise: Block; readonly rare?: boolean }
  /** Runs until a `break`. */
  | Shape<"loop"> & { readonly body: Block }
  /** Runs a fixed number of times, and may be unrolled. No `break` leaves it. */
  | Shape<"repeat"> & Repetition
  | Shape<"break">
  | Shape<"return">
  /** Waits for the workgroup, and makes its writes to shared memory visible, and with `buffers` those to buffers. */
  | Shape<"barrier"> & { readonly buffers?: boolean };

/** A function without side effects. */
export interface Func {
  readonly name: string;
  readonly parameters: readonly Ref[];
  readonly type: Type;
  readonly body: Block;
}

export interface Kernel {
  readonly name: string;
  readonly workgroupSize: number;
  /** In binding order. */
  readonly buffers: readonly Place[];
  /** In the order of the uniform block. */
  readonly uniforms: readonly Place[];
  readonly body: Block;
}

export function isBuffer({ space }: Place): boolean {
  return space === "input" || space === "output";
}

export function isArray(place: Place): boolean {
  return place.length !== undefined || isBuffer(place);
}

/** Visits each node, outer ones first. It does not enter called functions. */
export function eachNode(block: Block, visit: (node: Node) => void): void {
  for (const node of block) {
    visit(node);
    if ("body" in node) eachNode(node.body, visit);
    if (node.kind === "if") eachNode(node.otherwise, visit);
    if (node.kind === "reduce") eachNode(node.merge, visit);
  }
}

/** Every function that a block reaches, each after those that it calls. */
export function calledFunctions(block: Block, found: Set<Func> = new Set()): Set<Func> {
  eachNode(block, (node) => {
    if (node.kind === "call" && !found.has(node.callee)) {
      calledFunctions(node.callee.body, found).add(node.callee);
    }
  });
  return found;
}
