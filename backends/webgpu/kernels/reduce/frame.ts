// Where one thread of a reduction kernel stands, and how it reaches its operands.
import type { DType } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import { builtin, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { type Access, axisUniforms, loadRuns, locate, type Run, unravel } from "../access.ts";
import type { KernelBuilder } from "../define.ts";
import { isAligned, type Movement, type ReduceArgs, type ReduceForm, slides } from "./form.ts";

/** An operand's buffer and uniforms. */
export interface Port {
  readonly buffer: Memory;
  readonly movement: Movement;
  readonly offset: Value;
  readonly keptStrides: readonly Value[];
  readonly reducedStrides: readonly Value[];
  readonly aligned: Value;
}

/** One element of a round: which of the round's runs it is in, and where in that run. */
export interface Slot {
  readonly run: Value;
  readonly lane: Value;
  /** Its number along the reduced axes. */
  readonly index: Value;
  /** Which of the thread's results it belongs to. */
  readonly own: Value;
  /**
   * False past the end of a row, in a kernel whose runs may end there. A branch for each element would cost
   * more than working on it in vain.
   */
  readonly exists?: Value;
}

/** One run of a round. */
export interface Stretch {
  /** The number of its first element, along the reduced axes. */
  readonly first: Value;
  /** False past the end of a row. */
  readonly exists: Value;
  eachSlot(visit: (slot: Slot) => void): void;
}

export class Frame {
  /** How many results a thread works on, and the number of the first. */
  readonly ownResults: number;
  readonly result: Value;
  readonly results: Value;
  readonly split: Value;
  readonly rounds: Value;
  /** The bits in which the numbers of the threads that share results differ. */
  readonly firstMask: Value;
  readonly endMask: Value;
  readonly #kept: Value[];
  readonly #reduced: Value[];
  readonly #length: Value;
  readonly #along: Value;
  readonly #member: Value;

  constructor(readonly k: KernelBuilder<ReduceArgs>, readonly form: ReduceForm) {
    k.workgroupSize = form.threads;
    this.#kept = axisUniforms(k, "kept", form.keptRank, 1, (args) => args.kept);
    this.#reduced = axisUniforms(k, "reduced", form.reducedRank, 1, (args) => args.reduced);
    this.results = k.index("results", (args) => sizeOf(args.kept));
    this.#length = k.index("length", (args) => sizeOf(args.reduced));
    this.rounds = form.resident ? constant("uint32", 1) : k.index("rounds", (args) => args.geometry.rounds);
    const along = this.#along = form.alone
      ? constant("uint32", 1)
      : k.index("along", (args) => args.geometry.along);
    const across = k.index("across", (args) => form.threads / args.geometry.along);
    const blocks = k.index("blocks", (args) => args.geometry.blocks);

    const workgroup = builtin("workgroupIndex"), thread = builtin("thread");
    const [split, block] = form.resident || form.alone
      ? [constant("uint32", 0), workgroup]
      : unravel(workgroup, [blocks, blocks]);
    // A GPU has no instruction that divides integers.
    const bits = k.index(
      "bits",
      ({ geometry: { along } }) => Math.log2(form.columns ? form.threads / along : along),
    );
    const slow = thread.shr(bits), fast = thread.sub(slow.shl(bits));
    this.split = split;
    this.#member = form.alone ? constant("uint32", 0) : form.columns ? slow : fast;
    this.ownResults = form.columns ? form.lanes : 1;
    this.result = block.mul(across).add(form.columns ? fast : slow).mul(this.ownResults);
    this.firstMask = form.columns ? across : constant("uint32", 1);
    this.endMask = form.columns ? constant("uint32", form.threads) : along;
  }

  port(side: "input" | "output", slot: number, dtype: DType): Port {
    const { k, form: { keptRank, reducedRank, wholeRuns } } = this;
    const pick = (args: ReduceArgs): Access => args[`${side}s`][slot];
    const strides = axisUniforms(k, "stride", keptRank + reducedRank, 0, (args) => pick(args).strides);
    return {
      buffer: k[side](side, dtype, pick),
      movement: this.form[`${side}s`][slot],
      offset: k.index("offset", (args) => pick(args).offset),
      keptStrides: strides.slice(0, keptRank),
      reducedStrides: strides.slice(keptRank),
      aligned: wholeRuns
        ? constant("bool", true)
        : k.uniform("aligned", "bool", (args) => Number(isAligned(this.form, args, pick(args)))),
    };
  }

  /** The place of an operand's element for one of the thread's results. */
  atResult({ offset, keptStrides }: Port, own: Value | number): Value {
    return locate(offset, unravel(this.result.add(own), this.#kept), keptStrides);
  }

  /** The number, along the reduced axes, of a run's first element. It may be past the end. */
  #firstIndex(round: Value, run: Value): Value {
    const { runs, lanes, columns } = this.form;
    const turn = this.split.mul(this.rounds).add(round);
    if (slides(this.form)) return turn.mul(this.#along).add(this.#member).mul(runs).add(run);
    return turn.mul(runs).add(run).mul(this.#along).add(this.#member).mul(columns ? 1 : lanes);
  }

  #run(port: Port, index: Value): Run {
    const along = unravel(index, this.#reduced),
      at = locate(this.atResult(port, 0), along, port.reducedStrides);
    return { at, coordinates: this.form.columns ? unravel(this.result, this.#kept) : along };
  }

  /** Loads a round's elements of one input. */
  load(port: Port, round: Value): (slot: Slot) => Value {
    const { runs, lanes, columns } = this.form, { buffer, aligned } = port;
    // A run past the end reads the first again, which is in the cache.
    const runOf = (run: Value): Run => {
      const index = this.#firstIndex(round, run);
      return this.#run(port, index.lt(this.#length).select(index, 0));
    };
    if (port.movement === "fixed") {
      const values = localArray(buffer.type, runs);
      repeat(runs, (run) => values.store(run, buffer.load(runOf(run).at)));
      return ({ run }) => values.load(run);
    }
    const [shape, strides] = columns ? [this.#kept, port.keptStrides] : [this.#reduced, port.reducedStrides];
    const track = { lanes, shape, strides, aligned };
    if (port.movement === "sliding") {
      const { at, coordinates } = runOf(constant("uint32", 0)), step = strides[0].mul(lanes);
      const span = loadRuns(
        buffer,
        track,
        runs / lanes + 1,
        (i) => ({ at: at.add(i.mul(step)), coordinates }),
      );
      return ({ run, lane }) => span.load(run.add(lane));
    }
    const values = loadRuns(buffer, track, runs, runOf);
    return ({ run, lane }) => values.load(run.mul(lanes).add(lane));
  }

  /** Visits the round's runs. Only a resident kernel sees those that do not exist. */
  eachRun(round: Value, visit: (stretch: Stretch) => void): void {
    const { runs, lanes, columns, resident, small, wholeRuns } = this.form;
    const stretchOf = (run: Value): Stretch => {
      const first = this.#firstIndex(round, run), exists = first.lt(this.#length);
      const slotAt = (lane: Value): Slot => {
        if (columns) return { run, lane, index: first, own: lane };
        const index = first.add(lane), own = constant("uint32", 0);
        return { run, lane, index, own, exists: wholeRuns ? undefined : index.lt(this.#length) };
      };
      return {
        first,
        exists,
        eachSlot: (visit) => repeat(lanes, (lane) => visit(slotAt(lane)), { compact: small }),
      };
    };
    if (slides(this.form)) {
      // Each run lies within the branch of the one before, whose work on the elements that they share it can reuse.
      const from = (run: number): void => {
        const stretch = stretchOf(constant("uint32", run));
        when(stretch.exists, () => {
          visit(stretch);
          if (run + 1 < runs) from(run + 1);
        });
      };
      return from(0);
    }
    repeat(runs, (run) => {
      const stretch = stretchOf(run);
      // A resident kernel's threads nearly all have every run, and are faster without the branch.
      if (resident) visit(stretch);
      else when(stretch.exists, () => visit(stretch));
    });
  }

  /** The place of an operand's element of the thread's one result. */
  atElement(port: Port, index: Value): Value {
    return this.#run(port, index).at;
  }
}
