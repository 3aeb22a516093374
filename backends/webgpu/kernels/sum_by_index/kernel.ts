// The kernel that takes each term, or a 1 for each index, to its slot.
import { type DType, DTYPES, isFloat } from "../../../../dispatch/dtype.ts";
import { builtin, forRange, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { toWords } from "../../numerics/words.ts";
import type { Binding } from "../../runtime/buffers.ts";
import type { Flag } from "../../runtime/flags.ts";
import { type Access, unravel } from "../access.ts";
import { defineKernel, type Launcher, WORKGROUP_SIZE } from "../define.ts";
import { fromFront } from "../indices.ts";
import { declareFlag } from "../workspace.ts";
import { addToBand } from "./bands.ts";
import { globalBins, type Update, withLocalBins } from "./bins.ts";
import { scaleOf, toFixedPoint, wordsOfTotal } from "./fixed_point.ts";

export interface SumForm {
  readonly indices: DType;
  /** Without terms it counts. */
  readonly terms?: DType;
  readonly total: DType;
  /** Floats take one pass into bands, or two: for each slot's scale, and then the words. Integers take only that. */
  readonly pass: "bands" | "scales" | "words";
  readonly local: boolean;
  /** How many terms a thread loads at once. */
  readonly batch: number;
}

export interface SumArgs {
  readonly indices: Access;
  readonly terms?: Binding;
  readonly scales?: Binding;
  readonly planes: readonly Binding[];
  readonly flag: Flag;
  /** The terms have shape [any, count, inner] and the slots [any, length, inner]. */
  readonly count: number;
  readonly length: number;
  readonly inner: number;
  readonly slots: number;
  /** Whether a negative index counts from the end. */
  readonly wraps: boolean;
  /** Each thread takes up to `rounds` of the `items`: terms, or vectors of indices. */
  readonly items: number;
  readonly rounds: number;
  readonly copies: number;
  /** Of a band. */
  readonly width?: number;
}

/** How many indices a counting thread loads at once. */
export function lanesOf(indices: DType): number {
  return 16 / DTYPES[indices].bytes;
}

export const launchSums: Launcher<SumForm, SumArgs> = defineKernel<SumForm, SumArgs>({
  name: ({ terms, indices, pass }) => terms ? `${pass}ByIndex_${terms}` : `count_${indices}`,
  build(k, form) {
    const indices = k.input("indices", form.indices, (args) => args.indices);
    const terms = form.terms && k.input("terms", form.terms, (args) => args.terms!);
    const scales = isFloat(form.total) && form.pass === "words" &&
      k.input("scales", "uint32", (args) => args.scales!);
    const width = form.pass === "bands" && k.index("width", (args) => args.width!);
    const planes = Array.from(
      { length: form.pass === "words" ? wordsOfTotal(form.total) : 1 },
      (_, i) => k.output("plane", width ? "uint64" : "uint32", (args) => args.planes[i], { atomic: true }),
    );
    const raise = declareFlag(k, (args) => args.flag), faulty = variable(constant("bool", false));
    const [count, length, inner, slots, items, rounds, copies] =
      (["count", "length", "inner", "slots", "items", "rounds", "copies"] as const)
        .map((name) => k.index(name, (args) => args[name]));
    const wrap = k.index("wrap", (args) => args.wraps ? args.length : 0);
    const at = (index: Value, use: (position: Value) => void): void => {
      const position = fromFront(index, wrap);
      when(position.lt(length), () => use(position), () => faulty.set(true));
    };

    function countVector(item: Value, update: Update): void {
      const size = lanesOf(form.indices), lanes = localArray(form.indices, size);
      indices.loadVector(k.index("first", (args) => args.indices.offset / size).add(item), lanes);
      const left = count.sub(item.mul(size));
      repeat(
        size,
        (lane) =>
          when(lane.lt(left), () => at(lanes.load(lane), (slot) => update(slot, [constant("uint32", 1)]))),
      );
    }

    /** Loads a batch before it uses any, so that the loads are in flight together. */
    function addTerms(terms: Memory, first: Value, update: Update): void {
      const loaded = localArray(terms.type, form.batch, "terms"),
        ids = localArray(form.indices, form.batch, "ids");
      const itemAt = (i: Value): Value => first.add(i.mul(WORKGROUP_SIZE));
      repeat(form.batch, (i) => {
        const item = itemAt(i).min(end.sub(1));
        loaded.store(i, terms.load(item));
        ids.store(i, indices.load(unravel(item, [items, count, inner])[1]));
      });
      repeat(form.batch, (i) =>
        when(itemAt(i).lt(end), () =>
          at(ids.load(i), (position) => {
            const [outer, , column] = unravel(itemAt(i), [items, count, inner]);
            const slot = outer.mul(length).add(position).mul(inner).add(column);
            const term = loaded.load(i).cast(form.total);
            if (width) addToBand(planes[0], slots, width, slot, term);
            else if (form.pass === "scales") update(slot, [scaleOf(term)]);
            else update(slot, scales ? toFixedPoint(term, scales.load(slot)) : toWords(term));
          })));
    }

    const share = rounds.mul(WORKGROUP_SIZE), start = builtin("workgroupIndex").mul(share);
    const end = start.add(share).min(items);
    const work = (update: Update): void =>
      forRange(
        start.add(builtin("thread")),
        end,
        WORKGROUP_SIZE * form.batch,
        (item) => terms ? addTerms(terms, item, update) : countVector(item, update),
      );
    const merge = form.pass === "scales" ? "max" : "add";
    if (form.local) withLocalBins(merge, planes, slots, copies, work);
    else work(globalBins(merge, planes));
    when(faulty.get(), raise);
  },
});
