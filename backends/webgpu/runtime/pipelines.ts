import type { Kernel } from "../../../compiler/ir/nodes.ts";
import { lower } from "../passes/lower.ts";
import { printWgsl } from "../wgsl/module.ts";
import type { Abilities, Stats } from "./abilities.ts";
import { type Check, checkNow } from "./faults.ts";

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
}

const MAX_PIPELINES = 2048;

interface Entry {
  readonly pipeline: Pipeline;
  /** Whatever the kernel's builder returned beside the IR. */
  readonly source: { readonly kernel: Kernel };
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
    let entry = this.#entries.get(key);
    if (!entry || entry.pipeline.compilation.failed) {
      const source = build();
      if (this.#entries.size >= MAX_PIPELINES) this.#evictOldest();
      this.#entries.set(
        key,
        entry = { pipeline: this.#compile(source.kernel, abilities), source, lastUse: 0 },
      );
    }
    entry.lastUse = ++this.#clock;
    return entry as Entry & { source: Source };
  }

  clear(): void {
    this.#entries.clear();
  }

  #evictOldest(): void {
    const [key] = [...this.#entries].reduce((a, b) => a[1].lastUse <= b[1].lastUse ? a : b);
    this.#entries.delete(key);
  }

  #compile(kernel: Kernel, abilities: Abilities): Pipeline {
    const { device } = this,
      code = printWgsl(lower(kernel, abilities), abilities.clampLoads),
      label = kernel.name;
    let pipeline!: GPUComputePipeline, signature!: Signature;
    const compilation = checkNow(device, `compile the kernel ${label}`, abilities.earlyErrors, () => {
      signature = this.#signature(kernel.buffers.map(({ space }) => space === "output"));
      const module = device.createShaderModule({ label, code });
      pipeline = device.createComputePipeline({
        label,
        layout: signature.layout,
        compute: { module, entryPoint: "main" },
      });
    });
    this.stats.pipelines++;
    return { pipeline, signature, compilation };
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
