// Attention and its gradients in tiles. A workgroup makes the scores of its own rows with a block of the others in
// registers, turns them into weights, and hands those through shared memory to a second product.
import { type OperandName, ROLES } from "../../../../dispatch/plan_attention.ts";
import { barrier, builtin, forRange, range, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { lowestPeak } from "../../../../compiler/numerics/softmax.ts";
import { defineKernel, type KernelBuilder, type Launcher } from "../define.ts";
import {
  accumulate,
  multiplySlabs,
  newSums,
  placeThread,
  type Share,
  type Sum,
  unrollsSlabs,
} from "../matmul/accumulate.ts";
import { Panel, runLength } from "../matmul/panel.ts";
import { Slabs } from "../matmul/slabs.ts";
import { edgeOf, type Tile } from "../matmul/tiles.ts";
import { type AttentionArgs, type AttentionForm, Frame, larger, weightOf } from "./frame.ts";

const ZERO = constant("uint32", 0);

class TiledAttention {
  readonly #frame: Frame;
  readonly #tile: Tile;
  /** For the own rows and for the others. Each product has them in turn. */
  readonly #slabs: Slabs[];
  readonly #position: Value[];
  /** The thread's rows, and how many of a tile's columns it has. */
  readonly #rows: Value[];
  readonly #width: number;
  readonly #top: Value;
  readonly #sums: Sum[];

  constructor(readonly k: KernelBuilder<AttentionArgs>, readonly form: AttentionForm) {
    const frame = this.#frame = new Frame(k, form), tile = this.#tile = form.tile!;
    k.workgroupSize = tile.threads[0] * tile.threads[1];
    const [own] = this.#slabs = [0, 1].map((side) => new Slabs(tile, side, frame.type, k.abilities));
    this.#position = placeThread(builtin("thread"), tile);
    this.#top = frame.block.mul(edgeOf(tile, 0, frame.type));
    this.#rows = range(tile.vectors[0] * own.lanes).map((i) =>
      this.#top.add(own.edgeOf(this.#position[0], i))
    );
    this.#width = tile.vectors[1] * own.lanes;
    this.#sums = newSums(frame.type, tile);
  }

  #share(sums: readonly Sum[]): Share {
    return { position: this.#position, sums, unrolls: unrollsSlabs(this.#frame.type, this.k.abilities) };
  }

  /** The thread's products of its own rows with the others from `first` on, row by row. */
  #products(names: readonly OperandName[], first: Value): Value[][] {
    const { ports, type } = this.#frame, sums = newSums(type, this.#tile);
    const panels = names.map((name, side) => {
      const { buffer, at, rowStride, columnStride } = ports[name]!;
      const source = {
        buffer,
        start: at([this.#top, first][side], 0),
        edgeStride: rowStride,
        depthStride: columnStride,
      };
      const { dtype, aligned: hasVectors } = this.form.operands[name]!;
      const aligned = hasVectors && runLength(this.#tile, side, dtype, "depth") > 0;
      // Interleaved, each lane of the threads' vectors is one slab of the second product.
      const reading = { along: "depth", aligned, interleaved: side === 1 } as const;
      return new Panel(this.#slabs[side], reading, source);
    });
    accumulate(panels, ports[names[0]]!.columns, this.#share(sums));
    return this.#rows.map((_, i) => range(this.#width).map((j) => sums[i * this.#width + j].get()));
  }

  /** Folds a value of each own row over the threads that share the row. */
  #acrossThreads(shared: Slabs, values: readonly Value[], fold: (a: Value, b: Value) => Value): Value[] {
    const [down, across] = this.#position, { lanes } = shared;
    shared.placesOf(across, down).forEach((at, i) =>
      shared.write(at, values.slice(i * lanes, (i + 1) * lanes))
    );
    barrier();
    const folded = shared.read(ZERO, down).map(variable);
    repeat(
      this.#tile.threads[1] - 1,
      (row) =>
        shared.read(row.add(1), down).forEach((value, i) => folded[i].set(fold(folded[i].get(), value))),
    );
    return folded.map((own) => own.get());
  }

  /** Adds the rows of `summed` from `first` to below `end`, under the weights. */
  #addRows(weigh: () => Value[][], first: Value, end: Value): void {
    const { ports, chunk, type } = this.#frame,
      tile = this.#tile,
      [own, other] = this.#slabs,
      { lanes } = own;
    const name = ROLES[this.form.role].summed, { buffer, at, rowStride, columnStride } = ports[name]!;
    const source = {
      buffer,
      start: at(first, chunk.mul(edgeOf(tile, 1, type))),
      edgeStride: columnStride,
      depthStride: rowStride,
    };
    const panel = new Panel(other, { along: "edge", aligned: this.form.operands[name]!.aligned }, source);
    panel.fetch(ZERO);
    const weights = weigh(), count = end.sub(first).min(lanes * tile.depth), [down, across] = this.#position;
    forRange(0, count, tile.depth, (done) => {
      when(count.sub(done).lt(tile.depth), () => panel.trim(count.sub(done)));
      panel.publish(ZERO);
      for (const vector of range(tile.vectors[1])) {
        const picked = weights.map((row) =>
          row.slice(vector * lanes, (vector + 1) * lanes).reduce((chosen, next, lane) =>
            done.eq(lane * tile.depth).select(next, chosen)
          )
        );
        own.placesOf(across.add(vector * tile.threads[1]), down)
          .forEach((at, i) => own.write(at, picked.slice(i * lanes, (i + 1) * lanes)));
      }
      barrier();
      panel.fetch(done.add(tile.depth));
      multiplySlabs(this.#slabs, ZERO, this.#share(this.#sums));
      barrier();
    });
  }

  /** Visits each block of the other rows that the own ones meet, with the thread's scores. */
  #eachBlock(
    weigh: (scores: Value[][], block: { first: Value; others: Value[]; seen: Value[][] }) => Value[][],
  ): void {
    const frame = this.#frame, { own, other } = ROLES[this.form.role], { filled, type } = frame;
    const queries = frame.ports.q.rows.cast("int32"), top = this.#top;
    const firstQuery = (key: Value): Value => key.cast("int32").sub(filled).add(queries);
    const reach = own === "q"
      ? frame.keysSeenBy(top.add(edgeOf(this.#tile, 0, type) - 1))
      : top.cast("int32").lt(filled).select(queries, 0);
    const start = own === "k" && this.form.causal ? firstQuery(top).max(frame.first) : frame.first;
    const end = reach.min(frame.end).max(0);
    const ends = this.#rows.map((row) =>
      own === "q" ? frame.keysSeenBy(row).min(end) : row.cast("int32").lt(filled).select(end, 0)
    );
    forRange(start.cast("uint32"), end.cast("uint32"), edgeOf(this.#tile, 1, type), (first) => {
      const others = range(this.#width).map((j) =>
        first.add(this.#slabs[1].edgeOf(this.#position[1], j, true))
      );
      const products = this.#products([own, other], first);
      const seen = this.#rows.map((row, i) =>
        others.map((at) => {
          const isBefore = at.cast("int32").lt(ends[i]);
          return own === "k" && this.form.causal
            ? isBefore.and(at.cast("int32").ge(firstQuery(row)))
            : isBefore;
        })
      );
      const scores = this.#rows.map((row, i) =>
        others.map((at, j) =>
          frame.scoreOf(products[i][j], seen[i][j], own === "q" ? row : at, own === "q" ? at : row)
        )
      );
      this.#addRows(() => weigh(scores, { first, others, seen }), first, end.cast("uint32"));
    });
  }

  #store(factors: readonly Value[], more?: (row: Value, i: number) => void): void {
    const { ports: { output }, chunk, type } = this.#frame, [, other] = this.#slabs, { lanes } = other;
    const left = chunk.mul(edgeOf(this.#tile, 1, type)), { aligned } = this.form.operands.output!;
    this.#rows.forEach((row, i) =>
      when(row.lt(output.rows), () => {
        for (let j = 0; j < this.#width; j += aligned ? lanes : 1) {
          const column = left.add(other.edgeOf(this.#position[1], j)),
            run: Memory = localArray(type, aligned ? lanes : 1);
          range(run.place.length!).forEach((lane) =>
            run.store(lane, this.#sums[i * this.#width + j + lane].get().fastMul(factors[i]))
          );
          const at = output.at(row, column);
          when(column.lt(output.columns), () =>
            aligned ? output.buffer.storeVector(at.div(lanes), run) : output.buffer.store(at, run.load(0)));
        }
        more?.(row, i);
      })
    );
  }

  /** The sums so far are scaled down whenever a row's peak rises. */
  buildResult(): void {
    const frame = this.#frame, { type } = frame, tile = this.#tile;
    const peaks = this.#rows.map(() => variable(constant(type, lowestPeak(type)))),
      totals = this.#rows.map(() => variable(constant(type, 0)));
    const shared = new Slabs(tile, 0, type, this.k.abilities, tile.threads[1]);
    this.#eachBlock((scores) => {
      const own = scores.map((row, i) => row.reduce(larger, peaks[i].get()));
      return this.#acrossThreads(shared, own, larger).map((peak, i) => {
        const shrink = weightOf(peaks[i].get(), peak),
          weights = scores[i].map((score) => weightOf(score, peak));
        peaks[i].set(peak);
        totals[i].set(totals[i].get().fastMul(shrink).fastAdd(weights.reduce((a, b) => a.fastAdd(b))));
        for (const sum of this.#sums.slice(i * this.#width, (i + 1) * this.#width)) {
          sum.set(sum.get().fastMul(shrink));
        }
        return weights;
      });
    });
    const whole = this.#acrossThreads(shared, totals.map((total) => total.get()), (a, b) => a.fastAdd(b));
    const leads = frame.chunk.eq(0).and(this.#position[1].eq(0));
    this.#store(
      whole.map((total) => frame.factorOf(total)),
      (row, i) => when(leads, () => frame.storeNorms(row, peaks[i].get(), whole[i])),
    );
  }

  buildGradient(): void {
    const { ports: { norms }, scale, type } = this.#frame, { own, second } = ROLES[this.form.role];
    this.#eachBlock((scores, { first, others, seen }) => {
      const slopes = second && this.#products(second, first);
      const ofQueries = (own === "q" ? this.#rows : others).map((query) => ({
        peak: norms.buffer.load(norms.at(query, 0)),
        inverse: norms.buffer.load(norms.at(query, 1)),
        offset: norms.buffer.load(norms.at(query, 2)),
      }));
      return scores.map((row, i) =>
        row.map((score, j) => {
          const { peak, inverse, offset } = ofQueries[own === "q" ? i : j],
            share = weightOf(score, peak).fastMul(inverse);
          return seen[i][j].select(slopes ? share.fastMul(slopes[i][j].fastSub(offset).pin()) : share, 0);
        })
      );
    });
    this.#store(this.#rows.map(() => second ? scale : constant(type, 1)));
  }
}

export const launchTiles: Launcher<AttentionForm, AttentionArgs> = defineKernel({
  name: ({ role, operands }) => `attention${role === "result" ? "" : `_by_${role}`}_${operands.q!.dtype}`,
  build(k, form) {
    const kernel = new TiledAttention(k, form);
    if (form.role === "result") kernel.buildResult();
    else kernel.buildGradient();
  },
});
