// Multiplies by index. There is no atomic product, and retries would make a slot that many share take very long. So
// the updates are sorted by slot, and each slot's run is multiplied as a tree, in an order that no race decides.
import { type DType, isFloat } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import { breakIf, forRange, returnIf, when } from "../../../../compiler/ir/control.ts";
import { variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Binding } from "../../runtime/buffers.ts";
import type { GpuView } from "../access.ts";
import { defineKernel, WORKGROUP_SIZE } from "../define.ts";
import { combinerOf, enter, leave, runningDType, type ScanForm } from "../scan/form.ts";
import { sortKernels } from "../sort/mod.ts";
import type { Workspace } from "../workspace.ts";
import { declareSlots, NO_SLOT, type SlotArgs, slotArgs } from "./slots.ts";

/** How many products of one level make one of the next. */
const BRANCHES = 32;

const launchSlots = defineKernel<DType, SlotArgs & { readonly slots: Binding }>({
  name: (indices) => `slots_${indices}`,
  build(k, indices) {
    const { items, find, report } = declareSlots(k, indices), item = k.globalThread();
    const slots = k.output("slots", "uint32", (args) => args.slots);
    when(item.lt(items), () => slots.store(item, find(item).slot));
    report();
  },
});

/** Products run as those of `cumprod` do. */
function scanFormOf(dtype: DType): ScanForm {
  return { op: isFloat(dtype) ? "floatCumprod" : "cumprod", input: dtype, output: dtype, totals: false };
}

interface LevelArgs extends Record<"slots" | "order" | "updates" | "products" | "output", Binding> {
  readonly items: number;
  /** Each place that starts a run, or is a multiple of this, has the product up to the next such place. */
  readonly span: number;
  /** Whether this level completes the runs, and multiplies the output by them. */
  readonly isLast: boolean;
}

// A level writes only places that it makes leaders, and reads only its own and those that it does not.
const launchLevel = defineKernel<DType, LevelArgs>({
  name: (dtype) => `mulByIndex_${dtype}`,
  build(k, dtype) {
    const form = scanFormOf(dtype), type = runningDType(form), multiply = combinerOf(form);
    const [slots, order] = (["slots", "order"] as const).map((name) =>
      k.input(name, "uint32", (args) => args[name])
    );
    const updates = k.input("updates", dtype, (args) => args.updates);
    const products = k.output("products", type, (args) => args.products);
    const output = k.output("output", dtype, (args) => args.output);
    const items = k.index("items", (args) => args.items), span = k.index("span", (args) => args.span);
    const wider = k.index("wider", (args) => Math.min(args.span * BRANCHES, 2 ** 31));
    const isLast = k.index("isLast", (args) => Number(args.isLast)).ne(0), place = k.globalThread();
    returnIf(place.ge(items));
    const slot = slots.load(place), startsRun = place.eq(0).or(slots.load(place.max(1).sub(1)).ne(slot));
    returnIf(slot.eq(NO_SLOT).or(startsRun.or(place.and(wider.sub(1)).eq(0)).not()));

    const factorAt = (at: Value): Value => {
      const factor = variable(constant(type, 0));
      when(
        span.eq(1),
        () => factor.set(enter(form, updates.load(order.load(at)))),
        () => factor.set(products.load(at)),
      );
      return factor.get();
    };
    const nextMultiple = (step: Value): Value => place.or(step.sub(1)).add(1);
    const product = variable(factorAt(place));
    forRange(nextMultiple(span), nextMultiple(wider).min(items), span, (at) => {
      breakIf(slots.load(at).ne(slot));
      product.set(multiply(product.get(), factorAt(at)));
    });
    when(
      isLast,
      () => output.store(slot, leave(form, multiply(enter(form, output.load(slot)), product.get()))),
      () => products.store(place, product.get()),
    );
  },
});

/** `output` holds the target. */
export function multiplyByIndex(space: Workspace, indices: GpuView, updates: GpuView, output: GpuView): void {
  const { gpu } = space, { dtype, shape } = updates, items = sizeOf(shape);
  const workgroups = Math.ceil(items / WORKGROUP_SIZE);
  const [unsorted, slots, order] = (["uint32", "uint32", "int32"] as const).map((type) =>
    space.allocate(type, [items])
  );
  launchSlots(gpu, indices.dtype, {
    ...slotArgs(space, indices, shape, output.shape[1]),
    slots: space.bind(unsorted),
  }, workgroups);
  sortKernels.topk({
    backend: gpu,
    inputs: [unsorted],
    outputs: [slots, order],
    attributes: { descending: false },
  });
  const buffers = {
    slots: space.bind(slots),
    order: space.bind(order),
    updates: space.bind(space.dense(updates)),
    products: space.bind(space.allocate(runningDType(scanFormOf(dtype)), [items])),
    output: space.bind(output),
  };
  for (let span = 1, isLast = false; !isLast; span *= BRANCHES) {
    isLast = span * BRANCHES >= items;
    launchLevel(gpu, dtype, { ...buffers, items, span, isLast }, workgroups);
  }
}
