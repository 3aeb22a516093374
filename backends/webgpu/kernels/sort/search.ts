// A binary search for each value, on the keys that sorting uses.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import type { SearchAttributes } from "../../../../dispatch/stubs.ts";
import { breakIf, loop, returnIf, when } from "../../../../compiler/ir/control.ts";
import { variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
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

const launch = defineKernel<{ stored: DType; guesses: boolean }, Search>({
  name: ({ stored, guesses }) => `searchsorted_${guesses ? "even_" : ""}${stored}`,
  build(k, { stored, guesses }) {
    const { type } = orderingOf(stored, false), keyOf = declareKeys(k, type), thread = k.globalThread();
    const sorted = k.input("sorted", stored, (args) => args.sorted);
    const values = k.input("values", stored, (args) => args.values);
    const places = k.output("places", "uint32", (args) => args.places);
    const offset = k.index("offset", (args) => args.sorted.offset);
    const stride = k.index("stride", (args) => args.sorted.strides[0]);
    const right = k.index("right", (args) => Number(args.right)).ne(0);
    returnIf(thread.ge(k.index("size", (args) => args.size)));
    const value = values.load(thread.add(k.index("from", (args) => args.values.offset))),
      key = keyOf(value.cast(type));
    const elementAt = (place: Value): Value => sorted.load(offset.add(place.mul(stride)));
    const low = variable(constant("uint32", 0)), high = variable(k.index("length", (args) => args.length));
    const narrow = (middle: Value): void => {
      const probe = keyOf(elementAt(middle).cast(type));
      const precedes = probe.lt(key).or(right.and(probe.eq(key)));
      low.set(precedes.select(middle.add(1), low.get()));
      high.set(precedes.select(high.get(), middle));
    };
    if (guesses) {
      // Two probes settle a right guess. After a wrong one they only leave less to search.
      const last = high.get().sub(1);
      const [x, first, end] = [value, elementAt(constant("uint32", 0)), elementAt(last)].map((bits) =>
        bits.bitcast("float32")
      );
      const share = x.fastSub(first).fastDiv(end.fastSub(first));
      const before = share.fastMul(last.fastCast("float32")).fastCast("uint32").min(last.sub(1));
      narrow(before);
      when(low.get().gt(before), () => narrow(before.add(1)));
    }
    loop(() => {
      breakIf(low.get().ge(high.get()));
      narrow(low.get().add(high.get()).shr(1));
    });
    places.store(thread.add(k.index("to", (args) => args.places.offset)), low.get());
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
      launch(space.gpu, form, args, Math.ceil(size / WORKGROUP_SIZE));
    });
  });
