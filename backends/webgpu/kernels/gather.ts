// Picks elements by index. It moves bits in runs as wide as the layouts allow, up to 16 bytes for whole rows.
import { DTYPES, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import type { Kernel } from "../../../dispatch/registry.ts";
import type { GatherAttributes } from "../../../dispatch/stubs.ts";
import { builtin, repeat, when } from "../../../compiler/ir/control.ts";
import { localArray } from "../../../compiler/ir/memory.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { type Access, fitsBinding, type GpuView, VECTOR_BYTES } from "./access.ts";
import { defineKernel, type KernelBuilder, WORKGROUP_SIZE } from "./define.ts";
import { elementwiseKernel } from "./map.ts";
import { declarePicker, type PickArgs, type PickForm, planPicks } from "./picks.ts";
import { halves } from "./pieces.ts";
import { bitwiseOr } from "../../../compiler/rules/bitwise.ts";
import { copyInto, withWorkspace, type Workspace } from "./workspace.ts";

/** A thread's runs are independent, so their loads overlap. */
const RUNS_PER_THREAD = 4;

interface Args {
  readonly picks: PickArgs;
  readonly output: Access;
  /** The part of the indexed axis that is bound. An index outside it gives zero bits. */
  readonly start: number;
  readonly count: number;
}

function build(k: KernelBuilder<Args>, form: PickForm): void {
  const { runBytes } = form;
  const type = UNSIGNED_OF_WIDTH[Math.min(runBytes, 4)];
  const runLanes = Math.ceil(runBytes / 4), storeRuns = Math.min(RUNS_PER_THREAD, VECTOR_BYTES / runBytes);
  const stores = RUNS_PER_THREAD / storeRuns, storeLanes = storeRuns * runLanes;
  const source = k.input("source", type, (args) => args.picks.source), picker = declarePicker(k, form);
  const output = k.output("output", type, (args) => args.output);
  const start = k.index("start", (args) => args.start), count = k.index("count", (args) => args.count);
  const first = builtin("workgroupIndex").mul(WORKGROUP_SIZE * stores).add(builtin("thread"));
  const storeAt = (store: Value): Value => first.add(store.mul(WORKGROUP_SIZE));

  const values = localArray(type, RUNS_PER_THREAD * runLanes);
  repeat(RUNS_PER_THREAD, (run) => {
    const { place, at } = picker.pick(storeAt(run.div(storeRuns)).mul(storeRuns).add(run.and(storeRuns - 1)));
    const within = place.sub(start), isBound = within.lt(count), loaded = localArray(type, runLanes);
    const own = at(isBound.select(within, 0));
    if (runLanes === 1) loaded.store(0, source.load(own));
    else source.loadVector(own, loaded);
    repeat(
      runLanes,
      (lane) => values.store(run.mul(runLanes).add(lane), isBound.select(loaded.load(lane), 0)),
    );
  });
  repeat(stores, (store) => {
    const at = storeAt(store), vector = localArray(type, storeLanes);
    repeat(storeLanes, (lane) => vector.store(lane, values.load(store.mul(storeLanes).add(lane))));
    when(at.mul(storeRuns).le(picker.lastRun), () => output.storeVector(at, vector));
  });
  picker.report();
}

const launchGather = defineKernel<PickForm, Args>({
  name: ({ runBytes }) => `gather_${runBytes}_bytes`,
  build,
});

/** A gather, or a part of one, whose source holds the indices from `start` of an axis of `length`. */
interface Job {
  readonly result: GpuView;
  readonly view: GpuView;
  readonly picks: GpuView;
  readonly axis: number;
  readonly start: number;
  readonly length: number;
}

function launch(space: Workspace, { result, view, picks, axis, start, length }: Job): void {
  const { gpu } = space, output = space.bind(result);
  const { form, args } = planPicks(gpu, { source: view, indices: picks, axis, shape: result.shape }, length);
  const workgroups = Math.ceil(sizeOf(args.shape) / (WORKGROUP_SIZE * RUNS_PER_THREAD));
  launchGather(gpu, form, { picks: args, output, start, count: view.shape[axis] }, workgroups);
}

const merge = elementwiseKernel(bitwiseOr);

/** Halves a job until its operands fit their bindings. */
function run(gpu: Gpu, job: Job): void {
  const { result, view, picks, axis, start } = job;
  const tooLong = [view, result, picks].find((operand) => !fitsBinding(gpu, operand));
  withWorkspace(gpu, (space) => {
    if (!tooLong) return launch(space, job);
    const reaches = tooLong.shape.map((length, i) => (length - 1) * Math.abs(tooLong.strides[i]));
    const cut = reaches.indexOf(Math.max(...reaches));
    if (tooLong === view && cut === axis) {
      const dtype = UNSIGNED_OF_WIDTH[DTYPES[view.dtype].bytes];
      const inputs = halves(view, axis).map((own, half, [lower]) => {
        const part = space.allocate(dtype, result.shape);
        run(gpu, { ...job, result: part, view: own, start: start + half * lower.shape[axis] });
        return part;
      });
      return merge({ backend: gpu, inputs, outputs: [{ ...result, dtype }], attributes: undefined });
    }
    const sources = halves(view, cut === axis ? -1 : cut), indices = halves(picks, cut);
    halves(result, cut).forEach((place, half) => {
      const part = space.allocate(place.dtype, place.shape);
      run(gpu, { ...job, result: part, view: sources[half], picks: indices[half] });
      copyInto(part, place);
    });
  });
}

export const gather: Kernel<GatherAttributes, GpuMemory> = (
  { backend, inputs, outputs: [result], attributes },
) => {
  const { axis } = attributes, [view, picks] = inputs as GpuView[];
  run(backend as Gpu, { result, view, picks, axis, start: 0, length: view.shape[axis] });
};
