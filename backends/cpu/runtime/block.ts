/** A cache line. */
export const ALIGNMENT = 64;

export const OUTSIDE = -1;

/** The arena's record of a large block. It outlives a block that is collected. */
export interface Tenancy {
  readonly address: number;
  readonly size: number;
  /** Whether the block had come back after a move. */
  readonly proven: boolean;
  readonly block: { deref(): Block | undefined };
}

/**
 * The memory of one storage. Kernels reach it in the arena; otherwise it lies in an `ArrayBuffer`, which the
 * collector frees. A new block is in neither place, and one that kernels of both kinds keep reading is in both.
 */
export class Block {
  /** In the arena, and of its buffer, which a user's kernel may see. */
  readonly size: number;
  readonly bufferSize: number;
  address = OUTSIDE;
  buffer: ArrayBuffer | undefined = undefined;
  tenancy: Tenancy | undefined = undefined;
  /** The number of the last launch that used it. */
  lastUse = 0;
  /** How often it has been moved out. If it is in the arena again, it had not been forgotten. */
  moves = 0;
  /** How often a kernel on `ArrayBuffer`s has had to take it from the arena to read it. */
  loans = 0;

  constructor(readonly byteLength: number) {
    this.size = Math.max(1, Math.ceil(byteLength / ALIGNMENT)) * ALIGNMENT;
    this.bufferSize = Math.ceil(byteLength / 8) * 8;
  }
}
