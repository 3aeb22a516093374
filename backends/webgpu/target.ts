// The GPU as fusion sees it.
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import { runsAcross } from "../../dispatch/plan.ts";
import { fitsAnywhere } from "../../dispatch/windows.ts";
import { planFusion } from "../../compiler/fusion/mod.ts";
import { printIr } from "../../compiler/ir/print.ts";
import type { Rule } from "../../compiler/program.ts";
import * as reducers from "../../compiler/reducers.ts";
import * as rules from "../../compiler/rules/mod.ts";
import { COSTLY_WORK, type Demand, type Target } from "../../compiler/target.ts";
import type { GpuView } from "./kernels/access.ts";
import { sharedComparisons } from "./kernels/comparisons.ts";
import { costOf, MAX_CODE_SIZE, MAX_THREAD_ROUNDS } from "./kernels/cost.ts";
import { WORKGROUP_SIZE } from "./kernels/define.ts";
import { gatherThen } from "./kernels/gather_map.ts";
import { GUARDS } from "./kernels/guards.ts";
import { runProgram } from "./kernels/map.ts";
import { multiplyThen } from "./kernels/matmul/mod.ts";
import { HELD_ELEMENTS } from "./kernels/reduce/geometry.ts";
import { runReduceProgram } from "./kernels/reduce/mod.ts";
import { runTogether } from "./kernels/together.ts";
import { lower } from "./passes/lower.ts";
import type { Abilities } from "./runtime/abilities.ts";
import type { Gpu, GpuFuser } from "./runtime/gpu.ts";
import { MAX_UNIFORM_WORDS } from "./runtime/queue.ts";
import { memorize } from "./runtime/replay.ts";
import { printWgsl } from "./wgsl/module.ts";

export const RULES: Record<keyof typeof rules, Rule> = { ...rules, ...sharedComparisons };

/** A thread takes at most this many elements at a time. */
const MAX_LANES = 16;
/** A load or an op binds at most this many words of scalars. */
const ITEM_WORDS = 6;

function fits(demand: Demand, { maxStorageBuffers, maxBindingBytes, software }: Abilities): boolean {
  const { shape, axes, passes, items, operands, size, rounds } = demand;
  const row = shape.map((length, axis) => axes?.includes(axis) ? length : 1);
  const hasWorkBuffer = axes !== undefined && passes === 1;
  const perThread = passes === 1 ? MAX_LANES : HELD_ELEMENTS;
  return size * passes <= MAX_CODE_SIZE && operands.length + Number(hasWorkBuffer) <= maxStorageBuffers &&
    (operands.length + 8) * (shape.length + 4) + items * ITEM_WORDS <= MAX_UNIFORM_WORDS &&
    (!software || perThread * rounds <= MAX_THREAD_ROUNDS) &&
    (passes === 1 ||
      operands.every(({ layout, bytes }) => fitsAnywhere(row, layout, bytes, maxBindingBytes)));
}

/** A thread of a product writes an epilogue out for a row of its results, and runs it on them all. */
const ROW_RESULTS = 8, THREAD_RESULTS = 64;

/** A product adds two operands and a work buffer, and up to three axes. */
function withProduct(demand: Demand): Demand {
  const { shape, operands, size, rounds } = demand, [first] = operands;
  return {
    ...demand,
    shape: [...shape, 1, 1, 1],
    operands: [...operands, first, first, first],
    size: size * ROW_RESULTS,
    // The product's own loop may take most of a software adapter's rounds.
    rounds: rounds * THREAD_RESULTS / 2,
  };
}

/** A product's few threads are slow at costly work. From this size on, a pass of its own takes less time. */
const MIN_SEPARATE = 2 ** 21;

function paysInProduct({ shape, usual }: Demand): boolean {
  return usual < 2 * COSTLY_WORK || sizeOf(shape) < MIN_SEPARATE;
}

/** A take adds its indices and a flag, and goes over axes of its own. */
function withTake(demand: Demand, taken: Shape): Demand {
  const { shape, operands } = demand, [first] = operands;
  return {
    ...demand,
    shape: taken.length > shape.length ? taken : shape,
    operands: [...operands, first, first],
  };
}

export function targetFor(abilities: Abilities): Target {
  return {
    rules: RULES,
    reducers,
    guards: GUARDS,
    canRevisit: (input, { shape, axes }) =>
      sizeOf(axes.map((axis) => shape[axis])) <= HELD_ELEMENTS * WORKGROUP_SIZE && !runsAcross(input, axes),
    costOf: (steps) => costOf(steps, abilities),
    fits: (demand) => fits(demand, abilities),
    run: (program, inputs: readonly GpuView[], results, outputs: readonly GpuView[], domain) =>
      domain
        ? runReduceProgram(program, domain, inputs, results, outputs)
        : runProgram(program, inputs, results, outputs),
    minPieced: 0,
    runTogether,
    takes: { fits: (demand, taken) => fits(withTake(demand, taken), abilities), run: gatherThen },
    products: {
      fits: (demand) => paysInProduct(demand) && fits(withProduct(demand), abilities),
      run: multiplyThen,
    },
  };
}

export const FUSER: GpuFuser = {
  plan: (gpu: Gpu, outline) => planFusion(outline, targetFor(gpu.abilities)),
  memorize: memorize as GpuFuser["memorize"],
  watch(gpu: Gpu, report, run) {
    const { abilities, device } = gpu;
    gpu.onLaunch = (kernel) =>
      report.push({
        name: kernel.name,
        device,
        ir: printIr(kernel),
        wgsl: printWgsl(lower(kernel, abilities), abilities.clampLoads),
      });
    gpu.onWrittenLaunch = (name, wgsl) => report.push({ name, device, wgsl });
    try {
      run();
    } finally {
      gpu.onLaunch = gpu.onWrittenLaunch = undefined;
    }
  },
};
