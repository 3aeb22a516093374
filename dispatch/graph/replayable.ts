// A graph that is planned once, and then run on other inputs of the same layouts.
import type { Backend } from "../backend.ts";
import { findKernel } from "../registry.ts";
import { Storage } from "../storage.ts";
import { stubs } from "../stubs.ts";
import { newView, type Operand, readScalar, type View, viewOver } from "../view.ts";
import { Executable, type Step } from "./executable.ts";
import { type Graph, storagesOf } from "./graph.ts";
import { type Frame, type Outline, splitGraph } from "./outline.ts";
import { backendsOf, executableFor, fuserOf, guestsOf, isGuest, type Replay } from "./run.ts";
import { simplify } from "./simplify.ts";

/** Which inputs may be overwritten seldom changes, and each choice has a replay of its own. */
const MAX_REPLAYS = 4;

/** The work of one backend. Its numbers count through the graph's inputs, and then what each run makes anew. */
interface Part {
  readonly executable: Executable;
  readonly frame: Frame;
  /** The frame's slots that each run fills in: those that the part reads, and those that it writes. */
  readonly reads: readonly { slot: number; number: number }[];
  readonly writes: readonly { slot: number; number: number }[];
  /** The 0-d CPU tensors that it needs. They are copied over first, since a scalar would be fixed in a replay. */
  readonly guests: readonly { from: View; to: View }[];
  readonly replays: Map<string, Replay>;
}

export class Replayable {
  /** The storages that stand for others in each run. */
  readonly #numbers = new Map<Storage, number>();
  readonly #made: Storage[] = [];
  readonly #parts: Part[];

  /** `inputs` have no memory. Of the storages that the graph writes, only those of `results` may be held. */
  constructor(recorded: Graph, inputs: readonly Storage[], readonly results: readonly View[]) {
    const graph = simplify(recorded);
    inputs.forEach((storage, i) => this.#numbers.set(storage, i));
    const guests = guestsOf(graph);
    for (const storage of [...storagesOf(results), ...guests]) if (storage.pending) this.#makeAnew(storage);
    for (const storage of guests) storage.retain();
    try {
      this.#parts = backendsOf(graph, guests).map((backend) => this.#plan(backend, graph));
    } finally {
      for (const storage of guests) storage.release();
    }
  }

  #makeAnew(storage: Storage): void {
    if (this.#numbers.has(storage)) return;
    this.#numbers.set(storage, this.#numbers.size);
    this.#made.push(storage);
  }

  #plan(backend: Backend, graph: Graph): Part {
    const guests: { from: View; to: View }[] = [];
    const standIn = (from: View): View => {
      let guest = guests.find((own) => own.from.storage === from.storage && own.from.offset === from.offset);
      if (!guest) guests.push(guest = { from, to: newView(backend, from.dtype, []) });
      this.#makeAnew(guest.to.storage);
      return guest.to;
    };
    const own = graph.filter((node) => node.backend === backend).map((node) => ({
      ...node,
      inputs: node.inputs.map((input): Operand => isGuest(node, input) ? standIn(input as View) : input),
    }));
    const { outline, frame } = splitGraph(backend, own), executable = repeatableFor(backend, outline, frame);
    const written = new Set(executable.steps.flatMap(({ writes }) => writes));
    const swapped = frame.storages.flatMap((storage, slot) =>
      this.#numbers.has(storage) ? [{ slot, number: this.#numbers.get(storage)! }] : []
    );
    const [reads, writes] = [false, true].map((writes) =>
      swapped.filter(({ slot }) => written.has(slot) === writes)
    );
    return { executable, frame, reads, writes, guests, replays: new Map() };
  }

  /**
   * Gives the results, each with a holder for the caller. `giveUp` is called once the inputs are safe. One that then
   * has no other holder is freed after its last use, or overwritten.
   */
  run(inputs: readonly Storage[], giveUp: () => void): View[] {
    const made = this.#made.map(({ backend, byteLength }) => new Storage(backend, byteLength));
    const actual = [...inputs, ...made], owned = new Set(inputs);
    const now = (view: View): View =>
      viewOver(actual[this.#numbers.get(view.storage) ?? -1] ?? view.storage, view.dtype, view);
    const results = this.results.map(now);
    for (const storage of [...owned, ...storagesOf(results)]) storage.retain();
    try {
      giveUp();
      this.#parts.forEach((part, i) => {
        for (const { from, to } of part.guests) copyGuest(now(from), now(to));
        runPart(part, actual, i === this.#parts.length - 1 ? owned : new Set());
      });
      return results;
    } catch (error) {
      for (const { storage } of results) storage.release();
      throw error;
    } finally {
      for (const storage of [...owned, ...made]) storage.release();
    }
  }
}

function repeatableFor(backend: Backend, outline: Outline, frame: Frame): Executable {
  const executable = executableFor(backend, outline, frame), repeatable = fuserOf(backend)?.repeatable;
  if (!repeatable) return executable;
  const steps = executable.steps.map((step): Step => {
    const { call, reads, writes, overwrites } = step;
    return {
      call,
      reads,
      writes,
      overwrites,
      name: (frame) => step.name(frame),
      launch: repeatable(backend, step),
    };
  });
  return new Executable(steps, frame.offsets);
}

function copyGuest(from: View, to: View): void {
  const { backend } = to.storage;
  to.storage.allocate();
  findKernel(stubs.astype, backend.device)!({
    backend,
    inputs: [readScalar(from)],
    outputs: [to],
    attributes: undefined,
  });
}

function runPart(
  { executable, frame, reads, writes, replays }: Part,
  actual: Storage[],
  owned: Set<Storage>,
): void {
  const run = (): void => {
    const storages = [...frame.storages];
    for (const { slot, number } of [...reads, ...writes]) storages[slot] = actual[number];
    executable.run({ ...frame, storages }, owned);
  };
  const fuser = fuserOf(frame.backend);
  if (!fuser?.memorize) return run();
  const [inputs, outputs] = [reads, writes].map((list) => list.map(({ number }) => actual[number]));
  let key = "";
  for (const storage of inputs) key += Number(owned.has(storage) && storage.isOwnedAlone);
  if (replays.get(key)?.(inputs, outputs)) return;
  if (replays.size >= MAX_REPLAYS) replays.clear();
  replays.set(key, fuser.memorize(frame.backend, inputs, outputs, run));
}
