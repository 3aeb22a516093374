// Runs a graph on the GPU as a few kernels.
import type { Graph } from "../../dispatch/graph/graph.ts";
import { type Fuser, runTasks, type Task, taskFor } from "../../dispatch/graph/run.ts";
import type { Layout } from "../../dispatch/layout.ts";
import type { ScalarOperand } from "../../dispatch/scalar.ts";
import { type Operand, viewOver } from "../../dispatch/view.ts";
import { printIr } from "../ir/print.ts";
import type { GpuView } from "../../backends/webgpu/kernels/access.ts";
import { runProgram } from "../../backends/webgpu/kernels/map.ts";
import { Program, type Term } from "../program.ts";
import { runReduceProgram } from "../../backends/webgpu/kernels/reduce/mod.ts";
import { lower } from "../../backends/webgpu/passes/lower.ts";
import type { Abilities } from "../../backends/webgpu/runtime/abilities.ts";
import type { Gpu } from "../../backends/webgpu/runtime/gpu.ts";
import { printWgsl } from "../../backends/webgpu/wgsl/module.ts";
import { ScheduleCache } from "./cache.ts";
import { addToProgram } from "./ops.ts";
import type { FusedKernel } from "./schedule.ts";

const caches = new WeakMap<Abilities, ScheduleCache>();

function relay(operand: Operand, layout: Layout): GpuView {
  const { storage, dtype } = operand as GpuView;
  return viewOver(storage, dtype, layout);
}

/** The program is built anew for each call, because a rule prepares the call's scalars. */
function taskOf({ shape, axes, items, stores }: FusedKernel, graph: Graph): Task {
  const program = new Program(), terms: Term[] = [], inputs: GpuView[] = [];
  for (const item of items) {
    const node = graph[item.node];
    if (item.kind === "load") {
      inputs.push(relay(node.inputs[item.input], item.layout));
      terms.push(program.input(node.inputs[item.input].dtype));
    } else {
      const args = item.args.map((arg, i) =>
        arg === undefined ? node.inputs[i] as ScalarOperand : terms[arg]
      );
      terms.push(addToProgram(program, node, args));
    }
  }
  const results = stores.map(({ item }) => terms[item]);
  const outputs = stores.map(({ node, layout }) => relay(graph[node].outputs[0], layout));
  return {
    op: graph[stores[0].node].op,
    reads: inputs.map(({ storage }) => storage),
    writes: outputs.map(({ storage }) => storage),
    run: () =>
      axes
        ? runReduceProgram(program, { shape, axes }, inputs, results, outputs)
        : runProgram(program, inputs, results, outputs),
  };
}

export const webgpuFuser: Fuser = (backend, graph, { report }) => {
  const gpu = backend as Gpu, { abilities, device } = gpu;
  if (!caches.has(abilities)) caches.set(abilities, new ScheduleCache(abilities));
  const steps = caches.get(abilities)!.get(graph);
  const tasks = steps.map((step) => typeof step === "number" ? taskFor(graph[step]) : taskOf(step, graph));
  if (!report) return runTasks(tasks);
  gpu.onLaunch = (kernel) =>
    report.push({
      name: kernel.name,
      device,
      ir: printIr(kernel),
      wgsl: printWgsl(lower(kernel, abilities), abilities.clampLoads),
    });
  try {
    runTasks(tasks);
  } finally {
    gpu.onLaunch = undefined;
  }
};
