// Spares the pass that an assembly makes: the kernel after it loads its parts, and the kernels before it store in it.
import type { Step } from "../../dispatch/graph/executable.ts";
import type { Frame } from "../../dispatch/graph/outline.ts";
import { sameShape, sizeOf } from "../../dispatch/layout.ts";
import type { Job, Target } from "../target.ts";
import { MAX_BOXES, readingJobs, type Writer, writingJobs } from "./pieces.ts";
import {
  countReaders,
  isCallOf,
  isElementwise,
  jointly,
  type KernelStep,
  type OwnStep,
  runApart,
} from "./steps.ts";

function isSimple({ node: { inputs, outputs: [{ dtype }] } }: OwnStep): boolean {
  return inputs.length <= MAX_BOXES && inputs.every((part) => part.dtype === dtype) &&
    inputs.some((part) => part.kind === "view" && sizeOf(part.shape) > 0);
}

function piecedStep(
  steps: readonly Step[],
  target: Target,
  jobsIn: (frame: Frame) => Job[] | undefined,
): Step {
  return {
    ...jointly(steps),
    launch(frame) {
      const jobs = jobsIn(frame);
      if (!jobs) runApart(steps, frame);
      else if (target.runTogether) target.runTogether(jobs);
      else for (const job of jobs) target.run(job.program, job.inputs, job.results, job.outputs, undefined);
    },
  };
}

/** A kernel, and the assemblies that only it reads. */
type Reader = Omit<Writer, "part">;

const stepsOf = ({ step, assemblies }: Reader): Step[] => [...assemblies, step];

/** Which part of the assembly is all of a kernel's one output, or -1. */
function partMadeBy(reader: Reader, { node, overwrites }: OwnStep): number {
  const { kernel: { stores }, outline, writes } = reader.step,
    { isResult, outputs: [made] } = outline[stores[0].node];
  const parts = node.inputs.filter((part) => part.kind === "view").filter(({ storage }) =>
    storage === writes[0]
  );
  if (stores.length > 1 || isResult || parts.length !== 1 || parts[0] === overwrites) return -1;
  if (!sameShape(parts[0].shape, made.shape) || !sameShape(parts[0].strides, made.strides)) return -1;
  // A kernel that reads the old values rules out a write in place, which for a small part is worth more.
  const readsOld = overwrites && jointly(stepsOf(reader)).reads.includes(overwrites.storage);
  return readsOld && 2 * sizeOf(made.shape) < sizeOf(overwrites.shape) ? -1 : node.inputs.indexOf(parts[0]);
}

function writingStep(assembly: OwnStep, writers: readonly Writer[], target: Target): Step {
  const before = writers.flatMap(stepsOf), { overwrites } = assembly;
  const step = piecedStep([...before, assembly], target, (frame) => writingJobs(assembly, writers, frame));
  return before.some(({ reads }) => reads.includes(overwrites?.storage ?? -1))
    ? step
    : { ...step, overwrites };
}

export function joinAssemblies(steps: readonly Step[], target: Target): readonly Step[] {
  const readerCounts = countReaders(steps), unread = new Map<number, OwnStep>(), taken = new Set<Step>();
  const readers = new Map<Step, Reader>();
  const isLarge = (step: Step): step is KernelStep =>
    isElementwise(step) && sizeOf(step.kernel.shape) >= target.minPieced;
  for (const step of steps) {
    if (isCallOf("assemble", step) && isSimple(step) && !step.node.isResult) {
      if (readerCounts.get(step.writes[0]) === 1) unread.set(step.writes[0], step);
    } else if (isLarge(step)) {
      const assemblies = [...new Set(step.reads)].flatMap((storage) => unread.get(storage) ?? []);
      for (const assembly of assemblies) taken.add(assembly);
      readers.set(step, { step, assemblies });
    }
  }

  const joined: Step[] = [];
  for (const step of steps) {
    if (taken.has(step)) continue;
    const writers: Writer[] = [];
    // Only the kernels just before an assembly join it, so that no input has to live longer.
    while (isCallOf("assemble", step) && isSimple(step) && readers.has(joined.at(-1)!)) {
      const reader = readers.get(joined.at(-1)!)!, part = partMadeBy(reader, step);
      if (part < 0 || readerCounts.get(reader.step.writes[0]) !== 1) break;
      writers.unshift({ ...reader, part });
      joined.pop();
    }
    joined.push(writers.length > 0 ? writingStep(step as OwnStep, writers, target) : step);
  }
  return joined.map((step) => {
    const reader = readers.get(step);
    if (!reader?.assemblies.length) return step;
    const { step: kernel, assemblies } = reader;
    return piecedStep(
      stepsOf(reader),
      target,
      (frame) => readingJobs(kernel, assemblies, frame, kernel.outputsIn(frame)),
    );
  });
}
