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
import { copyInto, withWorkspace } from "../workspace.ts";
import { copiesFor } from "./bins.ts";
import { finishTotal, wordsOfTotal } from "./fixed_point.ts";
import { lanesOf, launchSums, type SumArgs } from "./kernel.ts";

/** Local bins cost a workgroup a clearing and a merge, so there are only enough workgroups to fill a large GPU. */
const WORKGROUPS = 1024;
const MIN_ROUNDS = 8, MAX_ROUNDS = 256;

/** What differs between the launches of one call. */
type Pass = Pick<SumArgs, "indices" | "terms" | "scales" | "count" | "items">;

export const sumByIndex: Kernel<SumByIndexAttributes, GpuMemory> = (
  { backend, inputs, outputs: [output], attributes },
) =>
  withWorkspace(backend, (space) => {
    const { wraps } = attributes,
      { dtype, shape } = output,
      [, length, inner] = shape,
      slots = sizeOf(shape);
    const [count] = (inputs[0] as GpuView).shape, isOneWord = !isFloat(dtype) && DTYPES[dtype].bytes === 4;
    if (count === 0 || isOneWord) copyInto(scalarOperand(dtype, emptyTotal(output)), output);
    if (count === 0) return;
    const [indices, terms]: (GpuView | undefined)[] = inputs.map((input) => space.dense(input as GpuView));
    const planes = isOneWord
      ? [output]
      : Array.from({ length: wordsOfTotal(dtype) }, () => space.zeros("uint32", shape));
    const scales = isFloat(dtype) ? space.zeros("uint32", shape) : undefined;

    function launch(into: GpuView[], pass: Pass): void {
      const copies = copiesFor(slots, into.length),
        wanted = Math.ceil(pass.items / WORKGROUP_SIZE / WORKGROUPS);
      // Scattered global atomics are the limit by themselves, and a batch only lowers the occupancy.
      const batch = terms && (copies > 0 || inner > 1) ? MIN_ROUNDS : 1;
      const rounds = copies ? Math.min(Math.max(wanted, MIN_ROUNDS), MAX_ROUNDS) : batch;
      const form = {
        indices: indices!.dtype,
        terms: terms?.dtype,
        total: dtype,
        scaling: into[0] === scales,
        local: copies > 0,
        batch,
      };
      const bound = into.map((plane) => space.bind(plane)),
        flag = space.gpu.flags.take(outOfRange(length));
      const args = { ...pass, planes: bound, flag, length, inner, slots, wraps, rounds, copies };
      launchSums(space.gpu, form, args, Math.ceil(pass.items / rounds / WORKGROUP_SIZE));
    }

    if (terms) {
      const pass = {
        indices: space.bind(indices!),
        terms: space.bind(terms),
        count,
        items: sizeOf(terms.shape),
      };
      if (scales) launch([scales], pass);
      launch(planes, { ...pass, scales: scales && space.bind(scales) });
    } else {
      for (const { size, accesses } of piecesOf(space, [indices!], 256)) {
        launch(planes, {
          indices: accesses[0],
          count: size,
          items: Math.ceil(size / lanesOf(indices!.dtype)),
        });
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
