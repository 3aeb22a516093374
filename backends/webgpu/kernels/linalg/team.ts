// A team as threads of one workgroup. Small teams share a workgroup, and all of them reach every barrier.
import { builtin, forRange, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory } from "../../../../compiler/ir/memory.ts";
import type { Type } from "../../../../compiler/ir/nodes.ts";
import { type Arg, collect, constant, emit, toValue, Value } from "../../../../compiler/ir/value.ts";
import type { Merge, Team } from "../../../../compiler/linalg/machine.ts";
import type { Sheet } from "../../../../compiler/linalg/sheet.ts";

/** The threads that `along` and `fold` use: so many neighbours, which are idle unless `busy`. */
interface Crew {
  readonly size: number;
  readonly busy: Value;
}

export class Threads implements Team {
  #crew: Crew;

  constructor(
    readonly threads: readonly number[],
    readonly unrolled: number,
    busy: Value,
    readonly group: Value,
    readonly tile: Sheet,
    readonly fail: () => void,
  ) {
    this.#crew = { size: threads[0] * threads[1], busy };
  }

  #member(): Value {
    return builtin("thread").and(this.#crew.size - 1);
  }

  along(start: Arg, end: Arg, visit: (index: Value) => void): void {
    const { size, busy } = this.#crew;
    const first = size > 1 ? this.#member().sub(start).and(size - 1).add(start) : start;
    forRange(first, busy.select(toValue("uint32", end), 0), size, visit);
  }

  across(start: Arg, end: Arg, visit: (index: Value) => void, span?: Value): void {
    const outer = this.#crew, [size, crews] = this.threads, own = this.#member().div(size);
    const shift = span ? this.group.mul(span).add(start).add(own) : own;
    // Every thread takes as many rounds.
    forRange(span ? 0 : start, span ?? end, crews, (round) => {
      const index = round.add(shift), isOwn = span ? round.add(own).lt(span) : true;
      this.#crew = { size, busy: outer.busy.and(index.lt(end)).and(isOwn) };
      visit(index);
    });
    this.#crew = outer;
  }

  once(work: () => void): void {
    when(this.#crew.busy.and(this.#member().eq(0)), work);
  }

  fold(start: Arg, end: Arg, identity: Value[], term: (index: Value) => Value[], merge: Merge): Value[] {
    const [total, partial] = [0, 1].map(() => identity.map(({ type }) => localArray(type, 1, "state")));
    const read = (state: Memory[]): Value[] => state.map((field) => field.load(0));
    const write = (state: Memory[], values: Value[]): void =>
      state.forEach((field, i) => field.store(0, values[i]));
    emit({
      kind: "reduce",
      args: [1, 1, this.#crew.size].map((count) => constant("uint32", count)),
      identity,
      total: total.map(({ place }) => place),
      partial: partial.map(({ place }) => place),
      index: new Value("uint32"),
      body: collect(() => this.along(start, end, (i) => write(partial, merge(read(partial), term(i))))),
      lane: new Value("uint32"),
      merge: collect(() => write(total, merge(read(total), read(partial)))),
      compact: this.unrolled === 1 || this.#crew.size < 256,
      result: new Value("bool"),
    });
    return read(total);
  }

  largest(start: Value, end: Value, type: Type, size: (index: Value) => Value): Value {
    return this.fold(start, end, [constant(type, 0), constant("uint32", -1)], (i) => [size(i), i], (a, b) => {
      const takesA = a[0].gt(b[0]).or(a[0].eq(b[0]).and(a[1].lt(b[1])));
      return a.map((part, i) => takesA.select(part, b[i]));
    })[1];
  }
}
