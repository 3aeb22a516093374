// Running totals and extremes, and the steps of a running count. A long scan is cut into stretches, each of which
// starts from the total of those before it.
import { type DType, DTYPES, isFloat, isHalf, isSigned, RANGES } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import type { AxisAttributes } from "../../../dispatch/stubs.ts";
import { viewOver } from "../../../dispatch/view.ts";
import type { Reducer } from "../../../compiler/folds.ts";
import { REDUCERS, total, wideTotal } from "../reducers.ts";
import type { Cpu } from "../runtime/cpu.ts";
import { type Expression, instruction, literal } from "../wasm/expression.ts";
import { forRange, local, when } from "../wasm/function.ts";
import { load, store, valueTypeOf } from "../wasm/memory.ts";
import { type CpuKernel, type CpuView, defineKernel } from "./define.ts";
import { copyInto, dense } from "./map.ts";
import { reduceInto } from "./reduce/mod.ts";
import { eachItem, type Share, shareOut, unravel } from "./tasks.ts";
import { withTemporaries } from "./temporaries.ts";

type Op = "cumsum" | "cumprod" | "cummax" | "cummin";

interface Form {
  readonly op: Op;
  /** Not a 16-bit float. */
  readonly dtype: DType;
  readonly byColumns: boolean;
  readonly carries: boolean;
}

/** An item is one outer block, one stretch and one band of columns. The views are dense, and may be the same. */
interface Args {
  readonly input: CpuView;
  readonly output: CpuView;
  /** [outer, length, inner] */
  readonly shape: readonly number[];
  readonly stretch: number;
  /** Of shape [outer, stretches - 1, inner]: the total up to the end of each stretch. */
  readonly carries: CpuView | undefined;
  readonly share: Share;
}

const BAND = 512;

/** What a scan keeps from one element to the next: the total and, for a float64 sum, what it has rounded away. */
function fieldsOf({ op, dtype }: Pick<Form, "op" | "dtype">): DType[] {
  return op !== "cumsum" || !isFloat(dtype) ? [dtype] : dtype === "float64" ? [dtype, dtype] : ["float64"];
}

function identityOf({ op, dtype }: Form): number | bigint {
  if (op === "cumsum" || op === "cumprod") return op === "cumsum" ? -0 : 1;
  return (isFloat(dtype) ? [-Infinity, Infinity] : RANGES[dtype])[op === "cummax" ? 0 : 1];
}

function combine({ op, dtype }: Form, a: Expression, b: Expression): Expression {
  if (op === "cumsum" || op === "cumprod") return op === "cumsum" ? a.add(b) : a.mul(b);
  if (isFloat(dtype)) return instruction(a.type, `${a.type}.${op === "cummax" ? "max" : "min"}`, [a, b]);
  const rises = isSigned(dtype) ? a.ltSigned(b) : a.lt(b);
  return op === "cummax" ? rises.select(b, a) : rises.select(a, b);
}

function mergerOf(op: Op, dtype: DType): Reducer {
  if (op !== "cumsum") return op === "cummax" ? REDUCERS.max : REDUCERS.min;
  return dtype === "float32" ? wideTotal : dtype === "float64" ? REDUCERS.sum : total;
}

function step(
  form: Form,
  [before, lost]: readonly Expression[],
  element: Expression,
): { state: Expression[]; shown: Expression } {
  const term = local(element.to(before.type)),
    sum = local(combine(form, before, term));
  if (!lost) return { state: [sum], shown: sum.to(element.type) };
  const taken = local(sum.sub(before)),
    error = local(lost.add(before.sub(sum.sub(taken)).add(term.sub(taken))));
  // Beside an infinite sum the error is NaN, and adding a zero would lose the sign of -0.
  return { state: [sum, error], shown: error.eq(error).and(error.ne(0)).select(sum.add(error), sum) };
}

