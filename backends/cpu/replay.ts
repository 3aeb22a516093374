// Repeats the launches of a compiled step on other memory. Planning them takes longer than many of them run.
import type { Step } from "../../dispatch/graph/executable.ts";
import type { Frame } from "../../dispatch/graph/outline.ts";
import { Storage } from "../../dispatch/storage.ts";
import type { Block } from "./runtime/block.ts";
import type { Cpu } from "./runtime/cpu.ts";
import { PARAMETERS } from "./runtime/layout.ts";
import { type Launch, Recorder } from "./runtime/recorder.ts";

/** A step that has gone another way so often depends on its values, and is left alone. */
const MAX_MISSES = 3;

/** Memory that one step has to itself, until its `last` launch. */
interface Temporary {
  readonly byteLength: number;
  readonly last: number;
}

/** A number is a slot of the frame. */
type Place = number | Temporary;

interface Tape {
  readonly launches: readonly (Launch & { readonly places: readonly Place[] })[];
  /** What the kernels and their tasks were made for. */
  readonly pages: number | undefined;
  readonly relaxed: boolean;
  readonly threads: number;
}

/** Runs the step. It gives no tape if that used memory from elsewhere, or one block in two slots. */
function record(cpu: Cpu, step: Step, frame: Frame): Tape | undefined {
  const slots = new Set([...step.reads, ...step.writes]), recorder = cpu.recorder = new Recorder();
  const known = new Map<unknown, Place>([...slots].map((slot) => [frame.storages[slot].memory, slot]));
  try {
    step.launch(frame);
  } finally {
    cpu.recorder = undefined;
  }
  if (recorder.isSpoilt || known.size < slots.size) return undefined;
  recorder.launches.forEach(({ blocks }, last) => {
    for (const block of blocks) {
      if (recorder.temporaries.has(block)) known.set(block, { byteLength: block.byteLength, last });
    }
  });
  if (!recorder.launches.every(({ blocks }) => blocks.every((block) => known.has(block)))) return undefined;
  const launches = recorder.launches.map(({ blocks, ...launch }) => ({
    ...launch,
    places: blocks.map((block) => known.get(block)!),
  }));
  return { launches, pages: cpu.arena?.pages, relaxed: cpu.relaxed, threads: cpu.maxThreads };
}

/** It gives false if a launch has no room or raises its flag. The outputs may then hold anything. */
function play(cpu: Cpu, { launches }: Tape, { storages }: Frame): boolean {
  const { words } = cpu.arena!, temporaries = new Map<Temporary, Storage<Block>>();
  const blockAt = (place: Place): Block => {
    if (typeof place === "number") return storages[place].memory as Block;
    if (!temporaries.has(place)) {
      temporaries.set(place, new Storage(cpu, place.byteLength)).get(place)!.allocate();
    }
    return temporaries.get(place)!.memory;
  };
  const releaseUpTo = (launch: number): void =>
    temporaries.forEach((storage, place) =>
      place.last <= launch && temporaries.delete(place) && storage.release()
    );
  try {
    return launches.every(({ kernel, tasks, parameters, places }, i) => {
      const blocks = places.map(blockAt);
      if (!cpu.admit(blocks)) return false;
      words.set(parameters, PARAMETERS / 4);
      kernel.addressWords.forEach((at, j) => words[PARAMETERS / 4 + at] += blocks[j].address);
      const flagged = cpu.run(kernel, tasks);
      releaseUpTo(i);
      return !flagged;
    });
  } finally {
    releaseUpTo(Infinity);
  }
}

/** A step that overwrites an input could not start again after a flag. */
export function repeatable(cpu: Cpu, step: Step): Step["launch"] {
  let tape: Tape | undefined, misses = step.overwrites ? MAX_MISSES : 0;
  return (frame) => {
    if (misses >= MAX_MISSES || !cpu.arena) return step.launch(frame);
    if (tape?.pages === cpu.arena.pages && tape.relaxed === cpu.relaxed && tape.threads === cpu.maxThreads) {
      if (play(cpu, tape, frame)) return;
      misses++;
      return step.launch(frame);
    }
    tape = record(cpu, step, frame);
    if (!tape) misses++;
  };
}
