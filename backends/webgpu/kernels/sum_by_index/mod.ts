// Counts indices, or sums terms by index.
import { DTYPES, isFloat } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import { scalarOperand } from "../../../../dispatch/scalar.ts";
import type { SumByIndexAttributes } from "../../../../dispatch/stubs.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { GpuView } from "../access.ts";
import { WORKGROUP_SIZE } from "../define.ts";
import { outOfRange } from "../indices.ts";
import { runProgram } from "../map.ts";
import { piecesOf } from "../pieces.ts";
import { Program } from "../../../../compiler/program.ts";
import { copyInto, withWorkspace, type Workspace } from "../workspace.ts";
import { bandsFor, joinBands } from "./bands.ts";
import { copiesFor } from "./bins.ts";
import { finishTotal, wordsOfTotal } from "./fixed_point.ts";
import { lanesOf, launchSums, type SumArgs, type SumForm } from "./kernel.ts";

/** Local bins cost a workgroup a clearing and a merge, so there are only enough workgroups to fill a large GPU. */
const WORKGROUPS = 1024;
const MIN_ROUNDS = 8, MAX_ROUNDS = 256;
/** So many loads of a thread are in flight together. */
const BATCH = 8;

/** What differs between the launches of one call. */
type Pass =
  & Pick<SumForm, "pass">
  & Pick<SumArgs, "indices" | "terms" | "scales" | "count" | "items" | "width">;

/** Bands are used where they take no more memory than the terms, and the slots do not fit a workgroup's. */
function paysInBands({ gpu }: Workspace, terms: GpuView, { dtype, shape }: GpuView): boolean {
  const [, count] = terms.shape, { wideAtomics, float64 } = gpu.abilities;
  return wideAtomics && float64 && dtype === "float32" &&
    copiesFor(sizeOf(shape), wordsOfTotal(dtype)) === 0 &&
    8 * bandsFor(count).words * shape[1] <= DTYPES[terms.dtype].bytes * count;
}

export const sumByIndex: Kernel<SumByIndexAttributes, GpuMemory> = (
  { backend, inputs, outputs: [output], attributes: { wraps } },
) =>
  withWorkspace(backend, (space) => {
    const { dtype, shape } = output, [, length, inner] = shape, slots = sizeOf(shape);
    const [count] = (inputs[0] as GpuView).shape, isOneWord = !isFloat(dtype) && DTYPES[dtype].bytes === 4;
    if (count === 0 || isOneWord) copyInto(scalarOperand(dtype, emptyTotal(output)), output);
    if (count === 0) return;
    const [indices, terms]: (GpuView | undefined)[] = inputs.map((input) => space.dense(input as GpuView));

    function launch(into: GpuView[], { pass, ...own }: Pass): void {
      const copies = pass === "bands" ? 0 : copiesFor(slots, into.length);
      const wanted = Math.ceil(own.items / WORKGROUP_SIZE / WORKGROUPS);
      // Scattered global atomics are the limit by themselves, and a batch only lowers the occupancy.
      const batch = terms && (copies > 0 || inner > 1) ? BATCH : 1;
      const rounds = copies ? Math.min(Math.max(wanted, MIN_ROUNDS), MAX_ROUNDS) : batch;
      const form = {
        indices: indices!.dtype,
        terms: terms?.dtype,
        total: dtype,
        pass,
        local: copies > 0,
        batch,
      };
      const planes = into.map((plane) => space.bind(plane)), flag = space.gpu.flags.take(outOfRange(length));
      const args = { ...own, planes, flag, length, inner, slots, wraps, rounds, copies };
      launchSums(space.gpu, form, args, Math.ceil(own.items / rounds / WORKGROUP_SIZE));
    }

    const all = terms &&
      { indices: space.bind(indices!), terms: space.bind(terms), count, items: sizeOf(terms.shape) };
    if (all && paysInBands(space, terms, output)) {
      const { width, words } = bandsFor(count), totals = space.zeros("uint64", [words, slots]);
      launch([totals], { ...all, pass: "bands", width });
      return joinBands(space, totals, width, output);
    }
    const planes = isOneWord
      ? [output]
      : Array.from({ length: wordsOfTotal(dtype) }, () => space.zeros("uint32", shape));
    const scales = isFloat(dtype) ? space.zeros("uint32", shape) : undefined;
    if (all) {
      if (scales) launch([scales], { ...all, pass: "scales" });
      launch(planes, { ...all, pass: "words", scales: scales && space.bind(scales) });
    } else {
      for (const { size, accesses } of piecesOf(space, [indices!], 256)) {
        const items = Math.ceil(size / lanesOf(indices!.dtype));
        launch(planes, { pass: "words", indices: accesses[0], count: size, items });
      }
    }
    if (isOneWord) return;
    const program = new Program(), parts = scales ? [...planes, scales] : planes;
    runProgram(
      program,
      parts,
      [program.apply(finishTotal, parts.map(() => program.input("uint32")), dtype)],
      [output],
    );
  });

function emptyTotal({ dtype }: GpuView): number {
  return isFloat(dtype) ? -0 : 0;
}
