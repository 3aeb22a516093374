// Fourier transforms: what suits the CPU, and where its tables live.
import type { FftAttributes } from "../../../../dispatch/stubs.ts";
import { type Limits, planOf, type Precision } from "../../../../compiler/fft/plan.ts";
import { TableCache } from "../../../../compiler/fft/table_cache.ts";
import { asEnd, transform } from "../../../../compiler/fft/transform.ts";
import type { Block } from "../../runtime/block.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { type CpuKernel, type CpuView, DECLINED } from "../define.ts";
import { copyInto } from "../map.ts";
import { withTemporaries } from "../temporaries.ts";
import { runPass } from "./kernel.ts";

const caches = new WeakMap<Cpu, TableCache<Block>>();

function tablesOf(cpu: Cpu): TableCache<Block> {
  if (!caches.has(cpu)) {
    const upload = (bytes: Uint8Array): Block => {
      const block = cpu.allocate(bytes.length);
      cpu.write(block, bytes);
      return block;
    };
    caches.set(cpu, new TableCache({ upload, free: (block) => cpu.free(block) }));
  }
  return caches.get(cpu)!;
}

/** A tile of such columns stays in the second-level cache. */
const LIMITS: Limits = {
  prime: 13,
  radix: 8,
  whole: 4096,
  column: 2048,
};
/** One or two transforms fill the lanes only if they are cut into columns. */
const LONE_LIMITS: Limits = { ...LIMITS, whole: 512 };

export const fft: CpuKernel<FftAttributes> = ({ backend, inputs, outputs: [output], attributes }) =>
  withTemporaries(backend, (temporary) => {
    const cpu = backend as Cpu, { axis, real } = attributes, given = inputs[0] as CpuView, { dtype } = given;
    if (!cpu.arena) throw DECLINED;
    let input = asEnd(given, axis, real === "input");
    if (!input) {
      const copy = temporary(dtype, given.shape);
      copyInto(given, copy);
      input = asEnd(copy, axis, real === "input")!;
    }
    transform(
      {
        tables: tablesOf(cpu),
        overwrites: true,
        temporary: (shape) => temporary(dtype, shape),
        run: (call) => runPass(cpu, call),
      },
      planOf(
        attributes.length,
        dtype as Precision,
        input.shape[0] * input.shape[2] > 2 ? LIMITS : LONE_LIMITS,
      ),
      input,
      asEnd(output, axis, real === "output")!,
      attributes,
    );
  });
