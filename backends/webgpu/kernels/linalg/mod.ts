// A GPU as the machine of linear algebra.
import { typeError } from "../../../../dispatch/errors.ts";
import type { LinalgKernels } from "../../../../dispatch/stubs.ts";
import { WINDOW_ALIGNMENT } from "../../../../dispatch/windows.ts";
import type { Machine, Operands, Routine } from "../../../../compiler/linalg/machine.ts";
import { linalgKernelsOn } from "../../../../compiler/linalg/mod.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { GpuView } from "../access.ts";
import { copyInto, withWorkspace, type Workspace } from "../workspace.ts";
import { multiplyInto } from "./product.ts";
import { runRoutine, TILE_BYTES } from "./routines.ts";

function machineOf(space: Workspace): Machine {
  return {
    tileBytes: TILE_BYTES,
    maxBytes: space.gpu.abilities.maxBindingBytes - 2 * WINDOW_ALIGNMENT,
    allocate: (dtype, shape) => space.allocate(dtype, shape),
    copy: (from, to) => copyInto(from as GpuView, to as GpuView),
    multiply: (a, b, into, update) =>
      multiplyInto(space, a as GpuView, b as GpuView, into as GpuView, update),
    run: (routine, form, args, launch) =>
      runRoutine(space, routine as Routine<Operands, unknown>, form, args, launch),
  };
}

export const linalgKernels: LinalgKernels<GpuMemory> = {
  ...linalgKernelsOn<GpuMemory>((backend, work) => withWorkspace(backend, (space) => work(machineOf(space)))),
  eig(): never {
    throw typeError('it has no GPU kernel; move the tensor with `await t.to("cpu")`');
  },
};
