// Applies updates at their indices. "set", "min" and "max" find each slot's largest key, and then write the result.
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import type { ScatterAttributes } from "../../../../dispatch/stubs.ts";
import { Program } from "../../../../compiler/program.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { GpuView } from "../access.ts";
import { runProgram } from "../map.ts";
import { copyInto, withWorkspace } from "../workspace.ts";
import { extremeWithKey } from "./keys.ts";
import { largestKeys } from "./largest.ts";
import { multiplyByIndex } from "./products.ts";
import { replace } from "./replace.ts";

export const scatter: Kernel<ScatterAttributes, GpuMemory> = (
  { backend, inputs, outputs: [output], attributes: { combine } },
) =>
  withWorkspace(backend, (space) => {
    const [target, indices, updates] = inputs as GpuView[], { dtype, shape: [, length] } = output;
    if (sizeOf(updates.shape) === 0) return copyInto(target, output);
    if (combine === "set") {
      return replace(space, target, largestKeys(space, indices, length), updates, output);
    }
    if (combine === "mul") {
      copyInto(target, output);
      return multiplyByIndex(space, indices, updates, output);
    }
    const keys = largestKeys(space, indices, length, { view: updates, extreme: combine }),
      program = new Program();
    const best = program.apply(
      extremeWithKey(combine),
      [program.input(dtype), program.input(keys.dtype)],
      dtype,
    );
    runProgram(program, [target, keys], [best], [output]);
  });
