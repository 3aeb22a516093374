// Finds the largest key of each slot, by atomic maxima of 32 bits. So no thread retries, and order does not matter.
//
// A workgroup first gathers its keys in a small cache in shared memory. Each line goes to one of the slots that
// ask for it, and the other slots go straight to device memory. A slot that many items share is likely to get its
// line, and then costs the workgroup one update, in a table of any size.
import type { DType } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import { barrier, builtin, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, sharedArray, variable } from "../../../../compiler/ir/memory.ts";
import type { Value } from "../../../../compiler/ir/value.ts";
import type { Binding } from "../../runtime/buffers.ts";
import type { Access, GpuView } from "../access.ts";
import { defineKernel, WORKGROUP_SIZE } from "../define.ts";
import type { Workspace } from "../workspace.ts";
import { type Extreme, keyDType, keyOf, type Ranking } from "./keys.ts";
import { declareSlots, declareStrided, NO_SLOT, type SlotArgs, slotArgs } from "./slots.ts";

const ITEMS_PER_THREAD = 4, LINE_BITS = 10, LINES = 2 ** LINE_BITS;
/** From so many items for each slot on, most lose, and reading first spares them the update. */
const CROWDED = 4;

interface Form {
  readonly indices: DType;
  /** Without updates, an item's key is one more than its place along the indexed axis. */
  readonly updates?: Ranking;
}

interface Args extends SlotArgs {
  readonly updates?: Access;
  readonly keys: Binding;
  /** Of 64-bit keys the high words go first. Then the low words compete, of the keys that have the best high one. */
  readonly word: number;
}

/** Neighbouring slots get neighbouring lines, and slots a power of two apart get different ones. */
function lineOf(slot: Value): Value {
  return slot.xor(slot.shr(LINE_BITS)).xor(slot.shr(2 * LINE_BITS)).and(LINES - 1);
}

/** A stale read is too low, so it can only cause an update in vain. */
function raiseIfAbove(memory: Memory, at: Value, key: Value): void {
  when(key.gt(memory.load(at)), () => memory.atomic("max", at, key));
}

const launch = defineKernel<Form, Args>({
  name: ({ updates }) => updates ? `${updates.extreme}ByIndex_${updates.dtype}` : "lastByIndex",
  build(k, form) {
    const { updates } = form, isWide = updates && keyDType(updates.dtype) === "uint64";
    const { items, find, report } = declareSlots(k, form.indices);
    const updateAt = updates && declareStrided(k, "updates", updates.dtype, (args) => args.updates!);
    const table = k.output("keys", "uint32", (args) => args.keys, { atomic: true });
    const word = k.index("word", (args) => args.word);
    const isCrowded = k.index("crowded", ({ shape, length }) => Number(shape[1] >= CROWDED * length)).ne(0);

    function keyAt(slot: Value, coordinates: readonly Value[]): Value {
      if (!updateAt) return coordinates[1].add(1);
      const key = keyOf(updates, updateAt(coordinates));
      if (!isWide) return key;
      const own = variable(key.high());
      // The launch for the low words changes no high one.
      when(
        word.eq(0).and(slot.ne(NO_SLOT)),
        () => own.set(table.load(slot.mul(2).add(1)).eq(key.high()).select(key.low(), 0)),
      );
      return own.get();
    }
    function offer(slot: Value, key: Value): void {
      const at = isWide ? slot.mul(2).add(word) : slot;
      when(isCrowded, () => raiseIfAbove(table, at, key), () => table.atomic("max", at, key));
    }

    const [owners, best] = [0, 1].map(() => sharedArray("uint32", LINES, { atomic: true }));
    const [slots, keys] = ["slots", "keys"].map((name) => localArray("uint32", ITEMS_PER_THREAD, name));
    const thread = builtin("thread"),
      first = builtin("workgroupIndex").mul(ITEMS_PER_THREAD * WORKGROUP_SIZE).add(thread);
    const eachLine = (visit: (line: Value) => void): void =>
      repeat(LINES / WORKGROUP_SIZE, (round) => visit(round.mul(WORKGROUP_SIZE).add(thread)));
    const eachItem = (visit: (slot: Value, key: Value) => void): void =>
      repeat(ITEMS_PER_THREAD, (i) => when(keys.load(i).ne(0), () => visit(slots.load(i), keys.load(i))));

    repeat(ITEMS_PER_THREAD, (i) => {
      // From the back, since the last places win. A thread past the end repeats an item, which changes no maximum.
      const last = items.sub(1),
        { slot, coordinates } = find(last.sub(first.add(i.mul(WORKGROUP_SIZE)).min(last)));
      slots.store(i, slot);
      keys.store(i, slot.eq(NO_SLOT).select(0, keyAt(slot, coordinates)));
    });
    eachLine((line) => best.store(line, 0));
    eachItem((slot) => owners.store(lineOf(slot), slot));
    barrier();
    eachItem((slot, key) => {
      const line = lineOf(slot);
      when(owners.load(line).eq(slot), () => raiseIfAbove(best, line, key), () => offer(slot, key));
    });
    barrier();
    eachLine((line) => {
      const key = best.load(line);
      when(key.ne(0), () => offer(owners.load(line), key));
    });
    report();
  },
});

/** The keys of an axis of `length`. Without updates they have the other axes of the indices. */
export function largestKeys(
  space: Workspace,
  indices: GpuView,
  length: number,
  updates?: { readonly view: GpuView; readonly extreme: Extreme },
): GpuView {
  const { shape } = updates?.view ?? indices, dtype = updates ? keyDType(updates.view.dtype) : "uint32";
  const keys = space.zeros(dtype, shape.with(1, length));
  const form = {
    indices: indices.dtype,
    updates: updates && { dtype: updates.view.dtype, extreme: updates.extreme },
  };
  for (const word of dtype === "uint64" ? [1, 0] : [0]) {
    const args = {
      ...slotArgs(space, indices, shape, length),
      updates: updates && space.bind(updates.view),
      keys: space.bind(keys),
      word,
    };
    launch(space.gpu, form, args, Math.ceil(sizeOf(shape) / ITEMS_PER_THREAD / WORKGROUP_SIZE));
  }
  return keys;
}
