// A product that sets or updates a block of a matrix, whose factors may be other blocks of it.
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Update } from "../../../../compiler/linalg/machine.ts";
import { endingOf } from "../../../../compiler/linalg/product.ts";
import { type GpuView, hasAlignedLines } from "../access.ts";
import { launchTiled } from "../matmul/kernel.ts";
import { readingOf } from "../matmul/launch.ts";
import { chooseSchedule, edgeOf, lanesOf, TILES } from "../matmul/tiles.ts";
import type { Workspace } from "../workspace.ts";

/** Each further tile would be more to compile. */
const CHOICES = TILES.slice(0, 2);

/** The inner axis is not split, since only one workgroup may update an element. */
export function multiplyInto(space: Workspace, a: GpuView, b: GpuView, into: GpuView, update: Update): void {
  const { gpu } = space,
    { dtype } = into,
    depth = a.shape.at(-1)!,
    shape = [...into.shape, depth],
    rank = shape.length;
  const [ofA, ofB, ofResult] = space.bindTogether([a, b, into]);
  const operands = [
    { ...ofA, strides: a.strides.toSpliced(-1, 0, 0) },
    { ...ofB, strides: [...b.strides.slice(0, -2), 0, b.strides.at(-1)!, b.strides.at(-2)!] },
  ];
  const outputs = [{ ...ofResult, strides: [...into.strides, 0] }];
  const { tile } = chooseSchedule(shape.with(-1, 1), dtype, gpu.abilities, CHOICES), lanes = lanesOf(dtype);
  const grid = shape.map((length, axis) =>
    axis < rank - 3
      ? length
      : axis === rank - 1
      ? 1
      : Math.ceil(length / edgeOf(tile, axis - rank + 3, dtype))
  );
  const readings = operands.map((walk, side) => readingOf(shape, walk, side, tile, dtype));
  // A buffer is declared with one width, so all move vectors or none does.
  const wholeVectors = shape[rank - 2] % lanes === 0 &&
    hasAlignedLines(shape.with(-1, 1), outputs[0], rank - 2, lanes) &&
    readings.every(({ aligned }) => aligned);
  const { program, results } = endingOf(update, dtype);
  launchTiled(
    gpu,
    {
      dtype,
      tile,
      rank,
      readings: readings.map(({ along }) => ({ along, aligned: wholeVectors })),
      ending: { key: program.key, steps: program.steps, results: results.map(({ step }) => step) },
      wholeVectors,
      inOutput: [a.storage === into.storage, b.storage === into.storage, true],
    },
    { shape, operands, inputs: outputs, outputs, scalars: program.scalars, share: depth, grid },
    sizeOf(grid),
  );
}
