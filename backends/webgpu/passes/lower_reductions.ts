// Lowers a reduction to its stages: a loop in each thread, an exchange within the workgroup, and the grid's.
import { barrier, breakIf, builtin, forRange, loop, repeat, when } from "../../../compiler/ir/control.ts";
import { Memory, sharedArray, variable } from "../../../compiler/ir/memory.ts";
import { type Grid, GRID_ROLES, type Kernel, type Reduction } from "../../../compiler/ir/nodes.ts";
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

/** Gives each thread the words of the one whose number is its own xor `mask`. */
type Exchange = (words: readonly Value[], mask: Value) => Value[];

/** How many words of each thread pass through shared memory at once. */
const SHARED_WORDS = 4;

function exchangeThroughSharedMemory(workgroupSize: number): Exchange {
  const shared = sharedArray("uint32", SHARED_WORDS * workgroupSize);
  return function exchange(words, mask): Value[] {
    if (words.length === 0) return [];
    const thread = builtin("thread"), now = words.slice(0, SHARED_WORDS);
    barrier();
    now.forEach((word, i) => shared.store(thread.add(i * workgroupSize), word));
    barrier();
    const received = now.map((_, i) => shared.load(thread.xor(mask).add(i * workgroupSize)));
    return [...received, ...exchange(words.slice(SHARED_WORDS), mask)];
  };
}

function lowerReduction(
  node: Reduction,
  args: Value[],
  walk: Walk,
  far: Exchange,
  subgroups: boolean,
): Value {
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

  // The block stage: a butterfly, which leaves the total in every thread.
  const mask = variable(firstMask);
  loop(() => {
    const step = mask.get();
    breakIf(step.ge(endMask));
    eachLane((lane) => {
      const words = total.toWords(lane), throughMemory = (): void => partial.setWords(lane, far(words, step));
      if (!subgroups) throughMemory();
      else {
        const shuffle = (): void => partial.setWords(lane, words.map((word) => word.shuffleXor(step)));
        when(step.lt(builtin("subgroupSize")), shuffle, throughMemory);
      }
      merge(lane);
    });
    mask.set(step.shl(1));
  });

  if (!grid) return leads;
  const finishes = grid.is("whole").or(grid.is("final"));
  when(leads.and(finishes.not()), () => eachLane((lane) => grid.store(total, lane)));
  return leads.and(finishes);
}

function createPass(subgroups: boolean): Pass {
  return (kernel: Kernel) => {
    if (!kernel.body.some(({ kind }) => kind === "reduce")) return kernel;
    const far = exchangeThroughSharedMemory(kernel.workgroupSize);
    return definePass({
      node: (node, args, walk) =>
        node.kind === "reduce" ? lowerReduction(node, args, walk, far, subgroups) : undefined,
    })(kernel);
  };
}

export const lowerReductions: Pass = createPass(false);

/** Near threads exchange their states within a subgroup, without barriers. */
export const lowerReductionsWithSubgroups: Pass = createPass(true);
