// Sums float32 terms by index in one pass, where the GPU has 64-bit atomics. A slot has an integer for each band of
// exponents, wide enough for the exact sum of all terms, and a word of marks for what integers cannot hold.
import { sizeOf } from "../../../../dispatch/layout.ts";
import { forRange, returnIf, when } from "../../../../compiler/ir/control.ts";
import { type Memory, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import {
  formatOf,
  fromBits,
  hasSign,
  isFinite,
  isNan,
  magnitudeBits,
} from "../../../../compiler/numerics/format.ts";
import { exponentOf, significandOf } from "../../../../compiler/numerics/soft_float.ts";
import type { Binding } from "../../runtime/buffers.ts";
import type { GpuView } from "../access.ts";
import { defineKernel, WORKGROUP_SIZE } from "../define.ts";
import type { Workspace } from "../workspace.ts";

const { fractionBits, bias } = formatOf("float32");

/** The terms have cancelled or were +0, and so give no -0; and infinities, of which NaN counts as both. */
const MARKS = { zero: 1, up: 2, down: 4 } as const;

/** How many exponents a band has, so that `count` terms cannot overflow it, and a slot's words: marks, then bands. */
export function bandsFor(count: number): { width: number; words: number } {
  const width = 63 - fractionBits - Math.ceil(Math.log2(count));
  return { width, words: 1 + Math.ceil(2 * bias / width) };
}

/** Each word of the slots is a plane of `totals`, so only the bands in use take room in the cache. */
export function addToBand(totals: Memory, slots: Value, width: Value, slot: Value, term: Value): void {
  const negative = hasSign(term), magnitude = magnitudeBits(term), marks = variable(constant("uint32", 0));
  when(isFinite(term).and(magnitude.ne(0)), () => {
    const exponent = exponentOf(magnitude).sub(1), band = exponent.div(width);
    const size = significandOf(magnitude).cast("uint64").shl(exponent.sub(band.mul(width)));
    const amount = negative.select(size.neg(), size);
    const total = totals.atomic("add", band.add(1).mul(slots).add(slot), amount).add(amount);
    marks.set(total.eq(0).select(MARKS.zero, marks.get()));
  }, () => {
    const mark = (value: number): Value => constant("uint32", value);
    const infinite = isNan(term).select(MARKS.up | MARKS.down, negative.select(mark(MARKS.down), MARKS.up));
    marks.set(isFinite(term).select(negative.select(mark(0), MARKS.zero), infinite));
  });
  when(marks.get().ne(0), () => void totals.atomic("or", slot, marks.get().cast("uint64")));
}

interface Args {
  readonly totals: Binding;
  readonly output: Binding;
  readonly slots: number;
  readonly width: number;
  readonly words: number;
}

const launch = defineKernel<null, Args>({
  name: () => "joinBands",
  build(k) {
    const totals = k.input("totals", "int64", (args) => args.totals);
    const output = k.output("output", "float32", (args) => args.output);
    const [slots, words] = (["slots", "words"] as const).map((name) => k.index(name, (args) => args[name]));
    const step = k.uniform("step", "float64", (args) => 2 ** args.width), slot = k.globalThread();
    returnIf(slot.ge(slots));
    const marks = totals.load(slot).cast("uint32"), touched = variable(marks.ne(0));
    const sum = variable(constant("float64", 0));
    forRange(1, words, 1, (i) => {
      const band = totals.load(words.sub(i).mul(slots).add(slot));
      touched.set(touched.get().or(band.ne(0)));
      sum.set(sum.get().fastMul(step).fastAdd(band.cast("float64")));
    });
    const { sign, infinity, nan } = formatOf("float32");
    const [up, down] = [MARKS.up, MARKS.down].map((mark) => marks.and(mark).ne(0));
    const special = up.select(
      down.select(constant("uint32", nan), infinity),
      down.select(constant("uint32", sign | infinity), sign),
    );
    const finite = sum.get().fastMul(2 ** (1 - bias - fractionBits)).cast("float32");
    output.store(slot, touched.get().and(up.or(down).not()).select(finite, fromBits("float32", special)));
  },
});

/** Rounds each slot's sum into `output`, which is dense. */
export function joinBands(space: Workspace, totals: GpuView, width: number, output: GpuView): void {
  const slots = sizeOf(output.shape), [words] = totals.shape;
  const args = { totals: space.bind(totals), output: space.bind(output), slots, width, words };
  launch(space.gpu, null, args, Math.ceil(slots / WORKGROUP_SIZE));
}
