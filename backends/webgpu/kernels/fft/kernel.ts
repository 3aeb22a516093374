// One pass of a transform. A workgroup takes a few columns. Its threads keep the points in registers, and trade them
// through shared memory between stages: the real parts first, then the imaginary ones, so that twice as many fit.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import { Butterflies, type Pair } from "../../../../compiler/fft/butterflies.ts";
import {
  declareColumns,
  formKey,
  formOf,
  type PassForm,
  type Start,
} from "../../../../compiler/fft/columns.ts";
import { type Precision, type Stage, stagesOf } from "../../../../compiler/fft/plan.ts";
import type { PassCall } from "../../../../compiler/fft/transform.ts";
import { barrier, builtin, range, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, sharedArray } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Binding, GpuMemory } from "../../runtime/buffers.ts";
import type { Access } from "../access.ts";
import { defineKernel, type KernelBuilder, WORKGROUP_SIZE } from "../define.ts";
import type { Workspace } from "../workspace.ts";

/** What core WebGPU has. Twice as much was no faster. */
const SHARED_BYTES = 2 ** 14;
/** Whole rows gain nothing from company, and smaller workgroups wait less at their barriers. */
const ROW_THREADS = 128;

interface Form extends PassForm {
  /** For each end, whether neighbouring threads take neighbouring columns, or else points of one column. */
  readonly across: readonly boolean[];
}

interface Args extends PassCall<GpuMemory> {
  readonly input: Access;
  readonly output: Access;
}

