// The steps of one pass of a radix sort, which is stable and goes from the lowest digit.
import { type Expression, int, type Term } from "../../wasm/expression.ts";
import { forRange, local } from "../../wasm/function.ts";
import { load, store, storeRegister } from "../../wasm/memory.ts";
import { filledRegister } from "../../vector/vector.ts";
import type { Keys } from "./keys.ts";

/** Where dense elements lie, and their int32 indices if those are wanted. */
export interface Items {
  readonly values: Expression;
  readonly indices?: Expression;
}

export class RadixPass {
  /** The bytes of a table with an int32 for each digit. */
  readonly tableBytes: number;

  constructor(
    readonly keys: Keys,
    readonly digitBits: number,
    readonly shift: Expression,
    readonly table: Expression,
  ) {
    this.tableBytes = 4 << digitBits;
  }

  /** The address of an element's entry in the table. */
  entryOf(bits: Expression): Expression {
    const key = this.keys.of(bits);
    return local(
      this.table.add(key.shr(this.shift.to(key.type)).to("i32").and(2 ** this.digitBits - 1).shl(2)),
    );
  }

  /** Fills the table with how often each digit occurs. */
  count(values: Expression, start: Term, end: Term): void {
    forRange(0, this.tableBytes, 16, (at) => storeRegister(this.table.add(at), filledRegister(8, 0n)));
    forRange(start, end, 1, (i) => {
      const entry = this.entryOf(this.keys.load(values.add(i.mul(this.keys.bytes))));
      store("int32", entry, load("int32", entry).add(1));
    });
  }

  /** Turns the counts of `tables` tables, one for each run of a row, into the places where the runs' elements go. */
  accumulate(tables: Term): void {
    const place = local(0), end = local(int(tables).mul(this.tableBytes));
    const step = (entry: Expression): void => {
      const count = local(load("int32", entry));
      store("int32", entry, place);
      place.increase(count);
    };
    forRange(
      0,
      this.tableBytes,
      4,
      (digit) =>
        tables === 1
          ? step(this.table.add(digit))
          : forRange(digit, end, this.tableBytes, (at) => step(this.table.add(at))),
    );
  }

  /** Where `from` has no indices, an element's is its number. */
  scatter(from: Items, to: Items, start: Term, end: Term): void {
    const { keys } = this;
    forRange(start, end, 1, (i) => {
      const bits = keys.load(from.values.add(i.mul(keys.bytes))), entry = this.entryOf(bits);
      const place = local(load("int32", entry));
      store("int32", entry, place.add(1));
      keys.store(to.values.add(place.mul(keys.bytes)), bits);
      if (to.indices) {
        store(
          "int32",
          to.indices.add(place.mul(4)),
          from.indices ? load("int32", from.indices.add(i.mul(4))) : i,
        );
      }
    });
  }
}
