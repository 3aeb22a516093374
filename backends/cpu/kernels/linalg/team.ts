// A team as one thread. `along` takes its indices a few vectors at a time, then a vector, then singly.
import { type DType, DTYPES, isFloat } from "../../../../dispatch/dtype.ts";
import { forRange, range, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, variable } from "../../../../compiler/ir/memory.ts";
import type { Type } from "../../../../compiler/ir/nodes.ts";
import { type Arg, constant, toValue, type Value } from "../../../../compiler/ir/value.ts";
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

  /** Takes whole runs of so many registers, then of one, and gives the index after the last. */
  #inRuns(
    registers: number,
    start: Value,
    end: Value,
    take: (first: Value, next: Value, width: number) => void,
  ): Value {
    return [registers * this.#lanes, this.#lanes].reduce((first, width) => {
      const next = end.sub(first).and(-width).add(first);
      take(first, next, width);
      return next;
    }, start);
  }

  along(start: Arg, end: Arg, visit: (index: Value) => void): void {
    const begin = toValue("uint32", start);
    const rest = this.#inRuns(
      REGISTERS,
      begin,
      begin.max(end),
      (first, next, width) =>
        forRange(first, next, width, (run) => repeat(width, (lane) => visit(run.add(lane)))),
    );
    forRange(rest, end, 1, visit);
  }

  across(start: Arg, end: Arg, visit: (index: Value) => void, span?: Value): void {
    const first = span ? this.group.mul(span).add(start) : start;
    forRange(first, span ? span.add(first).min(end) : end, 1, visit);
  }

  once(work: () => void): void {
    work();
  }

  fold(start: Arg, end: Arg, identity: Value[], term: (index: Value) => Value[], merge: Merge): Value[] {
    const foldOnto = (
      initial: Value[],
      first: Value,
      end: Arg,
      step: number,
      at: (i: Value) => Value,
    ): Value[] => {
      const total = initial.map(variable), read = (): Value[] => total.map((field) => field.get());
      forRange(
        first,
        end,
        step,
        (i) => merge(read(), term(at(i))).forEach((value, j) => total[j].set(value)),
      );
      return read();
    };
    const total = identity.map(variable), rest = variable(toValue("uint32", start)), lanes = this.#lanes;
    if (identity.every(({ type }) => isFloat(type))) {
      when(rest.get().add(MIN_FOLDED).le(end), () => {
        const registers = identity.length > 2 ? REGISTERS / 2 : REGISTERS;
        const states: Memory[] = identity.map(({ type }) => localArray(type, registers * lanes));
        const at = (lane: Value | number): Value[] => states.map((field) => field.load(lane));
        const put = (lane: Value, values: Value[]): void =>
          states.forEach((field, i) => field.store(lane, values[i]));
        // With the loop inside the lanes, their totals stay in registers.
        const take = (first: Value, next: Value, width: number): void =>
          repeat(width, (lane) => {
            const initial = width > lanes
              ? identity
              : range(registers).map((i) => at(lane.add(i * lanes))).reduce(merge);
            put(lane, foldOnto(initial, first, next, width, (run) => run.add(lane)));
          });
        rest.set(this.#inRuns(registers, rest.get(), toValue("uint32", end), take));
        range(lanes).map(at).reduce(merge).forEach((value, i) => total[i].set(value));
      });
    }
    return foldOnto(total.map((field) => field.get()), rest.get(), end, 1, (i) => i);
  }

  /** A new record is rare, so a branch is quicker than a chain of selects. */
  largest(start: Value, end: Value, type: Type, size: (index: Value) => Value): Value {
    const most = variable(constant(type, 0)), place = variable(start);
    forRange(start, end, 1, (i) => {
      const own = size(i);
      when(own.gt(most.get()), () => (most.set(own), place.set(i)));
    });
    return place.get();
  }
}