/** The most points that a workgroup can hold. */
export function tilePoints(dtype: Precision): number {
  return SHARED_BYTES / DTYPES[dtype].bytes;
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

function loadPair(buffer: Memory, index: Value): Pair<Value> {
  const parts = localArray(buffer.type, 2);
  buffer.loadVector(index, parts);
  return [parts.load(0), parts.load(1)];
}

const modulo = (x: Value, n: number): Value => x.sub(x.div(n).mul(n));
const whole = (memory: GpuMemory): Binding => ({ memory, byteOffset: 0, byteLength: memory.slab!.size });

/** What both ends do to a point. */
function declareEnd(k: KernelBuilder<Args>, form: Form, name: "source" | "target") {
  const { short, factors } = form[name], access = name === "source" ? "input" : "output";
  const table = factors && k.input("factors", form.dtype, (args) => whole(args[name].factors!));
  const count = k.index("count", (args) => args[name].view.shape[1]);
  const swaps = k.uniform("swaps", "bool", (args) => Number(args[name].swaps ?? false));
  return {
    offset: k.index("offset", (args) => args[access].offset / args[name].view.shape[3]),
    has: (point: Value): Value | undefined => short ? point.lt(count) : undefined,
    swap: ([re, im]: Pair<Value>): Pair<Value> => [swaps.select(im, re), swaps.select(re, im)],
    weigh: (x: Pair<Value>, point: Value): Pair<Value> =>
      table ? butterfliesIn(form.dtype).times(x, loadPair(table, point)) : x,
  };
}

function declareSource(k: KernelBuilder<Args>, form: Form): (place: Start<Value>) => Pair<Value> {
  const input = k.input("input", form.dtype, (args) => args.input), end = declareEnd(k, form, "source");
  const middle = k.index("middle", ({ source }) => source.middle ?? 0), zero = constant(form.dtype, 0);
  return ({ point, at }) => {
    const index = end.offset.add(at), isPresent = end.has(point);
    let x: Pair<Value> = form.source.real ? [input.load(index), zero] : loadPair(input, index);
    if (form.source.halves) {
      const isEdge = point.eq(0).or(point.eq(middle));
      x = [isEdge.select(x[0].fastMul(0.5), x[0]), isEdge.select(zero, x[1])];
    }
    x = end.weigh(x, point);
    return end.swap(isPresent ? [isPresent.select(x[0], zero), isPresent.select(x[1], zero)] : x);
  };
}

function declareTarget(k: KernelBuilder<Args>, form: Form): (place: Start<Value>, x: Pair<Value>) => void {
  const output = k.output("output", form.dtype, (args) => args.output), end = declareEnd(k, form, "target");
  const scale = k.uniform("scale", form.dtype, ({ target }) => target.scale ?? 1);
  return ({ point, at }, x) =>
    onlyIf(end.has(point), () => {
      const results = end.weigh(end.swap(x), point), index = end.offset.add(at);
      if (form.target.real) return output.store(index, results[0].fastMul(scale));
      const parts = localArray(form.dtype, 2);
      results.forEach((part, i) => parts.store(i, part.fastMul(scale)));
      output.storeVector(index, parts);
    });
}

function onlyIf(condition: Value | undefined, then: () => void): void {
  if (condition) when(condition, then);
  else then();
}

/** A thread's share of a stage: some butterflies of one of the workgroup's columns. */
class Share {
  readonly parts: readonly Memory[];
  readonly butterflies: number;
  readonly rounds: number;

  constructor(
    form: Form,
    readonly stage: Stage,
    readonly team: number,
    readonly column: Value,
    readonly member: Value,
  ) {
    this.butterflies = sizeOf(form.radices) / stage.radix;
    this.rounds = Math.ceil(this.butterflies / team);
    this.parts = range(2).map(() => localArray(form.dtype, this.rounds * stage.radix, "points"));
  }

  /** `first` is the butterfly's first register. */
  eachButterfly(visit: (j: Value, first: Value) => void): void {
    const { rounds, team, butterflies } = this;
    repeat(rounds, (round) => {
      const j = this.member.add(round.mul(team));
      onlyIf(
        rounds * team > butterflies ? j.lt(butterflies) : undefined,
        () => visit(j, round.mul(this.stage.radix)),
      );
    });
  }

  /** Visits the points of the column that the thread reads, or those that it writes. */
  eachPoint(side: "read" | "written", visit: (point: Value, register: Value) => void): void {
    const { radix, before } = this.stage, step = side === "read" ? this.butterflies : before;
    this.eachButterfly((j, first) => {
      const start = side === "read" ? j : j.div(before).mul(before * radix).add(modulo(j, before));
      repeat(radix, (r) => visit(start.add(r.mul(step)), first.add(r)));
    });
  }

  get(register: Value): Pair<Value> {
    return [this.parts[0].load(register), this.parts[1].load(register)];
  }

  set(register: Value, x: Pair<Value>): void {
    this.parts.forEach((part, i) => part.store(register, x[i]));
  }
}

/** Mixes higher bits into the five that pick a bank of shared memory, so that strides of a power of two spread out. */
function spread(index: Value): Value {
  return index.xor(index.shr(4).and(31));
}

function build(k: KernelBuilder<Args>, form: Form): void {
  const { dtype, radices, across } = form, points = sizeOf(radices), { width, team } = tileOf(form);
  const math = butterfliesIn(dtype), thread = builtin("thread"), first = builtin("workgroupIndex").mul(width);
  const twiddles = k.input("twiddles", dtype, (args) => whole(args.twiddles));
  const read = declareSource(k, form), write = declareTarget(k, form);
  const { steps, locate } = declareColumns<Value>((get) => k.index("size", get), (value) => value, points);
  const advance = (start: Start<Value>, step: Start<Value>, r: Value): Start<Value> => ({
    point: start.point.add(r.mul(step.point)),
    at: start.at.add(r.mul(step.at)),
  });
  k.workgroupSize = width * team;

  const shares = stagesOf(radices).map((stage, i) =>
    across[i === radices.length - 1 ? 1 : 0]
      ? new Share(form, stage, team, modulo(thread, width), thread.div(width))
      : new Share(form, stage, team, thread.div(team), modulo(thread, team))
  );
  const shared = sharedArray(dtype, Math.ceil(width * points / 32) * 32);
  const cell = ({ column }: Share, r: Value): Value =>
    spread(across[0] ? r.mul(width).add(column) : column.mul(points).add(r));

  const { source, fine, coarse } = locate(first.add(shares[0].column));
  shares[0].eachPoint("read", (r, register) => {
    const x = read(advance(source, steps.source, r));
    const twiddle = form.isLater &&
      math.times(loadPair(twiddles, coarse.add(r)), loadPair(twiddles, fine.add(r.mul(steps.fine))));
    shares[0].set(register, twiddle ? math.times(x, twiddle) : x);
  });
  shares.forEach((share, i) => {
    const { radix, before, twiddles: start } = share.stage, former = shares[i - 1];
    for (const part of former ? [0, 1] : []) {
      if (i > 1 || part > 0) barrier();
      former.eachPoint("written", (r, at) => shared.store(cell(former, r), former.parts[part].load(at)));
      barrier();
      share.eachPoint("read", (r, at) => share.parts[part].store(at, shared.load(cell(share, r))));
    }
    share.eachButterfly((j, first) => {
      const x = range(radix).map((r) => share.get(first.add(r))), own = modulo(j, before);
      const turned = x.map((point, r) =>
        former && r > 0 ? math.times(point, loadPair(twiddles, own.add(start + (r - 1) * before))) : point
      );
      math.transform(turned).forEach((result, r) => share.set(first.add(r), result));
    });
  });
  const last = shares.at(-1)!, column = first.add(last.column), { target } = locate(column);
  when(column.lt(k.index("columns", (args) => args.columns)), () => {
    last.eachPoint("written", (r, register) => write(advance(target, steps.target, r), last.get(register)));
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
