// The CPU as fusion sees it.
import { rangeError } from "../../dispatch/errors.ts";
import type { Fuser } from "../../dispatch/graph/run.ts";
import { stepFor } from "../../dispatch/graph/executable.ts";
import { broadcastLayout, sizeOf } from "../../dispatch/layout.ts";
import { runsAcross } from "../../dispatch/plan.ts";
import { findKernel } from "../../dispatch/registry.ts";
import { scalarOperand } from "../../dispatch/scalar.ts";
import { type Operand, viewOver } from "../../dispatch/view.ts";
import { planFusion } from "../../compiler/fusion/mod.ts";
import { Program, type Term } from "../../compiler/program.ts";
import type { Demand, Domain, Epilogue, Target } from "../../compiler/target.ts";
import { measureSteps } from "./kernels/cost.ts";
import { type CpuView, DECLINED } from "./kernels/define.ts";
import { gatherThen, paysToJoin } from "./kernels/gather_map.ts";
import { copyInto, runProgram } from "./kernels/map.ts";
import { multiplyThen } from "./kernels/matmul/mod.ts";
import { runReduceProgram } from "./kernels/reduce/mod.ts";
import { MAX_REVISITED } from "./kernels/reduce/rows.ts";
import { withTemporaries } from "./kernels/temporaries.ts";
import { REDUCERS } from "./reducers.ts";
import { repeatable } from "./replay.ts";
import { RULES } from "./rules.ts";
import type { Block } from "./runtime/block.ts";
import type { Cpu } from "./runtime/cpu.ts";

/** These bound the time that a kernel takes to compile, and the streams that a processor has to follow. */
const MAX_CODE_SIZE = 3000, MAX_OPERANDS = 24;
/** Below this size, more launches cost more than the pass that they spare. */
const MIN_PIECED = 2 ** 17;

/** Runs each step by itself, for tensors that are too large to lie in the arena together. */
function runApart(
  program: Program,
  { shape, axes }: Domain,
  inputs: readonly CpuView[],
  results: readonly Term[],
  outputs: readonly CpuView[],
): void {
  const { backend } = outputs[0].storage, values: Operand<Block>[] = [];
  withTemporaries(backend, (temporary) => {
    for (const step of program.steps) {
      if (step.kind === "input" || step.kind === "scalar") {
        values.push(
          step.kind === "input" ? inputs[step.slot] : scalarOperand(step.dtype, program.scalars[step.slot]),
        );
        continue;
      }
      const operands = step.args.map((arg) => values[arg]), own = new Program();
      const value = temporary(
        step.dtype,
        shape.map((length, axis) => step.kind === "reduce" && axes.includes(axis) ? 1 : length),
      );
      if (step.kind === "reduce") {
        findKernel<unknown>(step.reducer, backend.device)!({
          backend,
          inputs: operands,
          outputs: [value],
          attributes: { axes },
        });
      } else if (step.kind === "formula") {
        const { args, views } = own.operands(operands);
        runProgram(own, views, [own.apply(step.formula, args, step.dtype)], [value]);
      }
      values.push(viewOver(value.storage, step.dtype, broadcastLayout(value, shape)));
    }
    results.forEach(({ step }, i) => copyInto(values[step], outputs[i]));
  });
}

function fits({ size, passes, operands }: Demand): boolean {
  return size * passes <= MAX_CODE_SIZE && operands.length <= MAX_OPERANDS;
}

/** The plan was made while there was an arena. */
function checkArena({ storage }: CpuView): void {
  if (!(storage.backend as Cpu).arena) throw rangeError("the host is out of memory");
}

export const TARGET: Target = {
  rules: RULES,
  reducers: REDUCERS,
  canRevisit: (input, { shape, axes }) =>
    sizeOf(axes.map((axis) => shape[axis])) <= MAX_REVISITED && !runsAcross(input, axes),
  costOf: measureSteps,
  takes: { fits: paysToJoin, run: gatherThen },
  minPieced: MIN_PIECED,
  fits,
  products: {
    fits,
    run(a: CpuView, b: CpuView, epilogue: Epilogue<CpuView>) {
      checkArena(a);
      multiplyThen(a, b, epilogue);
    },
  },
  run(program, inputs: readonly CpuView[], results, outputs: readonly CpuView[], domain) {
    checkArena(outputs[0]);
    if (!domain) return runProgram(program, inputs, results, outputs);
    try {
      runReduceProgram(program, domain, inputs, results, outputs);
    } catch (error) {
      if (error !== DECLINED) throw error;
      runApart(program, domain, inputs, results, outputs);
    }
  },
};

export const cpuFuser: Fuser = {
  plan: (cpu: Cpu, outline) =>
    cpu.arena ? planFusion(outline, TARGET) : outline.map((_, call) => stepFor(outline, call)),
  repeatable,
};
