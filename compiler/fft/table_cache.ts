import { IdleWatch } from "../../dispatch/idle.ts";
import type { Precision } from "./plan.ts";

/** How a backend keeps tables. They are no tensors, so `memory()` does not count them. */
export interface Shelf<Table> {
  upload(bytes: Uint8Array): Table;
  isSound?(table: Table): boolean;
  free?(table: Table): void;
}

/** Beside those of the latest transform, whatever their size. */
const MAX_BYTES = 2 ** 26, MAX_TABLES = 256;
/** Less is not worth a timer. */
const MIN_IDLE_BYTES = 2 ** 20;
/** Far longer than pools wait, since a table may take a second to make. */
const IDLE_MS = 60_000;

/** The tables that one device used last. If they are large, they go after a pause. */
export class TableCache<Table> {
  /** The least recently used comes first. */
  readonly #entries = new Map<string, { table: Table; bytes: number; transform: number }>();
  readonly #idle = new IdleWatch(() => this.#trim(0), IDLE_MS);
  #bytes = 0;
  #transform = 0;

  constructor(readonly shelf: Shelf<Table>) {}

  /** `make` gives the table in parts, which `name` must tell from all others. */
  get(dtype: Precision, name: string, make: () => readonly Float64Array[]): Table {
    const key = `${dtype} ${name}`;
    let entry = this.#entries.get(key);
    if (!entry || this.shelf.isSound?.(entry.table) === false) {
      const parts = make(), length = parts.reduce((total, part) => total + part.length, 0);
      const values = new (dtype === "float32" ? Float32Array : Float64Array)(length);
      parts.reduce((at, part) => (values.set(part, at), at + part.length), 0);
      const table = this.shelf.upload(new Uint8Array(values.buffer));
      if (!entry) this.#bytes += values.byteLength;
      entry = { table, bytes: values.byteLength, transform: 0 };
    }
    entry.transform = this.#transform;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry.table;
  }

  /** Ends a transform. */
  finish(): void {
    this.#trim(MAX_BYTES);
    this.#transform++;
    if (this.#bytes >= MIN_IDLE_BYTES) this.#idle.touch();
  }

  #trim(maxBytes: number): void {
    for (const [key, { table, bytes, transform }] of this.#entries) {
      if (transform === this.#transform || this.#bytes <= maxBytes && this.#entries.size <= MAX_TABLES) {
        return;
      }
      this.#entries.delete(key);
      this.#bytes -= bytes;
      this.shelf.free?.(table);
    }
  }
}
