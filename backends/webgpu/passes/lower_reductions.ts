// Lowers a reduction to its stages: a loop in each thread, an exchange within the workgroup, and the grid's.
import {
  barrier,
  breakIf,
  builtin,
  forRange,
  loop,
  range,
  repeat,
  when,
} from "../../../compiler/ir/control.ts";
import { Memory, sharedArray, variable } from "../../../compiler/ir/memory.ts";
import { eachNode, type Grid, GRID_ROLES, type Kernel, type Reduction } from "../../../compiler/ir/nodes.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import { fromWords, toWords, wordCount } from "../numerics/words.ts";
import { definePass, type Pass, type Walk } from "../../../compiler/passes/rewrite.ts";

/** The fields of a state, each an array with an entry for each of a thread's results. */
class State {
  constructor(readonly fields: readonly Memory[]) {}

  get wordCount(): number {
    return this.fields.reduce((sum, { type }) => sum + wordCount(type), 0);
  }

  get(lane: Value): Value[] {
    return this.fields.map((field) => field.load(lane));
  }

  set(lane: Value, values: readonly Value[]): void {
    this.fields.forEach((field, i) => field.store(lane, values[i]));
  }

  toWords(lane: Value): Value[] {
    return this.get(lane).flatMap(toWords);
  }

  setWords(lane: Value, words: readonly Value[]): void {
    const left = [...words];
    this.set(lane, this.fields.map(({ type }) => fromWords(type, left.splice(0, wordCount(type)))));
  }
}

/** The work buffer, and what this dispatch does with it. */
class GridStage {
  readonly #work: Memory;
  readonly #values: Record<Exclude<keyof Grid, "work">, Value>;

  constructor({ work, role, result, results, split, splits }: Grid, walk: Walk) {
    this.#work = new Memory(walk.place(work));
    const { value } = walk;
    this.#values = {
      role: value(role),
      result: value(result),
      results: value(results),
      split: value(split),
      splits: value(splits),
    };
  }

  is(role: keyof typeof GRID_ROLES): Value {
    return this.#values.role.eq(GRID_ROLES[role]);
  }

  /** Calls `access` with the place of a state's first word, if there is such a state. */
  #at(state: State, lane: Value, split: Value, access: (at: Value) => void): void {
    const { results, splits } = this.#values, result = this.#values.result.add(lane);
    when(
      result.lt(results).and(split.lt(splits)),
      () => access(split.mul(results).add(result).mul(state.wordCount)),
    );
  }

  load(state: State, lane: Value, split: Value = this.#values.split): void {
    this.#at(state, lane, split, (at) => {
      state.setWords(lane, Array.from({ length: state.wordCount }, (_, i) => this.#work.load(at.add(i))));
    });
  }

  store(state: State, lane: Value): void {
    this.#at(state, lane, this.#values.split, (at) => {
      state.toWords(lane).forEach((word, i) => this.#work.store(at.add(i), word));
    });
  }
}

/** Gives each thread the words of the one whose number is `source`. */
type Exchange = (words: readonly Value[], source: Value) => Value[];

/** How many words of each thread pass through shared memory at once. */
const SHARED_WORDS = 4;

/** Shared memory is zeroed for each workgroup, so there is no more of it than the widest state needs. */
function exchangeThroughSharedMemory(workgroupSize: number, widest: number): Exchange {
  const shared = sharedArray("uint32", Math.min(widest, SHARED_WORDS) * workgroupSize);
  return function exchange(words, source): Value[] {
    if (words.length === 0) return [];
    const thread = builtin("thread"), now = words.slice(0, SHARED_WORDS);
    barrier();
    now.forEach((word, i) => shared.store(thread.add(i * workgroupSize), word));
    barrier();
    const received = now.map((_, i) => shared.load(source.add(i * workgroupSize)));
    return [...received, ...exchange(words.slice(SHARED_WORDS), source)];
  };
}

/** How the threads of a workgroup reach each other. */
interface Workgroup {
  readonly size: number;
  readonly subgroups: boolean;
  readonly far: Exchange;
}

/** A reduction's states, and the code that merges the second into the first. */
interface Merging {
  readonly total: State;
  readonly partial: State;
  eachLane(body: (lane: Value) => void): void;
  merge(lane: Value): void;
}

/** Merges the totals of the threads whose numbers differ in the bit `step`. */
type Butterfly = (step: Value) => void;

function directButterfly(
  { far, subgroups }: Workgroup,
  { total, partial, eachLane, merge }: Merging,
): Butterfly {
  const lanes = range(total.fields[0].place.length!).map((lane) => constant("uint32", lane));
  return (step) => {
    const words = lanes.flatMap((lane) => total.toWords(lane));
    const receive = (all: Value[]): void =>
      lanes.forEach((lane) => partial.setWords(lane, all.splice(0, total.wordCount)));
    const throughMemory = (): void => receive(far(words, builtin("thread").xor(step)));
    const shuffle = (): void => receive(words.map((word) => word.shuffleXor(step)));
    if (subgroups) when(step.lt(builtin("subgroupSize")), shuffle, throughMemory);
    else throughMemory();
    eachLane(merge);
  };
}

