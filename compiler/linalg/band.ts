// Reduces a Hermitian matrix to a real tridiagonal one, or any square one to a real bidiagonal one, by reflections.
//
// A step makes a reflector u from one column, and y = tau M^H u from the columns after it. The update that these stand
// for is made by later steps, in the one pass over M that they need anyway. For a bidiagonal, the steps take A and A^H
// in turn as M, so that both sides work on columns.
import { forRange, when } from "../ir/control.ts";
import type { Value } from "../ir/value.ts";
import { arrange } from "./arrange.ts";
import type { Element } from "./element.ts";
import { sumOf } from "./loops.ts";
import type { Machine, Matrix, Ports, Routine, Team } from "./machine.ts";
import { alternateColumns, block, columns, newMatrix, rowsOf, threadsFor, transposed } from "./matrices.ts";
import { makeReflector, type Reflectors, SPAN, TAUS } from "./reflectors.ts";
import type { Sheet } from "./sheet.ts";

type Args = {
  /** M, or both side by side. */
  matrices: Matrix;
  /** The last `RING` of y, then u for each step from -2 on. */
  vectors: Matrix;
  taus: Matrix;
  /** The diagonal's elements and those beside it, in turn. */
  band: Matrix;
  first: number;
  end: number;
  span: number;
};

const RING = 4, FIRST_U = RING + 2;

/** What one step works on. */
class Step {
  readonly column: Value;
  readonly row: Value;
  readonly #matrix: Sheet;
  /** Each pair's product, the first times the adjoint of the second, is still to be taken off M. */
  readonly #pending: Sheet[][];

  constructor(
    readonly team: Team,
    readonly ports: Ports<Args>,
    readonly step: Value,
    readonly hermitian: boolean,
  ) {
    const { matrices } = ports, own = hermitian ? 1 : 2;
    this.column = hermitian ? step : step.shr(1);
    this.row = hermitian ? step.add(1) : step.add(1).shr(1);
    this.#matrix = hermitian ? matrices : matrices.from(0, step.and(1).mul(matrices.rows));
    this.#pending = [[this.#u(own), this.#y(own)], [this.#y(1), this.#u(1)]];
  }

  #u(back: number): Sheet {
    return this.ports.vectors.from(0, this.step.add(FIRST_U - back));
  }

  #y(back: number): Sheet {
    return this.ports.vectors.from(0, this.step.add(RING - back).and(RING - 1));
  }

  /** The elements of a column of M as they should be by now. */
  #current(column: Value): (row: Value) => Element {
    const factors = this.#pending.map(([, right]) => right.get(column).conj());
    return (row) =>
      this.#pending.reduce(
        (x, [left], i) => x.sub(left.get(row).mul(factors[i])),
        this.#matrix.get(row, column),
      );
  }

  /** A reflection from both sides takes u y^H and its adjoint off M, which counts their common part twice. */
  #halveOverlap(): void {
    const { team, column, step } = this, [u, y] = [this.#u(1), this.#y(1)];
    const dot = sumOf(team, u.element(0), column, u.rows, (i) => y.get(i).mul(u.get(i).conj()));
    const half = dot.mul(this.ports.taus.get(step.sub(1), TAUS.tau).conj()).re.fastMul(0.5);
    team.along(column, u.rows, (i) => y.set(i, 0, y.get(i).sub(u.get(i).scale(half))));
    y.sync();
  }

  reflect(): void {
    const { team, column, row, step, hermitian, ports: { band, taus } } = this, u = this.#u(0);
    if (hermitian) when(step.gt(0), () => this.#halveOverlap());
    const current = this.#current(column);
    if (hermitian) team.once(() => band.store(step.mul(2), 0, current(column).re));
    when(row.lt(u.rows), () => {
      team.along(row, u.rows, (i) => u.set(i, 0, current(i)));
      u.sync();
      const beta = makeReflector(team, u, row, u, taus.from(step, 0));
      team.once(() => band.store(hermitian ? step.mul(2).add(1) : step, 0, beta));
    });
  }

  update(): void {
    const { team, row, step, ports: { taus, span } } = this, [u, y] = [this.#u(0), this.#y(0)];
    team.across(this.column.add(1), u.rows, (c) => {
      const current = this.#current(c);
      const dot = sumOf(team, u.element(0), row, u.rows, (i) => {
        const x = current(i);
        this.#matrix.set(i, c, x);
        return u.get(i).mul(x.conj());
      });
      team.once(() => y.set(c, 0, dot.mul(taus.get(step, TAUS.tau))));
    }, span);
  }
}

const STEPS: Routine<Args, [hermitian: boolean, phase: "reflect" | "update" | "both"]> = {
  name: "band",
  writes: ["matrices", "vectors", "taus", "band"],
  build(team, ports, [hermitian, phase]) {
    forRange(ports.first, ports.end, 1, (index) => {
      const step = new Step(team, ports, index, hermitian);
      if (phase !== "update") step.reflect();
      if (phase !== "reflect") step.update();
      if (phase === "both") ports.vectors.sync();
    });
  },
};

/** Up to this side, one team takes all the steps. */
const MAX_ALONE = 48;

export interface Banded {
  readonly band: Matrix;
  /** The reflectors on its left and, if they are others, on its right. They leave the first `shift` rows alone. */
  readonly sides: readonly (Reflectors & { readonly shift: number })[];
}

export function reduceToBand(machine: Machine, a: Matrix, hermitian: boolean): Banded {
  const n = rowsOf(a), steps = hermitian ? n : 2 * n - 1;
  const matrices = newMatrix(machine, a, n, hermitian ? n : 2 * n),
    vectors = newMatrix(machine, a, n, FIRST_U + steps);
  const taus = newMatrix(machine, a, steps, TAUS.count), band = newMatrix(machine, a, 2 * n, 1, { parts: 1 });
  if (hermitian) arrange(machine, "mirror", { to: matrices, from: a });
  else {
    machine.copy(a, columns(matrices, 0, n));
    arrange(machine, "conjugate", { to: columns(matrices, n), from: transposed(a) });
  }
  arrange(machine, "zero", { to: columns(vectors, 0, FIRST_U) });
  const all = { matrices, vectors, taus, band, first: 0, end: steps, span: n };
  if (n <= MAX_ALONE) {
    machine.run(STEPS, [hermitian, "both"], all, { threads: threadsFor(n), work: steps * n * n });
  }
  for (let step = 0; n > MAX_ALONE && step < steps; step++) {
    const args = { ...all, first: step, end: step + 1, span: SPAN },
      left = n - 1 - (hermitian ? step : step >> 1);
    machine.run(STEPS, [hermitian, "reflect"], args, { threads: [256, 1], work: 8 * left });
    const groups = Math.ceil(left / SPAN);
    if (groups > 0) {
      machine.run(STEPS, [hermitian, "update"], args, { groups, threads: [32, 8], work: 2 * SPAN * left });
    }
  }
  const us = columns(vectors, FIRST_U);
  if (hermitian) {
    return { band, sides: [{ vectors: block(us, 1, n, 0, n - 1), taus: block(taus, 0, n - 1), shift: 1 }] };
  }
  const sides = [0, 1].map((shift) => ({
    vectors: block(alternateColumns(us, shift), shift, n),
    taus: transposed(alternateColumns(transposed(taus), shift)),
    shift,
  }));
  return { band, sides };
}
