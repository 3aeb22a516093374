// Packs elementwise jobs that do not depend on each other into few dispatches.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { type Iteration, planIteration } from "../../../dispatch/plan.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import { narrowIteration } from "../../../dispatch/windows.ts";
import type { Job } from "../../../compiler/target.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import { type Check, hasFailed, inherit, shorten } from "../runtime/faults.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { MAX_UNIFORM_WORDS } from "../runtime/queue.ts";
import { fitsWhole, type GpuView } from "./access.ts";
import { costOf, MAX_CODE_SIZE } from "./cost.ts";
import { lanesOfProgram, planMap, runProgram } from "./map.ts";
import { launchMap, type MapLaunch, workgroupsOf } from "./map_kernel.ts";
import { launchShared, workOf } from "./shared_kernel.ts";
import { tryInTiles } from "./transpose.ts";

/** Each has code of its own to load and store, and is asked whether a workgroup is its own. */
const MAX_MEMBERS = 16;
/** From this size on, a window is worth storing in vectors, although the rest of its buffer then takes a dispatch. */
const MIN_VECTOR_WINDOW = 2 ** 20;

/** Cuts the ragged ends off the rows of a window, so that its middle is stored in aligned vectors. */
function trimRows(whole: Iteration, lanes: number): Iteration[] {
  const { shape, walks: [{ offset, strides }] } = whole, last = shape.length - 1, length = shape[last];
  const isEven = strides.every((stride, axis) => axis === last ? stride === 1 : stride % lanes === 0);
  if (!isEven || sizeOf(shape) < MIN_VECTOR_WINDOW || length < 8 * lanes) return [whole];
  const head = (lanes - offset % lanes) % lanes, tail = (length - head) % lanes;
  return [[head, length - head - tail], [0, head], [length - tail, tail]]
    .flatMap(([start, count]) => count > 0 ? narrowIteration(whole, last, start, count) : []);
}

/** The members of one dispatch. */
class Pack {
  readonly #members: MapLaunch[] = [];
  /** For each member's views, the numbers of their bindings. Members that share a buffer bind it once. */
  readonly #bindings: number[][] = [];
  #bound: GpuView[] = [];
  /** For each output's binding, how many elements a store has. */
  readonly #storeLanes: number[] = [];
  #works = new Set<string>();
  #words = 0;
  #size = 0;

  constructor(readonly gpu: Gpu) {}

  /** The first member always fits. */
  add(member: MapLaunch, views: readonly GpuView[]): boolean {
    const { form, args } = member, { abilities } = this.gpu, bound = [...this.#bound], work = workOf(form);
    const numbers = views.map((view) => {
      const known = bound.findIndex(({ storage, dtype }) => storage === view.storage && dtype === view.dtype);
      return known < 0 ? bound.push(view) - 1 : known;
    });
    const words = this.#words + (views.length + 4) * (form.rank + 2) + 2 * args.scalars.length;
    const size = this.#size + (this.#works.has(work) ? 0 : costOf(form.steps, abilities).size);
    // All stores to a buffer must have one width.
    const clashes = form.results.some((_, i) => (this.#storeLanes[numbers[i]] ?? form.lanes) !== form.lanes);
    const fits = !clashes && this.#members.length < MAX_MEMBERS &&
      bound.length <= abilities.maxStorageBuffers &&
      words <= MAX_UNIFORM_WORDS && size <= MAX_CODE_SIZE;
    if (!fits && this.#members.length > 0) return false;
    this.#members.push(member);
    this.#bindings.push(numbers);
    this.#works.add(work);
    form.results.forEach((_, i) => this.#storeLanes[numbers[i]] = form.lanes);
    [this.#bound, this.#words, this.#size] = [bound, words, size];
    return true;
  }

  launch(): void {
    const members = this.#members, args = members.map(({ args }) => args);
    const workgroups = args.reduce((sum, own) => sum + workgroupsOf(own), 0);
    if (members.length === 0) return;
    if (members.length === 1) return void launchMap(this.gpu, members[0].form, args[0], workgroups);
    // An output takes the faults of the members that write it, and of no other.
    const records = new Map<GpuMemory, Check[]>();
    for (const { inputs, outputs } of args) {
      for (const { memory } of outputs) {
        if (!records.has(memory)) records.set(memory, []);
        for (const source of [...inputs, ...outputs]) inherit(records.get(memory)!, source.memory.faults);
      }
    }
    const form = { maps: members.map(({ form }) => form), bindings: this.#bindings };
    const checks = launchShared(this.gpu, form, args, workgroups);
    for (const [memory, record] of records) {
      inherit(record, checks);
      memory.faults = shorten(record);
    }
  }
}

/** Work that is known to be doomed is never dispatched, so it has to go alone. */
function canShare(gpu: Gpu, view: GpuView): boolean {
  return fitsWhole(gpu, view) && !hasFailed(view.storage.memory.faults);
}

export function runTogether(jobs: readonly Job<GpuView>[]): void {
  const gpu = jobs[0].outputs[0].storage.backend as Gpu,
    waiting: { member: MapLaunch; views: GpuView[] }[] = [];
  for (const { program, inputs, results, outputs } of jobs) {
    const views = [...outputs, ...inputs],
      steps = results.map(({ step }) => step),
      whole = planIteration(views);
    if (!views.every((view) => canShare(gpu, view))) runProgram(program, inputs, results, outputs);
    else if (!tryInTiles(gpu, program, steps, views, whole)) {
      for (const piece of trimRows(whole, lanesOfProgram(program, views))) {
        const isWindow = sizeOf(piece.shape) * DTYPES[views[0].dtype].bytes < views[0].storage.byteLength;
        const stores = !isWindow ? "dense" : sizeOf(piece.shape) < MIN_VECTOR_WINDOW ? "single" : "rows";
        waiting.push({ member: planMap(gpu, program, steps, views, piece, stores), views });
      }
    }
  }
  let pack = new Pack(gpu);
  for (const { member, views } of waiting.sort((a, b) => a.member.form.lanes - b.member.form.lanes)) {
    if (pack.add(member, views)) continue;
    pack.launch();
    (pack = new Pack(gpu)).add(member, views);
  }
  pack.launch();
}
