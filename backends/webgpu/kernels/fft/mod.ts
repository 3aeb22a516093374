// Fourier transforms: what suits a GPU, where its tables live, and batches that are past the binding limit.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import { rangeError } from "../../../../dispatch/errors.ts";
import { cutLayout, wholeCuts } from "../../../../dispatch/layout.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import type { FftAttributes } from "../../../../dispatch/stubs.ts";
import { viewOver } from "../../../../dispatch/view.ts";
import { type Limits, type Plan, planOf, type Precision } from "../../../../compiler/fft/plan.ts";
import { TableCache } from "../../../../compiler/fft/table_cache.ts";
import { asEnd, type Machine, transform } from "../../../../compiler/fft/transform.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import { hasFailed } from "../../runtime/faults.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import { fitsBinding, type GpuView } from "../access.ts";
import { copyInto, withWorkspace, type Workspace } from "../workspace.ts";
import { runPass } from "./kernel.ts";
import { tilePoints } from "./shares.ts";

const caches = new WeakMap<Gpu, TableCache<GpuMemory>>();

/**
 * A table's memory is taken past the recorder, so a replay binds it as a constant. It never goes back to the pool,
 * since a replay may hold it: the collector frees it.
 */
function tablesOf(gpu: Gpu): TableCache<GpuMemory> {
  if (!caches.has(gpu)) {
    const upload = (bytes: Uint8Array): GpuMemory => {
      const memory = gpu.memoryOver(gpu.pool.take(bytes.length));
      gpu.write(memory, bytes);
      return memory;
    };
    caches.set(gpu, new TableCache({ upload, isSound: ({ faults }) => !hasFailed(faults) }));
  }
  return caches.get(gpu)!;
}

/** Emulated arithmetic costs more than memory does, and makes long shaders. One short one serves many passes. */
const EMULATED: Limits = { prime: 5, radix: 4, whole: 4, column: 4 };

function limitsOf({ abilities }: Gpu, dtype: Precision, length: number, inner: number): Limits {
  if (dtype === "float64" && !abilities.float64) return EMULATED;
  // Threads that each took a whole short row would read far apart.
  const radix = inner === 1 && length <= 16 ? 4 : dtype === "float32" ? 16 : 8;
  // Columns that lie apart are read 64 bytes at a time, or more.
  const column = tilePoints("float32") / 8;
  return { prime: 13, radix, whole: Math.max(column, Math.floor(tilePoints(dtype) / inner)), column };
}

function run(space: Workspace, plan: Plan, input: GpuView, output: GpuView, attributes: FftAttributes): void {
  const { gpu } = space;
  const machine: Machine<GpuMemory> = {
    tables: tablesOf(gpu),
    overwrites: false,
    temporary: (shape) => space.allocate(input.dtype, shape),
    run: (call) => runPass(space, call),
  };
  transform(machine, plan, fitsBinding(gpu, input) ? input : space.dense(input), output, attributes);
}

/** Visits parts of an input and an output, each with at most so many transforms. */
function eachPart(ends: readonly GpuView[], most: number, visit: (parts: GpuView[]) => void): void {
  const [outer, , inner] = ends[0].shape, across = Math.min(inner, most), down = Math.floor(most / across);
  for (let row = 0; row < outer; row += down) {
    for (let column = 0; column < inner; column += across) {
      const rows = { start: row, count: Math.min(down, outer - row), step: 1 };
      const columns = { start: column, count: Math.min(across, inner - column), step: 1 };
      visit(
        ends.map((view) =>
          viewOver(
            view.storage,
            view.dtype,
            cutLayout(view, wholeCuts(view.shape).with(0, rows).with(2, columns)),
          )
        ),
      );
    }
  }
}

export const fft: Kernel<FftAttributes, GpuMemory> = ({ backend, inputs, outputs, attributes }) =>
  withWorkspace(backend, (space) => {
    const { axis, real, length } = attributes, given = inputs[0] as GpuView, dtype = given.dtype as Precision;
    const { gpu } = space,
      output = asEnd(outputs[0], axis, real === "output")!,
      [outer, , inner] = output.shape;
    const plan = planOf(length, dtype, limitsOf(gpu, dtype, length, inner));
    const bytes = 2 * DTYPES[dtype].bytes * plan.length, limit = gpu.abilities.maxBindingBytes;
    if (bytes > limit) {
      throw rangeError(
        `a transform of ${length} points needs ${bytes} bytes at once, more than this GPU's binding limit of ${limit}`,
      );
    }
    const input = asEnd(given, axis, real === "input") ?? asEnd(space.dense(given), axis, real === "input")!;
    if (outer * inner * bytes <= limit) return run(space, plan, input, output, attributes);
    eachPart([input, output], Math.floor(limit / bytes), ([source, target]) =>
      withWorkspace(gpu, (own) => {
        const results = own.allocate(dtype, target.shape);
        run(own, plan, source, results, attributes);
        copyInto(results, target);
      }));
  });
