// The part of the arena for large blocks. It must not fill up with tensors that a program has forgotten: it finds
// them through the collector or, failing that, moves out whatever has long gone unused.
import { type Collector, findCollector } from "../../../dispatch/collector.ts";
import type { Block, Tenancy } from "./block.ts";
import { Extents } from "./extents.ts";

const MIB = 2 ** 20;
/** How much may be added between two minor collections, and between two major ones. */
const MINOR_BYTES = 16 * MIB, MAJOR_BYTES = 512 * MIB;
/** Without the collector, at most this much stays that has not proved to be in use. */
const UNPROVEN_BYTES = 256 * MIB;
/** The others may be forgotten later, so they are reviewed each time that they have grown by this much. */
const REVIEW_BYTES = 128 * MIB, MAX_REVIEWS = 64;
/** Moving out so much costs less than a major collection. */
const FEW_BYTES = 32 * MIB;
/** A full heap is cleared of this share at least. */
const SPARE_SHARE = 1 / 16;
/** Each weak reference keeps its target until it is unpinned, which is done after so many. */
const MAX_PINNED = 4096;

export class Heap {
  /** The bytes of the blocks that are here, and of those among them that have not come back after a move. */
  held = 0;
  #unproven = 0;
  readonly #extents: Extents;
  readonly #tenancies = new Set<Tenancy>();
  #minorAt = MINOR_BYTES;
  #majorAt = MAJOR_BYTES;
  #reviewAt = REVIEW_BYTES;
  /** The launches at which the last reviews took place. */
  readonly #reviews: number[] = [];
  #pinned = 0;
  #mayCollect = true;

  /** `moveOut` must give the block back. */
  constructor(readonly start: number, readonly capacity: number, readonly moveOut: (block: Block) => void) {
    this.#extents = new Extents(start, start + capacity);
  }

  /** The bytes that have ever been in use, and so take real memory. */
  get touched(): number {
    return this.#extents.top - this.start;
  }

  /** Whether forgotten blocks are found. If not, any block here may be one. */
  get collects(): boolean {
    return this.#collector() !== undefined;
  }

  allowCollecting(allowed: boolean): void {
    this.#mayCollect = allowed;
  }

  #collector(): Collector | undefined {
    const collector = this.#mayCollect ? findCollector() : undefined;
    this.#mayCollect = collector !== undefined;
    return collector;
  }

  /** Whether a block of this size can come, and stay, without any other leaving. */
  hasRoom(size: number): boolean {
    return this.collects && this.held + size <= this.capacity;
  }

  /** Makes room if need be, but not at the cost of a block of the same launch. */
  take(block: Block): number | undefined {
    const { size, lastUse } = block;
    if (this.held + size > this.#minorAt) this.#collectFor(size);
    if (!this.#mayCollect && this.#unproven + size > UNPROVEN_BYTES) {
      this.#moveOutUntil(
        () => this.#unproven + size <= UNPROVEN_BYTES * 0.75,
        (old) => old.lastUse < lastUse && old.moves === 0,
      );
    }
    if (!this.#mayCollect && this.held - this.#unproven > this.#reviewAt) this.#review(lastUse);
    let address = this.#extents.take(size);
    if (address === undefined) {
      if (this.held > FEW_BYTES) this.collect();
      // Both steps go over every block, so they make room for more than this one.
      const goal = this.capacity * (1 - SPARE_SHARE);
      this.#moveOutUntil(
        () => this.held <= goal && (address = this.#extents.take(size)) !== undefined,
        (old) => old.lastUse < lastUse,
      );
      if ((address ??= this.#extents.take(size)) === undefined) return undefined;
    }
    if (this.#mayCollect && ++this.#pinned % MAX_PINNED === 0) this.#collector()?.unpin();
    const reference = this.#mayCollect ? new WeakRef(block) : { deref: () => block };
    this.#add(block.tenancy = { address, size, proven: block.moves > 0, block: reference });
    return address;
  }

  #add(tenancy: Tenancy): void {
    this.#tenancies.add(tenancy);
    this.held += tenancy.size;
    if (!tenancy.proven) this.#unproven += tenancy.size;
  }

  give(tenancy: Tenancy): void {
    this.#tenancies.delete(tenancy);
    this.#extents.give(tenancy.address, tenancy.size);
    this.held -= tenancy.size;
    if (!tenancy.proven) this.#unproven -= tenancy.size;
  }

  /** Moves out what has gone unused. Each return doubles the time that a block is given, so live ones settle. */
  #review(launch: number): void {
    const reviews = this.#reviews;
    if (reviews.unshift(launch) > MAX_REVIEWS) reviews.pop();
    this.#moveOutUntil(
      () => false,
      ({ lastUse, moves }) =>
        moves > 0 && lastUse < (reviews[Math.min(2 ** moves, MAX_REVIEWS) / 2 - 1] ?? 0),
    );
    this.#reviewAt = this.held - this.#unproven + REVIEW_BYTES;
  }

  #collectFor(size: number): void {
    if (this.held > 0) this.#sweep("minor");
    if (this.held > this.#majorAt) this.collect();
    // A block that outlives two minor collections needs a major one, so a few of its size fit between them.
    this.#minorAt = this.held + Math.max(MINOR_BYTES, Math.min(3 * size, MAJOR_BYTES / 2), this.held / 8);
  }

  /** Frees every forgotten block, if it can. */
  collect(): void {
    if (this.held > 0) this.#sweep("major");
    this.#majorAt = this.held + Math.max(MAJOR_BYTES, this.held / 2);
  }

  #sweep(kind: "minor" | "major"): void {
    const collector = this.#collector();
    if (!collector) return;
    collector.unpin();
    collector[kind]();
    for (const tenancy of this.#tenancies) if (!tenancy.block.deref()) this.give(tenancy);
    collector.unpin();
  }

  /** Moves blocks out, the longest unused first. */
  #moveOutUntil(isEnough: () => boolean, mayGo: (block: Block) => boolean): void {
    const blocks: Block[] = [];
    for (const tenancy of this.#tenancies) {
      const block = tenancy.block.deref();
      if (!block) this.give(tenancy);
      else if (mayGo(block)) blocks.push(block);
    }
    blocks.sort((a, b) => b.lastUse - a.lastUse);
    while (!isEnough() && blocks.length > 0) this.moveOut(blocks.pop()!);
    this.#collector()?.unpin();
  }

  empty(): void {
    this.#moveOutUntil(() => false, () => true);
  }
}
