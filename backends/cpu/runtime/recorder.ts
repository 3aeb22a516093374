// Notes what one step of a graph does, as long as that is only launches that raise no flag.
import type { Block } from "./block.ts";
import type { Compiled } from "./cpu.ts";
import { PARAMETERS } from "./layout.ts";

export interface Launch {
  readonly kernel: Compiled;
  readonly tasks: number;
  /** Each address in them counts from its block's start. */
  readonly parameters: Int32Array;
}

export class Recorder {
  readonly launches: (Launch & { readonly blocks: readonly Block[] })[] = [];
  readonly temporaries = new Set<Block>();
  /** Whether the host has seen or changed a value, so that another run might go another way. */
  isSpoilt = false;

  /** `words` hold the launch's parameters. */
  add(kernel: Compiled, tasks: number, blocks: readonly Block[], words: Int32Array): void {
    const parameters = words.slice(PARAMETERS / 4, PARAMETERS / 4 + kernel.parameterWords);
    kernel.addressWords.forEach((at, i) => parameters[at] -= blocks[i].address);
    this.launches.push({ kernel, tasks, parameters, blocks });
  }
}
