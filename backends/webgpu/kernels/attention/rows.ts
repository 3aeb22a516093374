// Attention for a few queries, as when a model makes one token: a workgroup reads all the keys and values of one.
// Neighbouring threads take the vectors of a row, and each group of them keeps a softmax over keys of its own.
import { barrier, builtin, forRange, range, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, sharedArray, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { lowestPeak } from "../../../../compiler/numerics/softmax.ts";
import { defineKernel, type KernelBuilder, type Launcher, WORKGROUP_SIZE } from "../define.ts";
import { lanesOf } from "../matmul/tiles.ts";
import { type AttentionArgs, type AttentionForm, Frame, larger, weightOf } from "./frame.ts";

export const ROW_VECTORS = 16;
const GROUPS = WORKGROUP_SIZE / ROW_VECTORS;

/** A vector of a row from `column` on, with zeros where `exists` fails and past the row's end. */
function loadRun(frame: Frame, name: "q" | "k" | "v", row: Value, column: Value, exists: Value): Value[] {
  const { buffer, at, columns } = frame.ports[name],
    lanes = lanesOf(frame.type),
    { aligned } = frame.form.operands[name]!;
  const vector = aligned ? localArray(buffer.type, lanes) : undefined;
  if (vector) buffer.loadVector(at(row, column).div(lanes), vector);
  return range(lanes).map((lane) => {
    const own = aligned ? column : column.add(lane), value = vector?.load(lane) ?? buffer.load(at(row, own));
    return exists.and(own.lt(columns)).select(value.cast(frame.type), 0);
  });
}

function build(k: KernelBuilder<AttentionArgs>, form: AttentionForm): void {
  const frame = new Frame(k, form), { type, block: query, ports: { q, output } } = frame;
  // So many loads are in flight in each thread, and their partial sums fill 8 KiB.
  const lanes = lanesOf(type), turns = 2 * lanes, keys = turns * GROUPS, zero = constant(type, 0);
  const thread = builtin("thread"), vector = thread.and(ROW_VECTORS - 1), group = thread.div(ROW_VECTORS);
  const partials = sharedArray(type, keys * ROW_VECTORS), scores = sharedArray(type, keys);
  const peak = variable(constant(type, lowestPeak(type))),
    total = variable(zero),
    sums = range(lanes).map(() => variable(zero));
  const left = frame.chunk.mul(ROW_VECTORS * lanes),
    end = frame.keysSeenBy(query).min(frame.end).max(0).cast("uint32");
  const own = range(turns).map((turn) => group.add(turn * GROUPS)), always = constant("bool", true);

  forRange(frame.first.cast("uint32"), end, keys, (first) => {
    const rows = own.map((key) => first.add(key).min(end.sub(1)));
    const values = own.map((key, i) =>
      loadRun(frame, "v", rows[i], left.add(vector.mul(lanes)), first.add(key).lt(end))
    );
    const dots = own.map(() => variable(zero));
    forRange(vector.mul(lanes), q.columns, ROW_VECTORS * lanes, (column) => {
      const factors = loadRun(frame, "q", query, column, always);
      rows.forEach((row, i) =>
        dots[i].set(
          loadRun(frame, "k", row, column, always).reduce(
            (sum, x, lane) => x.fastMul(factors[lane]).fastAdd(sum),
            dots[i].get(),
          ),
        )
      );
    });
    own.forEach((key, i) => partials.store(key.mul(ROW_VECTORS).add(vector), dots[i].get()));
    barrier();
    when(thread.lt(keys), () => {
      const product = variable(zero), key = first.add(thread);
      // Threads start at different places, and so in different banks.
      repeat(
        ROW_VECTORS,
        (i) =>
          product.set(
            product.get().fastAdd(
              partials.load(thread.mul(ROW_VECTORS).add(i.add(thread).and(ROW_VECTORS - 1))),
            ),
          ),
      );
      scores.store(thread, frame.scoreOf(product.get(), key.lt(end), query, key));
    });
    barrier();
    const mine = own.map((key) => scores.load(key)), next = mine.reduce(larger, peak.get());
    const shrink = weightOf(peak.get(), next), weights = mine.map((score) => weightOf(score, next));
    peak.set(next);
    total.set(total.get().fastMul(shrink).fastAdd(weights.reduce((a, b) => a.fastAdd(b))));
    sums.forEach((sum, lane) =>
      sum.set(
        weights.reduce(
          (sofar, weight, i) => weight.fastMul(values[i][lane]).fastAdd(sofar),
          sum.get().fastMul(shrink),
        ),
      )
    );
  });

  barrier();
  sums.forEach((sum, lane) => partials.store(thread.mul(lanes).add(lane), sum.get()));
  when(vector.eq(0), () => [peak, total].forEach((own, i) => scores.store(group.add(i * GROUPS), own.get())));
  barrier();
  const column = left.add(thread);
  when(thread.lt(ROW_VECTORS * lanes).and(column.lt(output.columns)), () => {
    const highest = range(GROUPS).map((i) => scores.load(i)).reduce(larger),
      whole = variable(zero),
      sum = variable(zero);
    repeat(GROUPS, (i) => {
      const shrink = weightOf(scores.load(i), highest);
      whole.set(shrink.fastMul(scores.load(i.add(GROUPS))).fastAdd(whole.get()));
      sum.set(shrink.fastMul(partials.load(i.mul(ROW_VECTORS * lanes).add(thread))).fastAdd(sum.get()));
    }, { compact: true });
    output.buffer.store(output.at(query, column), sum.get().fastMul(frame.factorOf(whole.get())));
    when(column.eq(0), () => frame.storeNorms(query, highest, whole.get()));
  });
}

export const launchRows: Launcher<AttentionForm, AttentionArgs> = defineKernel({
  name: ({ operands }) => `attention_${operands.q!.dtype}_rows`,
  build,
});
