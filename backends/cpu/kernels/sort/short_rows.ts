// Finds the first elements of rows in their sorted order, each row in one thread. Elements that may be among them
// gather in a buffer, which is sorted and cut whenever it is full. A short row fits it whole.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { doWhile, forRange, type Local, local, when } from "../../wasm/function.ts";
import { load, store } from "../../wasm/memory.ts";
import { defineKernel } from "../define.ts";
import { eachItem, type Share, shareOut, unravel } from "../tasks.ts";
import { Keys, type Order } from "./keys.ts";
import type { Rows } from "./long_rows.ts";
import { RadixPass } from "./radix.ts";

/** Two buffers of this many elements and indices fit a thread's memory. */
export const MAX_BUFFER = 2 ** 16;
const TABLE_BYTES = 1024, BUFFER_BYTES = 12 * MAX_BUFFER;

interface Form extends Order {
  readonly readsIndices: boolean;
  readonly writesValues: boolean;
  readonly writesIndices: boolean;
}

/** An item is one piece of a row. The outputs have the first `keep` elements of each piece in turn. */
interface Args {
  readonly from: Rows;
  readonly to: Partial<Rows>;
  readonly pieces: number;
  readonly keep: number;
  readonly capacity: number;
  readonly share: Share;
}

/** A thread's buffer, and the second one through which a radix sort goes. */
class Buffer {
  readonly count: Local = local(0);
  readonly #own: Local;
  readonly #spare: Local;

  constructor(readonly keys: Keys, readonly indexed: boolean, readonly table: Expression) {
    this.#own = local(table.add(TABLE_BYTES));
    this.#spare = local(this.#own.add(BUFFER_BYTES));
  }

  #itemsIn(buffer: Expression): { values: Expression; indices?: Expression } {
    return { values: buffer, indices: this.indexed ? buffer.add(8 * MAX_BUFFER) : undefined };
  }

  valueAt(place: Expression): Expression {
    return this.keys.load(this.#own.add(place.mul(this.keys.bytes)));
  }

  indexAt(place: Expression): Expression {
    return local(this.indexed ? load("int32", this.#own.add(place.mul(4)), 8 * MAX_BUFFER) : 0);
  }

  put(place: Expression, bits: Expression, index: Expression): void {
    this.keys.store(this.#own.add(place.mul(this.keys.bytes)), bits);
    if (this.indexed) store("int32", this.#own.add(place.mul(4)), index, 8 * MAX_BUFFER);
  }

  #sortByInsertion(): void {
    forRange(1, this.count, 1, (i) => {
      const bits = this.valueAt(i), index = this.indexAt(i), key = this.keys.of(bits), place = local(i);
      doWhile((exitIf) => {
        const earlier = this.valueAt(place.sub(1));
        exitIf(this.keys.of(earlier).le(key));
        this.put(place, earlier, this.indexAt(place.sub(1)));
        place.increase(-1);
        return place;
      });
      this.put(place, bits, index);
    });
  }

  #sortByDigits(): void {
    forRange(0, 8 * this.keys.bytes, 8, (shift) => {
      const pass = new RadixPass(this.keys, 8, shift, this.table), from = local(this.#own);
      pass.count(from, 0, this.count);
      when(load("int32", pass.entryOf(this.valueAt(int(0)))).ne(this.count), () => {
        pass.accumulate(1);
        pass.scatter(this.#itemsIn(from), this.#itemsIn(this.#spare), 0, this.count);
        this.#own.set(this.#spare);
        this.#spare.set(from);
      });
    });
  }

  sort(): void {
    when(this.count.le(16 + 8 * this.keys.bytes), () => this.#sortByInsertion(), () => this.#sortByDigits());
  }
}

const launch = defineKernel<Form, Args>({
  build(k, form) {
    const keys = new Keys(form),
      buffer = new Buffer(keys, form.writesIndices, local(k.scratch)),
      { count } = buffer;
    const length = k.int(({ from }) => from.values.shape[1]), pieces = k.int((args) => args.pieces);
    const keep = k.int((args) => args.keep),
      capacity = k.int((args) => args.capacity),
      span = local(length.div(pieces));
    const values = k.address(({ from }) => from.values),
      indices = form.readsIndices && k.address(({ from }) => from.indices!);
    eachItem(k, (item) => {
      const [row, piece] = unravel(item, [0, pieces]), first = local(row.mul(length));
      const at = local(piece.mul(span)), end = local(piece.add(1).eq(pieces).select(length, at.add(span)));
      const worst = local(keys.last);
      count.set(0);
      doWhile(() => {
        doWhile(() => {
          const bits = keys.load(values.add(first.add(at).mul(keys.bytes)));
          when(keys.of(bits).le(worst), () => {
            buffer.put(count, bits, indices ? load("int32", indices.add(first.add(at).mul(4))) : at);
            count.increase(1);
          });
          at.increase(1);
          return at.lt(end).and(count.lt(capacity));
        });
        buffer.sort();
        count.set(keep);
        // A tie goes to the earlier element, so a later one must be better. None is better than the key 0.
        const last = keys.of(buffer.valueAt(keep.sub(1)));
        worst.set(last.sub(1));
        return at.lt(end).and(last.ne(0));
      });
      const placeIn = (part: keyof Rows, dtype: DType, i: Expression): Expression =>
        k.address(({ to }) => to[part]!).add(item.mul(keep).add(i).mul(DTYPES[dtype].bytes));
      forRange(0, keep, 1, (i) => {
        if (form.writesValues) keys.store(placeIn("values", form.dtype, i), buffer.valueAt(i));
        if (form.writesIndices) store("int32", placeIn("indices", "int32", i), buffer.indexAt(i));
      });
    });
  },
});

/** `keep` is at most the length of a piece. Unless that fits the buffer, it is at most half the buffer. */
export function sortPieces(order: Order, from: Rows, to: Partial<Rows>, pieces: number, keep: number): void {
  const [rows, length] = from.values.shape,
    span = length / pieces,
    capacity = Math.min(MAX_BUFFER, 2 * keep + 16);
  const share = shareOut(rows * pieces, span + 25 * Math.min(span, 4 * capacity));
  const form = {
    ...order,
    readsIndices: from.indices !== undefined,
    writesValues: to.values !== undefined,
    writesIndices: to.indices !== undefined,
  };
  launch(from.values.storage.backend as Cpu, form, { from, to, pieces, keep, capacity, share }, share.tasks);
}
