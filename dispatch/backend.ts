/** Options of `init`. */
export interface InitOptions {
  /**
   * Use only what every host has. On a GPU that is core WebGPU: default limits, no optional feature and no
   * Deno-only path. On the CPU it is one thread, standard SIMD and no step that leans on the engine.
   */
  readonly portable?: boolean;
  /** The most threads that the CPU may use. The default is one for each core. */
  readonly threads?: number;
}

/**
 * An open device: it owns memory and moves bytes. Kernels are registered apart from it, under its device's
 * name. `Memory` is the backend's own handle to one allocation.
 */
export interface Backend<Memory = unknown> {
  /** The name that the backend was registered under. */
  readonly device: string;
  /** What the device is, for people. */
  readonly description?: string;
  /** The size of the largest allocation, in bytes. */
  readonly maxBytes?: number;
  /** Bytes that the backend keeps for reuse. */
  readonly pooledBytes?: number;
  /** True once the device can run nothing more. `init` then opens a new one. */
  readonly lost?: boolean;
  /** Brings `lost` up to date, for a device that announces a loss late. */
  noticeLoss?(): Promise<void>;
  /** Takes the options of each `init` that chooses this instance. */
  configure?(options: InitOptions): void;
  /** New memory, with any contents. */
  allocate(byteLength: number): Memory;
  /** Copies `bytes` to the start of new memory before it returns. */
  write(memory: Memory, bytes: Uint8Array): void;
  /**
   * The same for one of the parts that fill new memory, in order. Each starts at a multiple of 8. Without it,
   * `load` gathers each tensor on the host and calls `write`.
   */
  writePart?(memory: Memory, byteOffset: number, bytes: Uint8Array<ArrayBuffer>): void;
  /** A copy of a range in a buffer of its own, once all work that writes it is done. */
  read(memory: Memory, byteOffset: number, byteLength: number): Promise<Uint8Array<ArrayBuffer>>;
  /** The same without waiting, for a backend whose memory is the host's. */
  readNow?(memory: Memory, byteOffset: number, byteLength: number): Uint8Array<ArrayBuffer>;
  /** The same where that happens to be possible. It lets `console.log` show a few values. */
  tryReadNow?(memory: Memory, byteOffset: number, byteLength: number): Uint8Array<ArrayBuffer> | undefined;
  /** Takes memory back. Work that was started on it must still finish as if it were there. */
  free(memory: Memory): void;
}

/** How `init` gets a backend. */
export interface BackendProvider {
  /** Opens the device, or throws. It is called once for each set of options. */
  open(options: InitOptions): Backend | Promise<Backend>;
  /** Whether `init()` without a name should pick this device over the CPU. */
  isPreferred?(): Promise<boolean>;
}
