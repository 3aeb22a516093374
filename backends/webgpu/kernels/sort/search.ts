// A binary search for each value, on the keys that sorting uses.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import type { SearchAttributes } from "../../../../dispatch/stubs.ts";
import { breakIf, builtin, loop, range, when } from "../../../../compiler/ir/control.ts";
import { variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { isNan, orderedInteger } from "../../../../compiler/numerics/format.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { Access, GpuView } from "../access.ts";
import { defineKernel, WORKGROUP_SIZE } from "../define.ts";
import { copyInto, withWorkspace } from "../workspace.ts";
import { inBatches, reshaped } from "./batches.ts";
import { bitsOf, declareKeys, type Ordering, orderingOf } from "./keys.ts";

interface Search {
  readonly ordering: Ordering;
  readonly sorted: Access;
  readonly values: Access;
  readonly places: Access;
  readonly length: number;
  readonly size: number;
  readonly right: boolean;
}

/** A thread's searches are independent, so their loads overlap. */
const SEARCHES = 4;

const launch = defineKernel<{ stored: DType; guesses: boolean }, Search>({
  name: ({ stored, guesses }) => `searchsorted_${guesses ? "even_" : ""}${stored}`,
  build(k, { stored, guesses }) {
    const { type } = orderingOf(stored, false), keyOf = declareKeys(k, type);
    const sorted = k.input("sorted", stored, (args) => args.sorted);
    const values = k.input("values", stored, (args) => args.values);
    const places = k.output("places", "uint32", (args) => args.places);
    const offset = k.index("offset", (args) => args.sorted.offset);
    const stride = k.index("stride", (args) => args.sorted.strides[0]);
    const right = k.index("right", (args) => Number(args.right)).ne(0);
    const size = k.index("size", (args) => args.size), length = k.index("length", (args) => args.length);
    const from = k.index("from", (args) => args.values.offset),
      to = k.index("to", (args) => args.places.offset);
    const elementAt = (place: Value): Value => sorted.load(offset.add(place.mul(stride)));
    const precedes = (place: Value, key: Value): Value => {
      const probe = keyOf(elementAt(place).cast(type));
      return probe.lt(key).or(right.and(probe.eq(key)));
    };

    const start = builtin("workgroupIndex").mul(WORKGROUP_SIZE * SEARCHES).add(builtin("thread"));
    const searches = range(SEARCHES).map((i) => {
      const at = start.add(i * WORKGROUP_SIZE), value = values.load(at.min(size.sub(1)).add(from));
      return { at, value, found: variable(constant("uint32", 0)) };
    });

    /** Each place lies from `found` to `left` beyond it. All searches take the same steps, without a branch. */
    function bisect(): void {
      const left = variable(length);
      const keys = searches.map(({ value }) => keyOf(value.cast(type)));
      for (const { found } of searches) found.set(constant("uint32", 0));
      loop(() => {
        breakIf(left.get().eq(0));
        const half = left.get().shr(1), step = left.get().sub(half);
        searches.forEach(({ found }, i) =>
          found.set(precedes(found.get().add(half), keys[i]).select(found.get().add(step), found.get()))
        );
        left.set(half);
      });
    }

    /**
     * Takes the elements to be evenly spaced floats, and gives whether the two around each place bear that out. It is
     * bound by arithmetic, so it has quicker keys, which hold where no element is NaN.
     */
    function guess(): Value {
      const floatAt = (place: Value): Value => elementAt(place).bitcast("float32");
      const last = length.sub(1), first = floatAt(constant("uint32", 0)), end = floatAt(last);
      const density = last.fastCast("float32").fastDiv(end.fastSub(first));
      return searches.map(({ value, found }) => {
        const x = value.bitcast("float32"),
          below = x.fastSub(first).fastMul(density).fastCast("uint32").min(last.sub(1));
        const bound = isNan(x).select(2 ** 31 - 1, orderedInteger(x).add(right.cast("int32")));
        const lower = isNan(x).select(last.sub(1), below);
        const [pastLower, pastUpper] = [lower, lower.add(1)].map((place) =>
          orderedInteger(floatAt(place)).lt(bound)
        );
        const place = lower.add(pastLower.cast("uint32")).add(pastUpper.cast("uint32"));
        found.set(place);
        return pastLower.ne(pastUpper).or(place.eq(0)).or(place.eq(length));
      }).reduce((all, isRight) => all.and(isRight), isNan(end).not());
    }

    if (guesses) when(guess().not(), bisect);
    else bisect();
    for (const { at, found } of searches) when(at.lt(size), () => places.store(at.add(to), found.get()));
  },
});

export const searchsorted: Kernel<SearchAttributes, GpuMemory> = ({ backend, inputs, outputs, attributes }) =>
  withWorkspace(backend, (space) => {
    const sorted = inputs[0] as GpuView, given = inputs[1], [places] = outputs, { dtype } = sorted;
    const values = given.kind === "view" ? space.dense(given) : space.allocate(dtype, []);
    if (given.kind === "scalar") copyInto(given, values);
    const flat = [values, places].map((view) => reshaped(view, [sizeOf(view.shape)]));
    const fixed = { ordering: orderingOf(dtype, false), sorted: space.bind(sorted), length: sorted.shape[0] };
    const form = {
      stored: bitsOf(sorted).dtype,
      guesses: attributes.even === true && dtype === "float32" && sorted.shape[0] > 1,
    };
    inBatches(space.gpu, Math.max(DTYPES[dtype].bytes, 4), flat, ([values, places]) => {
      const [size] = places.shape;
      const args = { ...fixed, ...attributes, values: space.bind(values), places: space.bind(places), size };
      launch(space.gpu, form, args, Math.ceil(size / (WORKGROUP_SIZE * SEARCHES)));
    });
  });
