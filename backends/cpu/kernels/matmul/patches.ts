// The right operand of a convolution, whose columns and steps each run over several axes of the images.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import type { Patches } from "../../../../dispatch/plan_convolution.ts";
import { denseRun, gatherVector, loadVector } from "../../vector/access.ts";
import { times, type Vector } from "../../vector/vector.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { forRange, local, when } from "../../wasm/function.ts";
import { load, store } from "../../wasm/memory.ts";
import type { KernelBuilder } from "../define.ts";
import { unravel } from "../tasks.ts";

/** How many axes the columns and the steps have. */
export type PatchRanks = Readonly<Record<keyof Patches, number>>;

/** Room for the places of a tile's columns, and as much for those of a panel's steps. */
const TABLE_BYTES = 2048;
export const TABLES_BYTES = 2 * TABLE_BYTES;

/** Keeps, in the thread's memory, how far some columns and some steps lie from the first. */
export class PatchTables<Args extends { readonly patches?: Patches }> {
  readonly #bytes: number;

  constructor(
    readonly k: KernelBuilder<Args>,
    readonly ranks: PatchRanks,
    readonly dtype: DType,
    readonly memory: Expression,
  ) {
    this.#bytes = DTYPES[dtype].bytes;
  }

  #entry(name: keyof Patches, index: Expression): Expression {
    return this.memory.add(name === "steps" ? TABLE_BYTES : 0).add(index.mul(4));
  }

  /** Notes `count` places from the `first`-th on. */
  fill(name: keyof Patches, first: Expression, count: Expression): void {
    const { k } = this, rank = this.ranks[name];
    const shape = times(rank, (axis) => k.int(({ patches }) => patches![name].shape[axis]));
    const strides = times(rank, (axis) => k.int(({ patches }) => patches![name].strides[axis] * this.#bytes));
    const coordinates = unravel(local(first), shape).map(local);
    forRange(0, count, 1, (i) => {
      store(
        "int32",
        this.#entry(name, i),
        coordinates.reduce((at, own, axis) => at.add(own.mul(strides[axis])), int(0)),
      );
      const advance = (axis: number): void => {
        coordinates[axis].increase(1);
        if (axis === 0) return;
        when(coordinates[axis].eq(shape[axis]), () => {
          coordinates[axis].set(0);
          advance(axis - 1);
        });
      };
      advance(rank - 1);
    });
  }

  /** Visits the vector at each step of the strip that starts at `column`. Lanes past `last` repeat that column. */
  eachStep(
    images: Expression,
    { column, last, lanes, steps }: {
      column: Expression;
      last: Expression;
      lanes: number;
      steps: Expression;
    },
    visit: (step: Expression, vector: Vector) => void,
  ): void {
    const { dtype } = this;
    const starts = times(
      lanes,
      (lane) => local(images.add(load("int32", this.#entry("columns", local(column.add(lane)).min(last))))),
    );
    const along = (read: (place: Expression) => Vector) => (): void =>
      forRange(0, steps, 1, (step) => visit(step, read(local(load("int32", this.#entry("steps", step))))));
    const areNeighbours = starts.slice(1).map((start, i) => start.sub(starts[i]).eq(this.#bytes)).reduce((
      a,
      b,
    ) => a.and(b));
    when(
      areNeighbours,
      along((place) => loadVector(denseRun(dtype, local(starts[0].add(place))), lanes)),
      along((place) => gatherVector(dtype, starts.map((start) => start.add(place)))),
    );
  }
}
