// Reduces a Hermitian matrix to a real tridiagonal one, or any square one to a real bidiagonal one, by reflections.
//
// A step makes a reflector u from one column of M, and y = tau M^H u from the columns after it. It only reads M: what
// it should take off goes into two panels, and one product takes their `own other^H` off when they are full. For a
// bidiagonal, the steps take A and A^H in turn as M, so that both sides work on columns, and the panels change places.
import { forRange, range, when } from "../ir/control.ts";
import { constant, type Value } from "../ir/value.ts";
import { arrange } from "./arrange.ts";
import type { Element } from "./element.ts";
import { lessTerms, sumOf, sumsOf } from "./loops.ts";
import type { Machine, Matrix, Ports, Routine, Team } from "./machine.ts";
import { alternateColumns, block, columns, newMatrix, rowsOf, threadsFor, transposed } from "./matrices.ts";
import { multiply } from "./product.ts";
import { makeReflector, type Reflectors, TAUS } from "./reflectors.ts";
import type { Sheet } from "./sheet.ts";

type Args = {
  /** A and its panel. Then A^H unless that is the same, and the other panel. */
  matrices: Matrix;
  /** Of u with each column of M and of its panel. */
  dots: Matrix;
  /** Each step's u. */
  vectors: Matrix;
  taus: Matrix;
  /** The diagonal's elements and those beside it, in turn. */
  band: Matrix;
  /** The step that found the panels empty. */
  start: number;
  first: number;
  end: number;
};

/** So many columns share each load of u, and a group takes so many of such sets. */
const ABREAST = 4, SPAN = 2;

/** What one step works on. */
class Step {
  readonly column: Value;
  readonly row: Value;
  /** How many columns of the panels the steps before have filled. */
  readonly pending: Value;
  readonly #u: Sheet;
  readonly #matrix: Sheet;
  readonly #own: Sheet;
  readonly #other: Sheet;

  constructor(
    readonly team: Team,
    readonly ports: Ports<Args>,
    readonly step: Value,
    readonly hermitian: boolean,
  ) {
    const { matrices, dots, vectors, start } = ports, n = matrices.rows;
    this.column = hermitian ? step : step.shr(1);
    this.row = hermitian ? step.add(1) : step.add(1).shr(1);
    this.pending = step.sub(start).mul(hermitian ? 2 : 1);
    this.#u = vectors.from(0, step);
    const side = (turn: Value): Sheet => matrices.from(0, turn.and(1).mul(dots.rows));
    this.#matrix = hermitian ? matrices : side(step);
    this.#own = this.#matrix.from(0, n);
    this.#other = hermitian ? matrices.from(0, dots.rows) : side(step.add(1)).from(0, n);
  }

  reflect(): void {
    const { team, column, row, step, hermitian, ports: { band, taus } } = this, u = this.#u;
    const current = (i: Value): Element =>
      lessTerms(
        team,
        this.#matrix.get(i, column),
        this.pending,
        (k) => this.#own.get(i, k).mul(this.#other.get(column, k).conj()),
      );
    team.along(hermitian ? column : row, u.rows, (i) => u.set(i, 0, current(i)));
    u.sync();
    if (hermitian) team.once(() => band.store(step.mul(2), 0, u.load(column)));
    when(row.lt(u.rows), () => {
      const beta = makeReflector(team, u, row, u, taus.from(step, 0));
      team.once(() => band.store(hermitian ? step.mul(2).add(1) : step, 0, beta));
    });
  }

