import type { Kernel } from "../../../compiler/ir/nodes.ts";
import { lower } from "../passes/lower.ts";
import { printWgsl } from "../wgsl/module.ts";
import type { Abilities, Stats } from "./abilities.ts";
import { type Check, checkNow, explained } from "./faults.ts";

/** The bindings of a kernel. Kernels that have the same ones share bind groups. */
export interface Signature {
  readonly number: number;
  /** For each buffer, whether the kernel writes it. */
  readonly writes: readonly boolean[];
  readonly groupLayout: GPUBindGroupLayout;
  readonly layout: GPUPipelineLayout;
}

export interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly signature: Signature;
  readonly compilation: Check;
  /** Whether a user wrote it, so that it may well fail to compile. */
  readonly isWritten: boolean;
}

export interface Shader {
  readonly label: string;
  readonly code: string;
  readonly writes: readonly boolean[];
  /** For a user's own: makes the error from the compiler's. */
  readonly explain?: (fault: Error) => Error;
}

const MAX_PIPELINES = 2048;

interface Entry {
  readonly pipeline: Pipeline;
  /** Whatever the kernel's builder returned beside the IR. */
  readonly source: unknown;
  lastUse: number;
}

/** Compiles kernels, and keeps those that were used last. */
export class PipelineCache {
  readonly #entries = new Map<string, Entry>();
  readonly #signatures = new Map<string, Signature>();
  #clock = 0;

  constructor(readonly device: GPUDevice, readonly stats: Stats) {}

  /** `key` must tell apart all that `build` could return. */
  get<Source extends { readonly kernel: Kernel }>(
    key: string,
    abilities: Abilities,
    build: () => Source,
  ): { readonly pipeline: Pipeline; readonly source: Source } {
    return this.#find(key) as Entry & { source: Source } ??
      this.#add(key, abilities, build(), ({ kernel }) => ({
        label: kernel.name,
        code: printWgsl(lower(kernel, abilities), abilities.clampLoads),
        writes: kernel.buffers.map(({ space }) => space === "output"),
      }));
  }

  getWritten(key: string, abilities: Abilities, shader: Shader): Pipeline {
    return (this.#find(key) ?? this.#add(key, abilities, undefined, () => shader)).pipeline;
  }

  #find(key: string): Entry | undefined {
    const entry = this.#entries.get(key);
    if (!entry || entry.pipeline.compilation.failed) return undefined;
    entry.lastUse = ++this.#clock;
    return entry;
  }

  #add<Source>(
    key: string,
    abilities: Abilities,
    source: Source,
    shaderOf: (source: Source) => Shader,
  ): Entry & { source: Source } {
    if (this.#entries.size >= MAX_PIPELINES) this.#evictOldest();
    const entry = { pipeline: this.#compile(shaderOf(source), abilities), source, lastUse: ++this.#clock };
    this.#entries.set(key, entry);
    return entry;
  }

  clear(): void {
    this.#entries.clear();
  }

  #evictOldest(): void {
    const [key] = [...this.#entries].reduce((a, b) => a[1].lastUse <= b[1].lastUse ? a : b);
    this.#entries.delete(key);
  }

  #compile({ label, code, writes, explain }: Shader, abilities: Abilities): Pipeline {
    const { device } = this;
    let pipeline!: GPUComputePipeline, signature!: Signature;
    const compilation = checkNow(device, `compile the kernel ${label}`, abilities.earlyErrors, () => {
      signature = this.#signature(writes);
      const module = device.createShaderModule({ label, code });
      pipeline = device.createComputePipeline({
        label,
        layout: signature.layout,
        compute: { module, entryPoint: "main" },
      });
    });
    this.stats.pipelines++;
    return {
      pipeline,
      signature,
      compilation: explain ? explained(compilation, explain) : compilation,
      isWritten: !!explain,
    };
  }

  #signature(writes: readonly boolean[]): Signature {
    const key = writes.map((written) => written ? "w" : "r").join("");
    let signature = this.#signatures.get(key);
    if (!signature) {
      const buffers: GPUBufferBindingLayout[] = [
        { type: "uniform", hasDynamicOffset: true },
        ...writes.map((written): GPUBufferBindingLayout => ({
          type: written ? "storage" : "read-only-storage",
        })),
      ];
      const entries = buffers.map((buffer, binding) => ({
        binding,
        visibility: GPUShaderStage.COMPUTE,
        buffer,
      }));
      const groupLayout = this.device.createBindGroupLayout({ entries });
      const layout = this.device.createPipelineLayout({ bindGroupLayouts: [groupLayout] });
      this.#signatures.set(key, signature = { number: this.#signatures.size, writes, groupLayout, layout });
    }
    return signature;
  }
}