const launch = defineKernel<Form, Args>({
  build(k, form) {
    const { dtype } = form, { bytes } = DTYPES[dtype], fields = fieldsOf(form);
    const [outer, length, inner] = [0, 1, 2].map((axis) => k.int(({ shape }) => shape[axis]));
    const stretch = k.int((args) => args.stretch),
      stretches = k.int((args) => Math.ceil(args.shape[1] / args.stretch));
    const input = k.address((args) => args.input), output = k.address((args) => args.output);
    const bands = k.int(({ shape }) => Math.ceil(shape[2] / BAND));
    eachItem(k, (item) => {
      const [block, part, band] = unravel(item, [outer, stretches, bands]);
      const first = local(part.mul(stretch)), column = local(band.mul(BAND));
      const at = local(block.mul(length).add(first).mul(inner).add(column).mul(bytes));
      const rows = local(length.sub(first).min(stretch)), columns = local(inner.sub(column).min(BAND));
      const start = (own: Expression | number): Expression[] => {
        const state = fields.map((field, i) =>
          local(literal(valueTypeOf(field), i === 0 ? identityOf(form) : 0))
        );
        if (!form.carries) return state;
        const place = block.mul(stretches.sub(1)).add(part).sub(1).mul(inner).add(column).add(own);
        when(
          part,
          () =>
            state[0].set(
              load(fields[0], k.address((args) => args.carries!).add(place.mul(DTYPES[fields[0]].bytes))),
            ),
        );
        return state;
      };
      const advance = (state: readonly Expression[], place: Expression): Expression[] => {
        const { state: next, shown } = step(form, state, load(dtype, input.add(place)));
        store(dtype, output.add(place), shown);
        return next;
      };
      if (!form.byColumns) {
        const state = start(0).map(local);
        return forRange(
          at,
          at.add(rows.mul(bytes)),
          bytes,
          (place) => advance(state, place).forEach((value, i) => state[i].set(value)),
        );
      }
      const keep = (own: Expression, state: readonly Expression[]): void =>
        state.forEach((value, i) => store(fields[i], k.scratch.add(own.mul(16)), value, 8 * i));
      forRange(0, columns, 1, (own) => keep(own, start(own)));
      forRange(0, rows, 1, () => {
        forRange(0, columns, 1, (own) => {
          const state = fields.map((field, i) => local(load(field, k.scratch.add(own.mul(16)), 8 * i)));
          keep(own, advance(state, local(at.add(own.mul(bytes)))));
        });
        at.increase(inner.mul(bytes));
      });
    });
  },
});

/** With fewer blocks and bands than this, a scan is cut into stretches of so many elements. */
const ENOUGH_ITEMS = 8, STRETCH_ELEMENTS = 2 ** 15;

function scan(op: Op, input: CpuView, output: CpuView, shape: readonly number[]): void {
  const cpu = output.storage.backend as Cpu, [outer, length, inner] = shape, { dtype } = output;
  const bands = Math.ceil(inner / BAND),
    band = Math.min(inner, BAND),
    wanted = Math.ceil(STRETCH_ELEMENTS / band);
  // A product stays whole: apart, one stretch might overflow and another vanish.
  const stretch = op !== "cumprod" && outer * bands < ENOUGH_ITEMS && length > 4 * wanted ? wanted : length;
  const stretches = Math.ceil(length / stretch),
    share = shareOut(outer * stretches * bands, stretch * band + 10);
  withTemporaries(cpu, (temporary) => {
    const carries = stretches > 1
      ? temporary(fieldsOf({ op, dtype })[0], [outer, stretches - 1, 1, inner])
      : undefined;
    if (carries) {
      const strides = [length * inner, stretch * inner, inner, 1], { offset, storage } = input;
      const earlier = viewOver(storage, dtype, { shape: carries.shape.with(2, stretch), strides, offset });
      reduceInto(mergerOf(op, dtype), earlier, [2], carries);
      scan(op, carries, carries, [outer, stretches - 1, inner]);
    }
    const form = { op, dtype, byColumns: inner > 1, carries: carries !== undefined };
    launch(cpu, form, { input, output, shape, stretch, carries, share }, share.tasks);
  });
}

export function scanKernel(op: Op): CpuKernel<AxisAttributes> {
  return ({ backend, inputs, outputs: [output], attributes: { axis } }) =>
    withTemporaries(backend, (temporary) => {
      const { shape, dtype } = output, work = isHalf(dtype) ? temporary("float32", shape) : output;
      // An input that needs a copy gets it where the results will be.
      const input = dense(inputs[0] as CpuView, work.dtype, () => work);
      scan(op, input, work, [sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1))]);
      if (work !== output) copyInto(work, output);
    });
}

const STEPS_PER_ITEM = 1024;

const launchSteps = defineKernel<
  null,
  { readonly counts: CpuView; readonly output: CpuView; readonly share: Share }
>({
  build(k) {
    const counts = k.address((args) => args.counts), output = k.address((args) => args.output);
    const size = k.int((args) => args.counts.shape[0]);
    eachItem(k, (item) => {
      const first = local(item.mul(STEPS_PER_ITEM));
      const before = local(first.eq(0).select(0, load("int32", counts.add(first.mul(4)).sub(4))));
      forRange(first, first.add(STEPS_PER_ITEM).min(size), 1, (at) => {
        const count = local(load("int32", counts.add(at.mul(4))));
        // A store in vain costs less than a branch that cannot be foreseen.
        store("int32", count.ne(before).select(output.add(before.mul(4)), k.scratch), at);
        before.set(count);
      });
    });
  },
});

/** Finds the places at which a running count goes up. */
export const findSteps: CpuKernel = ({ backend, inputs, outputs: [output] }) => {
  const counts = inputs[0] as CpuView,
    share = shareOut(Math.ceil(counts.shape[0] / STEPS_PER_ITEM), STEPS_PER_ITEM);
  launchSteps(backend as Cpu, null, { counts, output, share }, share.tasks);
};