  /** The one pass over M, which groups may share. */
  project(span?: Value): void {
    const { team, row, ports: { dots } } = this, u = this.#u;
    const first = this.column.add(1), last = u.rows.add(this.pending).sub(1);
    team.across(0, last.sub(first).add(ABREAST).div(ABREAST), (index) => {
      const places = range(ABREAST).map((i) => index.mul(ABREAST).add(first).add(i).min(last));
      const sums = sumsOf(team, places.map(() => u.element(0)), row, u.rows, (i) => {
        const ofU = u.get(i);
        return places.map((c) => ofU.mul(this.#matrix.get(i, c).conj()));
      });
      team.once(() => places.forEach((c, i) => dots.set(c, 0, sums[i])));
    }, span);
  }

  /** Puts u and y into the panels. */
  record(): void {
    const { team, row, pending, ports: { dots, taus } } = this, u = this.#u, n = u.rows;
    const [own, y] = [this.#own, this.#other].map((panel) => panel.from(0, pending));
    const tau = taus.get(this.step, TAUS.tau), ofPanel = dots.from(n, 0);
    team.along(row, n, (i) => own.set(i, 0, u.get(i)));
    team.along(this.column.add(1), n, (i) => {
      const dot = lessTerms(team, dots.get(i), pending, (k) => this.#other.get(i, k).mul(ofPanel.get(k)));
      y.set(i, 0, dot.mul(tau));
    });
    if (this.hermitian) {
      // A reflection from both sides takes u y^H and its adjoint off M, which counts their common part twice.
      const dot = sumOf(team, u.element(0), row, n, (i) => y.get(i).mul(u.get(i).conj()));
      const half = dot.mul(tau.conj()).re.fastMul(0.5);
      team.along(row, n, (i) => {
        const ofU = u.get(i), ofY = y.get(i).sub(ofU.scale(half));
        y.set(i, 0, ofY);
        own.set(i, 1, ofY);
        y.set(i, 1, ofU);
      });
    }
    y.sync();
  }
}

/** A step starts by recording the one before. If that fills the panels, it waits for the product. */
const STEPS: Routine<Args, [hermitian: boolean, phase: "reflect" | "project" | "both"]> = {
  name: "band",
  writes: ["matrices", "dots", "vectors", "taus", "band"],
  build(team, ports, [hermitian, phase]) {
    const { dots, matrices, start, first, end } = ports;
    const stepAt = (index: Value): Step => new Step(team, ports, index, hermitian);
    if (phase === "project") return stepAt(first).project(constant("uint32", SPAN));
    forRange(first, end, 1, (index) => {
      const step = stepAt(index);
      when(index.gt(start), () => stepAt(index.sub(1)).record());
      when(step.pending.lt(dots.rows.sub(matrices.rows)), () => {
        step.reflect();
        if (phase !== "both") return;
        step.project();
        dots.sync();
      });
    });
  },
};

/** Up to this side, one team takes all the steps between two products. */
const MAX_ALONE = 48;

/** The columns of a panel. */
export function bandPanelWidth(n: number): number {
  return Math.min(2 * n, 32);
}

export interface Banded {
  readonly band: Matrix;
  /** The reflectors on its left and, if they are others, on its right. They leave the first `shift` rows alone. */
  readonly sides: readonly (Reflectors & { readonly shift: number })[];
}

/** Takes the steps from `first` to below `end`, and records the last if others follow. */
function fillPanels(machine: Machine, hermitian: boolean, args: Args): void {
  const { first, end } = args,
    n = rowsOf(args.matrices),
    width = bandPanelWidth(n),
    stop = Math.min(end + 1, rowsOf(args.taus));
  if (n <= MAX_ALONE) {
    const launch = { threads: threadsFor(n), work: (end - first) * n * (n + width) };
    return machine.run(STEPS, [hermitian, "both"], { ...args, end: stop }, launch);
  }
  for (let step = first; step < stop; step++) {
    const own = { ...args, first: step, end: step + 1 }, left = n - 1 - (hermitian ? step : step >> 1);
    machine.run(STEPS, [hermitian, "reflect"], own, { threads: [512, 1], work: width * left });
    if (step === end || left === 0) continue;
    const groups = Math.ceil((left + (step - first) * (hermitian ? 2 : 1)) / ABREAST / SPAN);
    machine.run(STEPS, [hermitian, "project"], own, {
      groups,
      threads: [128, SPAN],
      work: SPAN * ABREAST * left / 2,
    });
  }
}

export function reduceToBand(machine: Machine, a: Matrix, hermitian: boolean): Banded {
  const n = rowsOf(a), steps = hermitian ? n : 2 * n - 1, width = bandPanelWidth(n), half = n + width;
  const matrices = newMatrix(machine, a, n, half + (hermitian ? width : half));
  const dots = newMatrix(machine, a, half, 1), vectors = newMatrix(machine, a, n, steps);
  const taus = newMatrix(machine, a, steps, TAUS.count), band = newMatrix(machine, a, 2 * n, 1, { parts: 1 });
  if (hermitian) arrange(machine, "mirror", { to: columns(matrices, 0, n), from: a });
  else machine.copy(a, columns(matrices, 0, n));
  for (let first = 0, done = 0; first < steps; done += width / 2) {
    const end = Math.min(first + (hermitian ? width / 2 : width), steps);
    const part = (left: number, right: number): Matrix => block(matrices, done, n, left, right);
    const rest = part(done, n), other = hermitian ? half : half + n;
    if (first > 0) {
      multiply(machine, "subtract", rest, part(n, half), transposed(part(other, other + width)), "b");
    }
    if (!hermitian) {
      arrange(machine, "conjugate", { to: part(half + done, half + n), from: transposed(rest) });
    }
    fillPanels(machine, hermitian, { matrices, dots, vectors, taus, band, start: first, first, end });
    first = end;
  }
  if (hermitian) {
    return {
      band,
      sides: [{ vectors: block(vectors, 1, n, 0, n - 1), taus: block(taus, 0, n - 1), shift: 1 }],
    };
  }
  const sides = [0, 1].map((shift) => ({
    vectors: block(alternateColumns(vectors, shift), shift, n),
    taus: transposed(alternateColumns(transposed(taus), shift)),
    shift,
  }));
  return { band, sides };
}