/**
 * For steps from 1 on. Once a subgroup's threads all hold one total, they fetch those of the other subgroups, one
 * each, and go on shuffling. That makes the same merges with one trip through shared memory.
 */
function gatheringButterfly(
  { far }: Workgroup,
  { total, partial, eachLane, merge }: Merging,
  end: Value,
): Butterfly {
  const near = variable(constant("uint32", 1)), thread = builtin("thread"), size = builtin("subgroupSize");
  return (step) => {
    when(near.get().eq(size), () => {
      const within = step.mul(size).min(end).sub(1);
      const source = thread.sub(thread.and(within)).add(thread.mul(step).and(within));
      eachLane((lane) => total.setWords(lane, far(total.toWords(lane), source)));
      near.set(constant("uint32", 1));
    });
    const mask = near.get();
    eachLane((lane) => {
      partial.setWords(lane, total.toWords(lane).map((word) => word.shuffleXor(mask)));
      merge(lane);
    });
    near.set(mask.shl(1));
  };
}

/** The block stage, which leaves the total in every thread. */
function mergeThreads(
  workgroup: Workgroup,
  merging: Merging,
  first: Value,
  end: Value,
  compact: boolean,
): void {
  const butterfly = workgroup.subgroups && first.constant === 1
    ? gatheringButterfly(workgroup, merging, end)
    : directButterfly(workgroup, merging);
  if (!compact) {
    return repeat(Math.log2(workgroup.size), (bit) => {
      const step = first.shl(bit);
      when(step.lt(end), () => butterfly(step));
    });
  }
  const mask = variable(first);
  loop(() => {
    const step = mask.get();
    breakIf(step.ge(end));
    butterfly(step);
    mask.set(step.shl(1));
  });
}

function lowerReduction(node: Reduction, args: Value[], walk: Walk, workgroup: Workgroup): Value {
  const [rounds, firstMask, endMask] = args, identity = node.identity.map(walk.value);
  const [total, partial] = [node.total, node.partial].map((places) =>
    new State(places.map((p) => new Memory(walk.place(p))))
  );
  const eachLane = (body: (lane: Value) => void): void => repeat(node.total[0].length!, body);
  const merge = (lane: Value): void => {
    walk.bind(node.lane, lane);
    walk.copy(node.merge);
  };
  const grid = node.grid && new GridStage(node.grid, walk);
  const member = builtin("thread").and(endMask.sub(firstMask)).div(firstMask), leads = member.eq(0);

  // The thread stage. Each round starts afresh, so that a float sum's uncompensated runs stay short.
  const runRound = (round: Value): void => {
    eachLane((lane) => partial.set(lane, identity));
    walk.bind(node.index, round);
    if (!grid) return walk.copy(node.body);
    const split = round.mul(endMask.div(firstMask)).add(member);
    when(
      grid.is("final"),
      () => eachLane((lane) => grid.load(partial, lane, split)),
      () => walk.copy(node.body),
    );
  };
  if (rounds.constant === 1 && !grid) {
    runRound(constant("uint32", 0));
    eachLane((lane) => total.set(lane, partial.get(lane)));
  } else {
    eachLane((lane) => total.set(lane, identity));
    if (grid) when(grid.is("resumed").and(leads), () => eachLane((lane) => grid.load(total, lane)));
    forRange(0, rounds, 1, (round) => {
      runRound(round);
      eachLane(merge);
    });
  }

  mergeThreads(workgroup, { total, partial, eachLane, merge }, firstMask, endMask, node.compact);

  if (!grid) return leads;
  const finishes = grid.is("whole").or(grid.is("final"));
  when(leads.and(finishes.not()), () => eachLane((lane) => grid.store(total, lane)));
  return leads.and(finishes);
}

function createPass(subgroups: boolean): Pass {
  return (kernel: Kernel) => {
    const widths: number[] = [];
    eachNode(kernel.body, (node) => {
      if (node.kind !== "reduce") return;
      widths.push(node.total.reduce((sum, { type, length }) => sum + wordCount(type) * length!, 0));
    });
    if (widths.length === 0) return kernel;
    const size = kernel.workgroupSize, far = exchangeThroughSharedMemory(size, Math.max(...widths));
    return definePass({
      node: (node, args, walk) =>
        node.kind === "reduce" ? lowerReduction(node, args, walk, { size, subgroups, far }) : undefined,
    })(kernel);
  };
}

export const lowerReductions: Pass = createPass(false);

/** Near threads exchange their states within a subgroup, without barriers. */
export const lowerReductionsWithSubgroups: Pass = createPass(true);
