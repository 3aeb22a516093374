// Has V8 collect garbage in the middle of a synchronous loop, where no finalizer runs. Nothing here is promised
// by any specification, so it is tried out first, and each user has a way to do without it.

interface VmModule {
  createContext(globals: object, options: { microtaskMode: "afterEvaluate" }): object;
  Script: new (source: string) => { runInContext(context: object): unknown };
}

interface NodeGlobals {
  process?: { getBuiltinModule?(id: "node:vm"): VmModule };
}

export interface Collector {
  /** Lets go of the targets of weak references, which are otherwise kept until the program next waits. */
  unpin(): void;
  /** Collects young objects, in a fraction of a millisecond. */
  minor(): void;
  /** Collects everything, in tens of milliseconds or more. */
  major(): void;
}

/** Keeps the optimiser from dropping an allocation. */
const sink: { buffer?: ArrayBuffer } = {};

/** V8 answers a large buffer, even an untouched one, with a scavenge at the next. */
function minor(): void {
  for (const length of [2 ** 27, 256]) {
    // If the large one survived, it would cause a second scavenge, and that makes every live tensor old.
    sink.buffer = undefined;
    sink.buffer = new ArrayBuffer(length);
  }
}

function major(): void {
  try {
    sink.buffer = new ArrayBuffer(2 ** 50);
  } catch {
    // V8 collects all that it can before it gives up.
  }
}

function open(): Collector | undefined {
  const vm = (globalThis as NodeGlobals).process?.getBuiltinModule?.("node:vm");
  if (!vm) return undefined;
  // A context with a queue of its own ends a job each time that it runs, and runs none of the user's microtasks.
  const context = vm.createContext({}, { microtaskMode: "afterEvaluate" }), empty = new vm.Script("");
  const unpin = (): void => void empty.runInContext(context);
  const clears = (collect: () => void): boolean => {
    const probe = (() => new WeakRef({}))();
    unpin();
    collect();
    return probe.deref() === undefined;
  };
  // A minor collection clears no weak reference in older engines, nor while a major one is under way.
  return clears(minor) || clears(major) ? { unpin, minor, major } : undefined;
}

let opened: { readonly collector: Collector | undefined } | undefined;

/** The first call takes a few milliseconds. */
export function findCollector(): Collector | undefined {
  return (opened ??= { collector: open() }).collector;
}
