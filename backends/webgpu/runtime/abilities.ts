import type { Dialect } from "../passes/lower.ts";

/** What one open device can do. Each fast path has a twin that works without it. */
export interface Abilities extends Dialect {
  /** Whether a failed allocation or compilation shows at once, and not only after a wait. */
  readonly earlyErrors: boolean;
  /**
   * Kernels load past an array's end where they drop the value. WGSL lets that end the thread, so such indices
   * are clamped, except in Deno, whose compiler always yields a value.
   */
  readonly clampLoads: boolean;
  /** Whether a buffer of 64-bit integers may be atomic. */
  readonly wideAtomics: boolean;
  readonly maxBufferBytes: number;
  readonly maxBindingBytes: number;
  /** In one dimension of a dispatch. */
  readonly maxWorkgroups: number;
  readonly maxStorageBuffers: number;
  /** In a workgroup. */
  readonly maxThreads: number;
}

/** How to open a device. All but `portable` are for tests: they reach the rare paths with small tensors. */
export interface Settings {
  readonly portable?: boolean;
  readonly maxBindingBytes?: number;
  readonly maxWorkgroups?: number;
  readonly maxStorageBuffers?: number;
  readonly unroll?: boolean;
  readonly misrounds?: boolean;
}

/** What a backend has made since it was opened. */
export interface Stats {
  pipelines: number;
  dispatches: number;
  buffers: number;
  bindGroups: number;
  submits: number;
}

export const IS_DENO: boolean = "Deno" in globalThis;
