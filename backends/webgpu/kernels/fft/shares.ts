// Which points each thread holds in a stage, and how they pass through shared memory to the next.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Pair } from "../../../../compiler/fft/butterflies.ts";
import type { PassForm } from "../../../../compiler/fft/columns.ts";
import { isPowerOfTwo, type Precision, type Stage } from "../../../../compiler/fft/plan.ts";
import { barrier, range, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, sharedArray } from "../../../../compiler/ir/memory.ts";
import type { Value } from "../../../../compiler/ir/value.ts";

/** What core WebGPU has. Twice as much was no faster. */
const SHARED_BYTES = 2 ** 14;

/** The most points that a workgroup can trade. */
export function tilePoints(dtype: Precision): number {
  return SHARED_BYTES / DTYPES[dtype].bytes;
}

/** From a mask the driver learns the result's range, and can drop its checks of indices. */
export const modulo = (x: Value, n: number): Value => isPowerOfTwo(n) ? x.and(n - 1) : x.sub(x.div(n).mul(n));

export function onlyIf(condition: Value | undefined, then: () => void): void {
  if (condition) when(condition, then);
  else then();
}

/** A point's number in its column, as a sum: of its butterfly's first, and what is a constant once loops are unrolled. */
export interface Point {
  readonly base: Value;
  readonly ahead: Value;
}

/** A thread's share of a stage: some butterflies of one of the workgroup's columns. */
export class Share {
  readonly parts: readonly Memory[];
  readonly butterflies: number;
  readonly rounds: number;

  constructor(
    form: PassForm,
    readonly stage: Stage,
    readonly team: number,
    readonly column: Value,
    readonly member: Value,
  ) {
    this.butterflies = sizeOf(form.radices) / stage.radix;
    this.rounds = Math.ceil(this.butterflies / team);
    this.parts = range(2).map(() => localArray(form.dtype, this.rounds * stage.radix, "points"));
  }

  /** `first` is the butterfly's first register. */
  eachButterfly(visit: (j: Value, first: Value) => void): void {
    const { rounds, team, butterflies } = this;
    repeat(rounds, (round) => {
      const j = this.member.add(round.mul(team));
      onlyIf(
        rounds * team > butterflies ? j.lt(butterflies) : undefined,
        () => visit(j, round.mul(this.stage.radix)),
      );
    });
  }

  /** Visits the points of the column that the thread reads, or those that it writes. */
  eachPoint(side: "read" | "written", visit: (point: Point, register: Value) => void): void {
    const { radix, before } = this.stage, step = side === "read" ? this.butterflies : before;
    this.eachButterfly((j, first) => {
      const base = step === this.butterflies ? j : j.div(before).mul(before * radix).add(modulo(j, before));
      repeat(radix, (r) => visit({ base, ahead: r.mul(step) }, first.add(r)));
    });
  }

  get(register: Value): Pair<Value> {
    return [this.parts[0].load(register), this.parts[1].load(register)];
  }

  set(register: Value, x: Pair<Value>): void {
    this.parts.forEach((part, i) => part.store(register, x[i]));
  }
}

/** The workgroup has `width` columns, whose points lie in turn if it goes `across` them. */
export function declareTrade(
  { dtype, radices }: PassForm,
  width: number,
  across: boolean,
): (from: Share, to: Share) => void {
  const points = sizeOf(radices), cells = Math.ceil(width * points / 32) * 32;
  // Higher bits are mixed into the five that pick a bank, so that strides of a power of two spread out.
  const shift = !across && isPowerOfTwo(points) ? Math.log2(radices[0]) : 4;
  const spread = (index: Value): Value => index.xor(index.shr(shift).and(31));
  const cell = ({ column }: Share, { base, ahead }: Point): Value => {
    const first = across ? base.mul(width).add(column) : column.mul(points).add(base);
    const rest = across ? ahead.mul(width) : ahead;
    // At a power of two these have no bit in common, so each is spread alone: one once, and the other when compiling.
    return isPowerOfTwo(points) ? spread(first).xor(spread(rest)) : spread(first.add(rest));
  };
  // The real parts go first and then the imaginary ones. Twice as many fit so, and it is faster than whole numbers.
  const shared = sharedArray(dtype, cells);
  return (from, to) => {
    for (const part of [0, 1]) {
      if (from.stage.before > 1 || part > 0) barrier();
      from.eachPoint("written", (point, at) => shared.store(cell(from, point), from.parts[part].load(at)));
      barrier();
      to.eachPoint("read", (point, at) => to.parts[part].store(at, shared.load(cell(to, point))));
    }
  };
}
