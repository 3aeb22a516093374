// The way to write a kernel: build IR from a form, and say where each buffer and uniform comes from at launch.
import { type DType, DTYPES, isFloat } from "../../../dispatch/dtype.ts";
import { builtin } from "../../../compiler/ir/control.ts";
import { Memory } from "../../../compiler/ir/memory.ts";
import type { Kernel, Place } from "../../../compiler/ir/nodes.ts";
import { collect, type Value } from "../../../compiler/ir/value.ts";
import { bitsOfNumber } from "../../../compiler/numerics/format.ts";
import type { Abilities } from "../runtime/abilities.ts";
import type { Binding } from "../runtime/buffers.ts";
import type { FaultRecord } from "../runtime/faults.ts";
import type { Gpu } from "../runtime/gpu.ts";

export const WORKGROUP_SIZE = 256;

type WriteUniform<Args> = (args: Args, words: number[]) => void;

function uniformWriter<Args>(dtype: DType, get: (args: Args) => number | bigint): WriteUniform<Args> {
  const bits = isFloat(dtype) ? (args: Args) => bitsOfNumber(dtype, Number(get(args))) : get;
  if (DTYPES[dtype].bytes < 8) return (args, words) => words.push(Number(bits(args)));
  return (args, words) => {
    const value = BigInt(bits(args));
    words.push(Number(value & 0xffffffffn), Number(value >> 32n));
  };
}

/** Declares a kernel's parameters. `Args` is what one launch supplies. */
export class KernelBuilder<Args> {
  workgroupSize = WORKGROUP_SIZE;
  readonly buffers: Place[] = [];
  readonly uniforms: Place[] = [];
  readonly binders: ((args: Args) => Binding)[] = [];
  readonly writers: WriteUniform<Args>[] = [];
  /** Which word of the uniforms tells the kernel its flag, if it has one. A replay changes that word. */
  flagWord = -1;

  constructor(readonly abilities: Abilities) {}

  #buffer(place: Place, bind: (args: Args) => Binding): Memory {
    this.buffers.push(place);
    this.binders.push(bind);
    return new Memory(place);
  }

  input(name: string, type: DType, bind: (args: Args) => Binding): Memory {
    return this.#buffer({ space: "input", name, type }, bind);
  }

  /** It can be read as well. Its memory must not also be bound as an input. */
  output(
    name: string,
    type: DType,
    bind: (args: Args) => Binding,
    options: { atomic?: boolean } = {},
  ): Memory {
    return this.#buffer({ space: "output", name, type, ...options }, bind);
  }

  /** A value that each launch supplies. A negative number wraps into an unsigned type. */
  uniform(name: string, type: DType, get: (args: Args) => number | bigint): Value {
    const place: Place = { space: "uniform", name, type };
    this.uniforms.push(place);
    this.writers.push(uniformWriter(type, get));
    return new Memory(place).get();
  }

  /** A uint32 uniform: a size, a stride or an offset. */
  index(name: string, get: (args: Args) => number): Value {
    return this.uniform(name, "uint32", get);
  }

  /** This thread's number in the whole launch. */
  globalThread(): Value {
    return builtin("workgroupIndex").mul(this.workgroupSize).add(builtin("thread"));
  }
}

/** A kernel's IR, and how to get its parameters from the arguments of a launch. */
interface Built<Args> {
  readonly kernel: Kernel;
  readonly builder: KernelBuilder<Args>;
}

export interface KernelDefinition<Form, Args> {
  /** The name in errors and in printed IR. */
  name(form: Form): string;
  /** Must differ between forms that build different kernels. It defaults to the form as JSON. */
  key?(form: Form): string;
  /** Emits the body. It runs once for each form, which must hold no size, stride or user's value. */
  build(k: KernelBuilder<Args>, form: Form): void;
}

/** It gives the checks of the launch itself. */
export type Launcher<Form, Args> = (gpu: Gpu, form: Form, args: Args, workgroups: number) => FaultRecord;

let definitions = 0;

export function defineKernel<Form, Args>(definition: KernelDefinition<Form, Args>): Launcher<Form, Args> {
  const prefix = `${definitions++} `, keyOf = definition.key ?? JSON.stringify;

  function build(form: Form, abilities: Abilities): Built<Args> {
    const builder = new KernelBuilder<Args>(abilities), body = collect(() => definition.build(builder, form));
    const { workgroupSize, buffers, uniforms } = builder;
    return {
      kernel: { name: definition.name(form), workgroupSize, buffers, uniforms, body },
      builder,
    };
  }

  return (gpu, form, args, workgroups) => {
    const { abilities } = gpu;
    const { pipeline, source } = gpu.pipelines.get(
      prefix + keyOf(form),
      abilities,
      () => build(form, abilities),
    );
    const { binders, writers, flagWord } = source.builder, words: number[] = [];
    for (const write of writers) write(args, words);
    gpu.onLaunch?.(source.kernel);
    const bindings = binders.map((bind) => bind(args));
    return gpu.launch({ pipeline, bindings, uniforms: words, workgroups, flagWord });
  };
}
