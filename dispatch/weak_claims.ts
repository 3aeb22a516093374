// A scope's hold on the tensors that it has too many of: the collector may take them sooner.
import { forgive, type Share } from "./accounts.ts";
import { findCollector } from "./collector.ts";
import type { Storage } from "./storage.ts";

/** Stands for one holder of a storage. */
export interface Claim {
  readonly storage: WeakRef<Storage>;
  readonly share: Share;
}

/** A weak reference keeps its target until it is unpinned, which is done after so much. */
const MAX_PINNED_BYTES = 2 ** 20, MIN_CLAIM_BYTES = 2 ** 12;
const FIRST_SWEEP = 2 ** 14;

export class WeakClaims {
  readonly #claims = new Set<Claim>();
  /** Without it, a synchronous loop would keep all that is weakly held. Such tensors are then not held at all. */
  readonly #collector = findCollector();
  #pinnedBytes = 0;
  #sweepAt = FIRST_SWEEP;

  add(storage: Storage): Claim | undefined {
    if (!this.#collector) return undefined;
    if (this.#claims.size >= this.#sweepAt) this.#sweep();
    const claim = { storage: new WeakRef(storage), share: storage.share() };
    this.#claims.add(claim);
    if ((this.#pinnedBytes += Math.max(storage.byteLength, MIN_CLAIM_BYTES)) >= MAX_PINNED_BYTES) {
      this.#pinnedBytes = 0;
      this.#collector.unpin();
    }
    return claim;
  }

  delete(claim: Claim): void {
    this.#claims.delete(claim);
  }

  #sweep(): void {
    for (const claim of this.#claims) {
      if (claim.storage.deref()) continue;
      forgive(claim.share);
      this.#claims.delete(claim);
    }
    this.#sweepAt = Math.max(FIRST_SWEEP, 2 * this.#claims.size);
    this.#collector?.unpin();
  }

  /** Releases each storage that is still there. */
  release(): void {
    for (const { storage, share } of this.#claims) {
      const found = storage.deref();
      if (found) found.release();
      else forgive(share);
    }
    this.#claims.clear();
  }
}
