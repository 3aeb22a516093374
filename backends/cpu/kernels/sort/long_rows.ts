// Sorts rows that are too long for one thread. Each pass counts the digits of every run, works out the places, and
// moves the elements there.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { forRange, local, when } from "../../wasm/function.ts";
import { load } from "../../wasm/memory.ts";
import { type CpuView, defineKernel } from "../define.ts";
import { unravel } from "../tasks.ts";
import type { Temporary } from "../temporaries.ts";
import { Keys, type Order } from "./keys.ts";
import { type Items, RadixPass } from "./radix.ts";

/** Dense matrices of one shape. */
export interface Rows {
  readonly values: CpuView;
  readonly indices?: CpuView;
}

interface Form extends Order {
  readonly stage: "count" | "accumulate" | "scatter";
  readonly readsIndices: boolean;
  readonly writesIndices: boolean;
}

interface Args {
  readonly from: Rows;
  readonly to: Rows;
  /** Of shape [rows, runs, digits]. */
  readonly tables: CpuView;
  readonly shift: number;
}

function digitBitsOf({ dtype }: Order): number {
  return DTYPES[dtype].bytes < 4 ? 8 : 11;
}

const launch = defineKernel<Form, Args>({
  build(k, form) {
    const keys = new Keys(form), digitBits = digitBitsOf(form), tableBytes = 4 << digitBits;
    const length = k.int(({ from }) => from.values.shape[1]), runs = k.int(({ tables }) => tables.shape[1]);
    const [row, run] = form.stage === "accumulate" ? [k.task, int(0)] : unravel(k.task, [0, runs]);
    const table = local(k.address((args) => args.tables).add(row.mul(runs).add(run).mul(tableBytes)));
    const pass = new RadixPass(keys, digitBits, k.int((args) => args.shift), table);
    const rowOf = (pick: (args: Args) => CpuView, bytes: number): Expression =>
      local(k.address(pick).add(row.mul(length).mul(bytes)));
    const itemsOf = (side: "from" | "to", indexed: boolean): Items => ({
      values: rowOf((args) => args[side].values, keys.bytes),
      indices: indexed ? rowOf((args) => args[side].indices!, 4) : undefined,
    });
    const from = itemsOf("from", form.readsIndices),
      span = k.int(({ from, tables }) => Math.ceil(from.values.shape[1] / tables.shape[1]));
    const start = local(run.mul(span)), end = local(start.add(span).min(length));
    if (form.stage === "count") return pass.count(from.values, start, end);
    if (form.stage === "scatter") return pass.scatter(from, itemsOf("to", form.writesIndices), start, end);
    // The flag says that the pass has anything to do: not all elements have the first one's digit.
    const entry = pass.entryOf(keys.load(from.values)), alike = local(0);
    forRange(0, runs, 1, (own) => alike.increase(load("int32", entry.add(own.mul(tableBytes)))));
    when(alike.ne(length), () => k.raiseFlag());
    pass.accumulate(runs);
  },
});

const MIN_RUN = 2 ** 15;

/** Sorts each row of `input`, with indices if `target` has them. The result is `target` or a temporary. */
export function sortLongRows(order: Order, input: CpuView, target: Rows, temporary: Temporary): Rows {
  const cpu = input.storage.backend as Cpu, { dtype, shape } = input, [rows, length] = shape;
  const digitBits = digitBitsOf(order), passes = Math.ceil(8 * DTYPES[dtype].bytes / digitBits);
  // One thread too gets several runs, since a running task is not optimised.
  const runs = Math.min(Math.ceil(length / MIN_RUN), Math.ceil(Math.max(16, 2 * cpu.maxThreads) / rows));
  const tables = temporary("int32", [rows, runs, 2 ** digitBits]),
    writesIndices = target.indices !== undefined;
  const spare = { values: temporary(dtype, shape), indices: target.indices && temporary("int32", shape) };
  let from: Rows = { values: input }, [to, next] = passes % 2 === 1 ? [target, spare] : [spare, target];
  for (let pass = 0; pass < passes; pass++) {
    const form = { ...order, readsIndices: from.indices !== undefined, writesIndices };
    const args = { from, to, tables, shift: pass * digitBits };
    launch(cpu, { ...form, stage: "count" }, args, rows * runs);
    const matters = launch(cpu, { ...form, stage: "accumulate" }, args, rows);
    if (!matters && (from.values !== input || pass < passes - 1)) continue;
    launch(cpu, { ...form, stage: "scatter" }, args, rows * runs);
    [from, to, next] = [to, next, to];
  }
  return from;
}
