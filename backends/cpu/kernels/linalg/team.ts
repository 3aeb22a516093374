// A team as one thread. `along` takes its indices a few vectors at a time, then a vector, then singly.
import { type DType, DTYPES, isFloat } from "../../../../dispatch/dtype.ts";
import { forRange, range, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, variable } from "../../../../compiler/ir/memory.ts";
import { type Arg, toValue, type Value } from "../../../../compiler/ir/value.ts";
import type { Merge, Team } from "../../../../compiler/linalg/machine.ts";
import type { Sheet } from "../../../../compiler/linalg/sheet.ts";

/** Enough to hide how long a multiply-add takes. */
const REGISTERS = 4;

/** Fewer terms are sooner merged one by one than the lanes are set up and joined. */
const MIN_FOLDED = 6;

export class Alone implements Team {
  readonly unrolled = 4;
  readonly #lanes: number;

  constructor(readonly group: Value, readonly tile: Sheet, readonly fail: () => void) {
    this.#lanes = 16 / DTYPES[tile.type as DType].bytes;
  }

  /** Visits whole runs of each width in turn, and gives the index after the last. */
  #inRuns(start: Value, end: Value, visit: (index: Value, lane: Value) => void): Value {
    return [REGISTERS * this.#lanes, this.#lanes].reduce((first, width) => {
      const next = end.sub(first).and(-width).add(first);
      forRange(first, next, width, (run) => repeat(width, (lane) => visit(run.add(lane), lane)));
      return next;
    }, start);
  }

  along(start: Arg, end: Arg, visit: (index: Value) => void): void {
    const first = toValue("uint32", start);
    forRange(this.#inRuns(first, first.max(end), visit), end, 1, visit);
  }

  across(start: Arg, end: Arg, visit: (index: Value) => void, span?: Value): void {
    const first = span ? this.group.mul(span).add(start) : start;
    forRange(first, span ? span.add(first).min(end) : end, 1, visit);
  }

  once(work: () => void): void {
    work();
  }

  fold(start: Arg, end: Arg, identity: Value[], term: (index: Value) => Value[], merge: Merge): Value[] {
    const total = identity.map(variable), rest = variable(toValue("uint32", start)), lanes = this.#lanes;
    const read = (): Value[] => total.map((field) => field.get());
    const write = (values: Value[]): void => total.forEach((field, i) => field.set(values[i]));
    if (identity.every(({ type }) => isFloat(type))) {
      when(rest.get().add(MIN_FOLDED).le(end), () => {
        const states: Memory[] = identity.map(({ type }) => localArray(type, REGISTERS * lanes));
        const at = (lane: Value | number): Value[] => states.map((field) => field.load(lane));
        const put = (lane: Value, values: Value[]): void =>
          states.forEach((field, i) => field.store(lane, values[i]));
        repeat(REGISTERS * lanes, (lane) => put(lane, identity));
        rest.set(
          this.#inRuns(rest.get(), toValue("uint32", end), (i, lane) => put(lane, merge(at(lane), term(i)))),
        );
        repeat(
          lanes,
          (lane) => put(lane, range(REGISTERS).map((i) => at(lane.add(i * lanes))).reduce(merge)),
        );
        write(range(lanes).map(at).reduce(merge));
      });
    }
    forRange(rest.get(), end, 1, (i) => write(merge(read(), term(i))));
    return read();
  }
}
