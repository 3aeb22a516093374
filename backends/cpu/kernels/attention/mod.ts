// Cuts attention, or one of its gradients, into tasks.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import { planAttention, ROLES } from "../../../../dispatch/plan_attention.ts";
import type { AttentionAttributes } from "../../../../dispatch/stubs.ts";
import { mapValues } from "../../../../dispatch/tables.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { movementOf } from "../../vector/access.ts";
import { type CpuKernel, type CpuView, DECLINED } from "../define.ts";
import { BLOCK_BYTES } from "../matmul/block.ts";
import { MIN_SCOUTED_BYTES } from "../scouts.ts";
import { shareOut } from "../tasks.ts";
import { launchAttention } from "./kernel.ts";
import { stripBytes } from "./strips.ts";

/** The strips of a task share the packing of each block. They should stay in the second-level cache. */
const MAX_STRIPS = 16, MAX_STRIPS_BYTES = 2 ** 19, TASKS_PER_THREAD = 4;
const MIN_ROOM = 16;
const NS_PER_STEP = 0.5;

export const attention: CpuKernel<AttentionAttributes> = ({ backend, inputs, outputs, attributes }) => {
  const cpu = backend as Cpu,
    plan = planAttention(inputs, outputs, attributes),
    { role, causal, batch, views } = plan;
  const widths = [views.q, views.v].map(({ shape }) => shape.at(-1)!),
    room = 2 ** Math.ceil(Math.log2(Math.max(MIN_ROOM, ...widths)));
  const lanes = BLOCK_BYTES / DTYPES[views.output.dtype].bytes,
    rows = views.output.shape.at(-2)!,
    all = Math.ceil(rows / lanes);
  const most = Math.min(MAX_STRIPS, Math.floor(MAX_STRIPS_BYTES / stripBytes(room)));
  const blocks = Math.max(
    Math.ceil(all / most),
    cpu.maxThreads > 1 ? Math.ceil(TASKS_PER_THREAD * cpu.maxThreads / sizeOf(batch)) : 1,
  );
  const strips = Math.ceil(all / blocks), others = views[ROLES[role].other].shape.at(-2)!;
  const share = shareOut(
    sizeOf(batch) * Math.ceil(all / strips),
    strips * others * (widths[0] + widths[1]) * NS_PER_STEP,
  );
  const operands = mapValues(
    views as Record<string, CpuView>,
    ({ dtype, strides }) => ({ dtype, moves: strides.slice(-2).map(movementOf) }),
  );
  const isOneQuery = role === "result" && rows === 1;
  const scouted = (["k", "v"] as const).filter((name) => {
    const { dtype, shape, strides } = views[name], bytes = DTYPES[dtype].bytes * sizeOf(shape);
    return isOneQuery && 2 * bytes >= MIN_SCOUTED_BYTES && strides.at(-1) === 1 &&
      strides.at(-2) === shape.at(-1);
  });
  const form = { role, causal, isOneQuery, scouted, rank: batch.length, operands, room };
  // The reference reports a length that is out of range.
  if (launchAttention(cpu, form, { ...plan, height: strips * lanes, share }, share.tasks)) throw DECLINED;
};
