import { charge, refund, type Share, type Ticket } from "./accounts.ts";
import type { Backend } from "./backend.ts";
import { assert, rangeError } from "./errors.ts";

/**
 * One allocation, shared by a tensor and its views, and freed when the last of them is. It starts without
 * memory: inside a fused function it stays so until the graph runs, and for good if it is fused away.
 */
export class Storage<Memory = unknown> {
  /** The instance that owns the memory. */
  readonly backend: Backend<Memory>;
  /** The size that was asked for. */
  readonly byteLength: number;
  #memory: Memory | undefined;
  #holders = 1;
  /** Set where the memory is the user's. */
  readOnly = false;
  /** Set while it has memory. */
  #ticket: Ticket | undefined;
  #share: Share | undefined;

  /** The caller is the first holder. */
  constructor(backend: Backend<Memory>, byteLength: number) {
    this.backend = backend;
    this.byteLength = byteLength;
  }

  /** The backend's handle. */
  get memory(): Memory {
    return this.#memory as Memory;
  }

  /** Whether it has no memory. */
  get pending(): boolean {
    return this.#ticket === undefined;
  }

  /** Whether it has a holder. */
  get held(): boolean {
    return this.#holders > 0;
  }

  /** Whether its one holder may write over it. */
  get isOwnedAlone(): boolean {
    return this.#holders === 1 && !this.readOnly;
  }

  /** Takes the memory of another storage of its size, which is left without. */
  takeOver(other: Storage<Memory>): void {
    this.#memory = other.#memory;
    this.#ticket = other.#ticket;
    other.#memory = other.#ticket = undefined;
  }

  /** Gets its memory. */
  allocate(): void {
    const { backend, byteLength } = this;
    if (byteLength > (backend.maxBytes ?? Infinity)) {
      const limit = `the limit of ${backend.maxBytes} for one tensor on ${backend.device}`;
      throw rangeError(`${byteLength} bytes are more than ${limit}`);
    }
    this.adopt(backend.allocate(byteLength));
  }

  /** Takes memory that its backend will get back through `free`. */
  adopt(memory: Memory): void {
    this.#memory = memory;
    this.#ticket = charge(this.backend, this.byteLength);
  }

  /** What stands for its bytes once it is collected. It must have memory. */
  share(): Share {
    return this.#share ??= { debit: this.#ticket!.debit, bytes: this.byteLength };
  }

  /** Adds a holder. */
  retain(): void {
    this.#holders++;
  }

  /** Removes a holder, and frees the memory after the last. */
  release(): void {
    assert(this.#holders > 0, "a storage to be released once by each holder");
    if (--this.#holders > 0 || !this.#ticket) return;
    refund(this.#ticket, this.byteLength);
    this.backend.free(this.memory);
    this.#ticket = this.#memory = undefined;
  }
}
