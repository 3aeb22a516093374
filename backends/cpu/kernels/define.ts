// The way to write a kernel: build a Wasm function from a form, and say where each parameter comes from at launch.
import { type DType, DTYPES, isFloat } from "../../../dispatch/dtype.ts";
import type { Kernel } from "../../../dispatch/registry.ts";
import type { View } from "../../../dispatch/view.ts";
import { bitsOfNumber } from "../../../compiler/numerics/format.ts";
import type { Block } from "../runtime/block.ts";
import type { Compiled, Cpu } from "../runtime/cpu.ts";
import { CONTROL, PARAMETERS, SCRATCH_BYTES } from "../runtime/layout.ts";
import { STAGING_BYTES } from "../vector/access.ts";
import { Lanes } from "../vector/lanes.ts";
import { type Expression, int } from "../wasm/expression.ts";
import { local, Site, writeFunction } from "../wasm/function.ts";
import { load, store } from "../wasm/memory.ts";
import { encodeModule } from "../wasm/module.ts";

export type CpuView = View<Block>;
export type CpuKernel<Attributes = undefined> = Kernel<Attributes, Block>;

/** Thrown by a kernel that leaves its call to the reference's: for want of room, or to report bad input. */
export const DECLINED = Symbol("declined");

/** What a kernel may use of its `scratch`. */
export const OWN_BYTES = SCRATCH_BYTES - STAGING_BYTES;

const float32 = new Float32Array(1), float64 = new Float64Array(1), int64 = new BigInt64Array(float64.buffer);
const word = new Int32Array(float32.buffer), pair = new Int32Array(float64.buffer);

/** Stores a value's bits from a word on. Integers wrap. */
function writeScalar(words: Int32Array, at: number, dtype: DType, value: number | bigint): void {
  if (DTYPES[dtype].bytes === 8) {
    if (dtype === "float64") float64[0] = Number(value);
    else int64[0] = BigInt(value);
    words[at] = pair[0];
    words[at + 1] = pair[1];
  } else if (dtype === "float32") {
    float32[0] = Number(value);
    words[at] = word[0];
  } else words[at] = Number(isFloat(dtype) ? bitsOfNumber(dtype, Number(value)) : value);
}

/** Declares a kernel's parameters. `Args` is what one launch supplies. */
export class KernelBuilder<Args> {
  /** The start of the function. */
  readonly entry: Site = new Site();
  /** Memory of the thread's own: where the ends of rows are staged, and the rest. */
  readonly staging: Expression;
  readonly scratch: Expression;
  readonly views: ((args: Args) => CpuView)[] = [];
  readonly writers: ((args: Args, words: Int32Array) => void)[] = [];
  readonly addressWords: number[] = [];
  parameterWords = 0;
  hasScouts = false;

  constructor(readonly task: Expression, own: Expression, readonly relaxed: boolean) {
    this.staging = own;
    this.scratch = own.add(STAGING_BYTES);
  }

  #parameter(dtype: DType, write: (at: number) => (args: Args, words: Int32Array) => void): Expression {
    const at = PARAMETERS / 4 + this.parameterWords;
    this.parameterWords += DTYPES[dtype].bytes === 8 ? 2 : 1;
    this.writers.push(write(at));
    return this.entry.append(() => local(load(dtype, int(4 * at))));
  }

  /** A size, a stride or a count. A negative one wraps. */
  int(get: (args: Args) => number): Expression {
    return this.#parameter("int32", (at) => (args, words) => void (words[at] = get(args)));
  }

  scalar(dtype: DType, get: (args: Args) => number | bigint): Expression {
    return this.#parameter(dtype, (at) => (args, words) => writeScalar(words, at, dtype, get(args)));
  }

  /** Where a view's first element lies. */
  address(view: (args: Args) => CpuView): Expression {
    this.views.push(view);
    this.addressWords.push(this.parameterWords);
    return this.int((args) => {
      const { storage, offset, dtype } = view(args);
      return storage.memory.address + offset * DTYPES[dtype].bytes;
    });
  }

  lanes(count: number): Lanes {
    return new Lanes(count, this.entry, this.relaxed);
  }

  /** Makes the launch return true. */
  raiseFlag(): void {
    store("int32", int(4 * CONTROL.flag), 1);
  }
}

export interface KernelDefinition<Form, Args> {
  /** Must differ between forms that build different kernels. It defaults to the form as JSON. */
  key?(form: Form): string;
  /** Writes the code of one task. It runs once for each form, which must hold no size, stride or user's value. */
  build(k: KernelBuilder<Args>, form: Form): void;
}

/** Runs so many tasks, and tells whether any raised the flag. */
export type Launcher<Form, Args> = (cpu: Cpu, form: Form, args: Args, tasks: number) => boolean;

interface Built<Args> extends Compiled, Pick<KernelBuilder<Args>, "views" | "writers"> {
  readonly pages: number;
}

/** Of each definition. Past this, the oldest are dropped. */
const MAX_KERNELS = 1024;

let kernels = 0;

export function defineKernel<Form, Args>(definition: KernelDefinition<Form, Args>): Launcher<Form, Args> {
  const keyOf = definition.key ?? JSON.stringify, caches = [0, 1].map(() => new Map<string, Built<Args>>());

  function build(form: Form, pages: number, relaxed: boolean): Built<Args> {
    let builder!: KernelBuilder<Args>;
    const body = writeFunction((task, own) =>
      definition.build(builder = new KernelBuilder(task, own, relaxed), form)
    );
    const bytes = encodeModule(body, pages),
      { views, writers, parameterWords, addressWords, hasScouts } = builder;
    const code = { id: kernels++, bytes, module: new WebAssembly.Module(bytes), pages, hasScouts };
    return { ...code, views, writers, parameterWords, addressWords };
  }

  return (cpu, form, args, tasks) => {
    const { arena, relaxed } = cpu;
    if (!arena) throw DECLINED;
    const cache = caches[Number(relaxed)], key = keyOf(form), { pages, words } = arena;
    let kernel = cache.get(key);
    if (kernel?.pages !== pages) {
      if (cache.size >= MAX_KERNELS) cache.delete(cache.keys().next().value!);
      cache.set(key, kernel = build(form, pages, relaxed));
    }
    const blocks = kernel.views.map((view) => view(args).storage.memory);
    if (!cpu.admit(blocks)) throw DECLINED;
    for (const write of kernel.writers) write(args, words);
    cpu.recorder?.add(kernel, tasks, blocks, words);
    return cpu.run(kernel, tasks);
  };
}
