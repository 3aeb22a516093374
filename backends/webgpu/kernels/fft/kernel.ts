// One pass of a transform. A workgroup takes a few columns. Its threads keep the points in registers, and trade them
// through shared memory between stages.
import { sizeOf } from "../../../../dispatch/layout.ts";
import { Butterflies, type Pair } from "../../../../compiler/fft/butterflies.ts";
import {
  declareColumns,
  formKey,
  formOf,
  type PassForm,
  type Start,
} from "../../../../compiler/fft/columns.ts";
import { type Precision, stagesOf } from "../../../../compiler/fft/plan.ts";
import type { PassCall } from "../../../../compiler/fft/transform.ts";
import { builtin, range, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { Access } from "../access.ts";
import { defineKernel, type KernelBuilder, WORKGROUP_SIZE } from "../define.ts";
import type { Workspace } from "../workspace.ts";
import { declareTrade, modulo, onlyIf, type Point, Share, tilePoints } from "./shares.ts";

/** Whole rows gain nothing from company, and smaller workgroups wait less at their barriers. */
const ROW_THREADS = 64;

interface Form extends PassForm {
  /** For each end, whether neighbouring threads take neighbouring columns, or else points of one column. */
  readonly across: readonly boolean[];
}

interface Args extends PassCall<GpuMemory> {
  readonly input: Access;
  readonly output: Access;
}

/** The columns of a workgroup, and the threads of each. */
function tileOf({ dtype, radices, across }: Form): { width: number; team: number } {
  const points = sizeOf(radices), team = Math.min(points / radices[0], WORKGROUP_SIZE);
  const threads = across[0] || across[1] ? WORKGROUP_SIZE : Math.max(team, ROW_THREADS);
  const most = Math.min(threads / team, radices.length > 1 ? tilePoints(dtype) / points : Infinity);
  return { width: 2 ** Math.floor(Math.log2(most)), team };
}

function butterfliesIn(dtype: Precision): Butterflies<Value> {
  return new Butterflies<Value>({
    constant: (value) => constant(dtype, value),
    add: (a, b) => a.fastAdd(b),
    sub: (a, b) => a.fastSub(b),
    mul: (a, b) => a.fastMul(b),
    addProduct: (sum, a, b) => sum.fastAdd(a.fastMul(b)),
    subProduct: (sum, a, b) => sum.fastSub(a.fastMul(b)),
  });
}

function loadPair(memory: Memory, index: Value): Pair<Value> {
  const parts = localArray(memory.type, 2);
  memory.loadVector(index, parts);
  return [parts.load(0), parts.load(1)];
}

function storePair(memory: Memory, index: Value, x: Pair<Value>): void {
  const parts = localArray(memory.type, 2);
  x.forEach((part, i) => parts.store(i, part));
  memory.storeVector(index, parts);
}

/** A table fits a binding, but the slab that it lies in may be longer. */
function declareTable(
  k: KernelBuilder<Args>,
  name: string,
  dtype: Precision,
  get: (args: Args) => GpuMemory,
): Memory {
  const { maxBindingBytes } = k.abilities;
  return k.input(name, dtype, (args) => {
    const memory = get(args);
    return { memory, byteOffset: 0, byteLength: Math.min(memory.slab!.size, maxBindingBytes) };
  });
}

/** What both ends do to a point. */
function declareEnd(k: KernelBuilder<Args>, form: Form, name: "source" | "target") {
  const { short, factors, edges, swaps } = form[name], access = name === "source" ? "input" : "output";
  const table = factors && declareTable(k, "factors", form.dtype, (args) => args[name].factors!);
  const count = k.index("count", (args) => args[name].view.shape[1]);
  const middle = k.index("middle", (args) => args[name].middle ?? 0);
  return {
    offset: k.index("offset", (args) => args[access].offset / args[name].view.shape[3]),
    has: (point: Value): Value | undefined => short ? point.lt(count) : undefined,
    swap: ([re, im]: Pair<Value>): Pair<Value> => swaps ? [im, re] : [re, im],
    /** The first and the middle point lose their imaginary parts, and their real ones are multiplied. */
    trimEdges([re, im]: Pair<Value>, point: Value, factor: number): Pair<Value> {
      if (!edges) return [re, im];
      const isEdge = point.eq(0).or(point.eq(middle));
      return [isEdge.select(re.fastMul(factor), re), isEdge.select(constant(form.dtype, 0), im)];
    },
    weigh: (x: Pair<Value>, point: Value): Pair<Value> =>
      table ? butterfliesIn(form.dtype).times(x, loadPair(table, point)) : x,
  };
}

function declareSource(k: KernelBuilder<Args>, form: Form): (place: Start<Value>) => Pair<Value> {
  const input = k.input("input", form.dtype, (args) => args.input), end = declareEnd(k, form, "source");
  const zero = constant(form.dtype, 0);
  return ({ point, at }) => {
    const index = end.offset.add(at), isPresent = end.has(point);
    const given: Pair<Value> = form.source.real ? [input.load(index), zero] : loadPair(input, index);
    const x = end.weigh(end.trimEdges(given, point, 0.5), point);
    return end.swap(isPresent ? [isPresent.select(x[0], zero), isPresent.select(x[1], zero)] : x);
  };
}

function declareTarget(k: KernelBuilder<Args>, form: Form): (place: Start<Value>, x: Pair<Value>) => void {
  const output = k.output("output", form.dtype, (args) => args.output), end = declareEnd(k, form, "target");
  const scale = k.uniform("scale", form.dtype, ({ target }) => target.scale ?? 1);
  return ({ point, at }, x) =>
    onlyIf(end.has(point), () => {
      const results = end.trimEdges(end.weigh(end.swap(x), point), point, 1), index = end.offset.add(at);
      if (form.target.real) return output.store(index, results[0].fastMul(scale));
      storePair(output, index, [results[0].fastMul(scale), results[1].fastMul(scale)]);
    });
}

function build(k: KernelBuilder<Args>, form: Form): void {
  const { dtype, radices, across } = form, points = sizeOf(radices), { width, team } = tileOf(form);
  const math = butterfliesIn(dtype), thread = builtin("thread"), first = builtin("workgroupIndex").mul(width);
  const twiddles = declareTable(k, "twiddles", dtype, (args) => args.twiddles);
  const read = declareSource(k, form), write = declareTarget(k, form);
  const one = across[0] || across[1] ? undefined : constant("uint32", 1);
  const { steps, locate } = declareColumns<Value>(
    (get) => k.index("size", get),
    (value) => value,
    points,
    one,
  );
  // All of a thread's points share the first sum, and all threads the second product.
  const advance = (start: Start<Value>, step: Start<Value>, { base, ahead }: Point): Start<Value> => ({
    point: start.point.add(base.mul(step.point)).add(ahead.mul(step.point)),
    at: start.at.add(base.mul(step.at)).add(ahead.mul(step.at)),
  });
  k.workgroupSize = width * team;

  const shares = stagesOf(radices).map((stage, i) =>
    across[i === radices.length - 1 ? 1 : 0]
      ? new Share(form, stage, team, modulo(thread, width), thread.div(width))
      : new Share(form, stage, team, thread.div(team), modulo(thread, team))
  );
  const trade = declareTrade(form, width, across[0]);

  const { source, fine, coarse } = locate(first.add(shares[0].column));
  shares[0].eachPoint("read", (point, register) => {
    const x = read(advance(source, steps.source, point)), { base, ahead } = point;
    const twiddle = form.isLater && math.times(
      loadPair(twiddles, coarse.add(base).add(ahead)),
      loadPair(twiddles, fine.add(base.mul(steps.fine)).add(ahead.mul(steps.fine))),
    );
    shares[0].set(register, twiddle ? math.times(x, twiddle) : x);
  });
  shares.forEach((share, i) => {
    const { radix, before, twiddles: start } = share.stage;
    if (i > 0) trade(shares[i - 1], share);
    share.eachButterfly((j, first) => {
      const x = range(radix).map((r) => share.get(first.add(r))), own = modulo(j, before);
      const turned = x.map((point, r) =>
        i > 0 && r > 0 ? math.times(point, loadPair(twiddles, own.add(start + (r - 1) * before))) : point
      );
      math.transform(turned).forEach((result, r) => share.set(first.add(r), result));
    });
  });
  const last = shares.at(-1)!, column = first.add(last.column), { target } = locate(column);
  when(column.lt(k.index("columns", (args) => args.columns)), () => {
    last.eachPoint(
      "written",
      (point, register) => write(advance(target, steps.target, point), last.get(register)),
    );
  });
}

const launch = defineKernel<Form, Args>({
  name: ({ dtype, radices }) => `fft_${dtype}_${radices.join("_")}`,
  key: (form) => `${formKey(form)} ${form.across}`,
  build,
});

export function runPass(space: Workspace, call: PassCall<GpuMemory>): void {
  const { pass, length, columns, source, target, twiddles } = call, isInner = source.view.shape[2] > 1;
  const isShort = pass.radices.length === 1;
  const across = [isShort || isInner || pass.points < length, isShort || isInner || pass.before > 1];
  const form = { ...formOf(call), across }, input = space.bind(source.view), output = space.bind(target.view);
  const args = { pass, length, columns, source, target, twiddles, input, output };
  launch(space.gpu, form, args, Math.ceil(columns / tileOf(form).width));
}
