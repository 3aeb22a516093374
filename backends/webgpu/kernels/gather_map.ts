// The kernel that picks elements by index and runs a program on each. It is a map whose first input is picked.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { mergeAxes } from "../../../dispatch/plan.ts";
import { viewOver } from "../../../dispatch/view.ts";
import { repeat } from "../../../compiler/ir/control.ts";
import { localArray } from "../../../compiler/ir/memory.ts";
import { describeSteps, Program } from "../../../compiler/program.ts";
import type { Epilogue, Take } from "../../../compiler/target.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { fitsBinding, type GpuView, WORD_BYTES } from "./access.ts";
import { defineKernel, type KernelBuilder } from "./define.ts";
import { planMap } from "./map.ts";
import {
  compute,
  keyOfMap,
  loadLeaves,
  type MapArgs,
  type MapForm,
  parametersOf,
  positionOf,
  storeResults,
  workgroupsOf,
} from "./map_kernel.ts";
import { declarePicker, type PickArgs, type PickForm, planPicks } from "./picks.ts";

interface Form {
  readonly map: MapForm;
  readonly picks: PickForm;
}

interface Args extends MapArgs {
  readonly picks: PickArgs;
}

function build(k: KernelBuilder<Args>, { map, picks }: Form): void {
  const { lanes, steps: [{ dtype }, ...rest] } = map;
  const runLanes = picks.runBytes / DTYPES[dtype].bytes, runs = lanes / runLanes;
  const position = positionOf(parametersOf(k), map, k.globalThread());
  // These loads go first, so that they overlap with the wait for the index.
  const others = loadLeaves(position, { ...map, steps: rest });
  const source = k.input("source", dtype, (args) => args.picks.source), picker = declarePicker(k, picks);
  const taken = localArray(dtype, lanes, "taken");
  repeat(runs, (run) => {
    const { place, at } = picker.pick(position.thread.mul(runs).add(run));
    const own = at(place.min(picker.length.sub(1)));
    if (runLanes === 1) return taken.store(run, source.load(own));
    const loaded = localArray(dtype, runLanes);
    source.loadVector(own, loaded);
    repeat(runLanes, (lane) => taken.store(run.mul(runLanes).add(lane), loaded.load(lane)));
  });
  storeResults(position, map, compute(map, [(lane) => taken.load(lane), ...others]));
  picker.report();
}

const launch = defineKernel<Form, Args>({
  name: ({ map }) => `gather_${describeSteps(map.steps)}`,
  key: ({ map, picks: { runBytes, index, rank } }) => `${keyOfMap(map)} ${runBytes} ${index} ${rank}`,
  build,
});

/** It gives false, and does nothing, if an operand is past the binding limit. */
export function gatherThen(take: Take<GpuView>, { inputs, outputs, append }: Epilogue<GpuView>): boolean {
  const { source, indices, axis } = take, { storage, dtype, offset } = source, gpu = storage.backend as Gpu;
  if (![source, indices, ...inputs, ...outputs].every((view) => fitsBinding(gpu, view))) return false;
  const program = new Program(), results = append(program, program.input(dtype)).map(({ step }) => step);
  // One element of the source holds the place of the first input, and leaves the plan to the other operands.
  const views = [...outputs, viewOver(storage, dtype, { shape: [], strides: [], offset }), ...inputs];
  // The axes stay in order, so that the map numbers the elements as the picker does.
  const { shape } = outputs[0], iteration = mergeAxes(shape, [...shape.keys()], views);
  const map = planMap(gpu, program, results, views, iteration), { bytes } = DTYPES[dtype];
  const picks = planPicks(gpu, take, source.shape[axis], (widest) => {
    const width = Math.min(widest, map.form.lanes * bytes);
    return width < WORD_BYTES ? bytes : width;
  });
  launch(
    gpu,
    { map: map.form, picks: picks.form },
    { ...map.args, picks: picks.args },
    workgroupsOf(map.args),
  );
  return true;
}
