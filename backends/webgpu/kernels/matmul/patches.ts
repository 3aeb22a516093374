// The right operand of a convolution, whose columns and steps each run over several axes of the images.
import type { Nest, Patches } from "../../../../dispatch/plan_convolution.ts";
import { coordinatesOf, placeIn } from "../../../../dispatch/plan_convolution.ts";
import { range } from "../../../../compiler/ir/control.ts";
import { type Memory, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { axisUniforms, locate, unravel } from "../access.ts";
import type { KernelBuilder } from "../define.ts";
import { Panel, type Reading, type Source } from "./panel.ts";
import type { Slabs } from "./slabs.ts";

/** How many axes the columns and the steps have. */
export type PatchRanks = Readonly<Record<keyof Patches, number>>;

/** Threads go the way in which more elements lie side by side. */
export function readingOfPatches({ columns, steps }: Patches): Reading {
  const runOf = ({ shape, strides }: Nest): number =>
    Math.min(shape.at(-1)!, 32) / Math.max(1, Math.abs(strides.at(-1)!));
  return { along: runOf(columns) >= runOf(steps) ? "edge" : "depth", aligned: false, interleaved: true };
}

interface Axes {
  readonly shape: readonly Value[];
  readonly strides: readonly Value[];
}

/** Its slabs must be fetched in order. */
export class PatchPanel<Args extends { readonly patches?: Patches }> extends Panel {
  readonly #columns: Value[];
  readonly #steps: Axes;
  /** The thread's next step. */
  readonly #at: Memory;
  readonly #coordinates: Memory[];
  /** From its last step in one slab to its first in the next. */
  readonly #jump: { readonly digits: readonly Value[]; readonly distance: Value };

  /** `corner` holds the tile's first column and step. */
  constructor(
    k: KernelBuilder<Args>,
    ranks: PatchRanks,
    slabs: Slabs,
    reading: Reading,
    source: Source,
    corner: readonly Value[],
  ) {
    super(slabs, reading, source);
    const declare = (name: keyof Patches): Axes => ({
      shape: axisUniforms(k, "length", ranks[name], 1, (args) => args.patches![name].shape),
      strides: axisUniforms(k, "stride", ranks[name], 0, (args) => args.patches![name].strides),
    });
    const columns = declare("columns"), steps = this.#steps = declare("steps");
    this.#columns = range(slabs.lanes).map((lane) =>
      locate(
        source.start,
        unravel(corner[0].add(this.vector).add(lane * slabs.width), columns.shape),
        columns.strides,
      )
    );
    const coordinates = unravel(corner[1].add(this.step), steps.shape),
      jump = slabs.tile.depth - this.steps + 1;
    this.#at = variable(locate(constant("uint32", 0), coordinates, steps.strides));
    this.#coordinates = coordinates.map(variable);
    this.#jump = {
      digits: axisUniforms(
        k,
        "jump",
        ranks.steps,
        0,
        (args) => coordinatesOf(jump, args.patches!.steps.shape),
      ),
      distance: k.index("distance", (args) => placeIn(args.patches!.steps, jump)),
    };
  }

  /** Adds digits with their carries, since a GPU has no instruction that divides. */
  #advance(digits: readonly (Value | number)[], distance: Value): void {
    const { shape, strides } = this.#steps;
    let at = this.#at.get().add(distance), carry = constant("uint32", 0);
    for (let axis = shape.length - 1; axis > 0; axis--) {
      const next = this.#coordinates[axis].get().add(digits[axis]).add(carry), wraps = next.ge(shape[axis]);
      this.#coordinates[axis].set(wraps.select(next.sub(shape[axis]), next));
      at = at.add(wraps.select(strides[axis - 1].sub(shape[axis].mul(strides[axis])), 0));
      carry = wraps.cast("uint32");
    }
    this.#at.set(at);
  }

  override fetch(): void {
    const { shape, strides } = this.#steps;
    for (const step of range(this.steps)) {
      const at = this.#at.get();
      this.#columns.forEach((column, lane) => this.hold(step, lane, this.source.buffer.load(column.add(at))));
      if (step < this.steps - 1) this.#advance(shape.map(() => 0).with(-1, 1), strides.at(-1)!);
      else this.#advance(this.#jump.digits, this.#jump.distance);
    }
  }
}
