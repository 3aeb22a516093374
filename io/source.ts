// Where a reader gets its bytes, be they in memory or in a file.
import type { Bytes } from "./bytes.ts";
import { ready, type Steps } from "./steps.ts";

/** Bytes that can be read in any order, by one reader at a time. */
export interface Source {
  readonly length: number;
  /** Fills `target` with the bytes from `start` on, which must all exist. */
  fill(target: Bytes, start: number): Steps<void>;
}

export function sourceOf(bytes: Uint8Array): Source {
  return {
    length: bytes.length,
    fill: (target, start) => ready(target.set(bytes.subarray(start, start + target.length))),
  };
}

/** A copy of a range, less any of it that lies past the end. */
export function* readRange(source: Source, start: number, length: number): Steps<Bytes> {
  const bytes = new Uint8Array(Math.max(0, Math.min(length, source.length - start)));
  if (bytes.length > 0) yield* source.fill(bytes, start);
  return bytes;
}

/** The bytes of a source from some place on, read in order. */
export class ByteStream {
  readonly #source: Source;
  #at: number;

  constructor(source: Source, start: number) {
    this.#source = source;
    this.#at = start;
  }

  /** Fills `target` with the next bytes, which must all exist. */
  *fill(target: Bytes): Steps<void> {
    yield* this.#source.fill(target, this.#at);
    this.#at += target.length;
  }

  /** A copy of the next bytes. */
  *take(length: number): Steps<Bytes> {
    const bytes = new Uint8Array(length);
    yield* this.fill(bytes);
    return bytes;
  }

  /** Throws if the bytes, read or not, are not what their container declares. */
  *verify(): Steps<void> {}

  *close(): Steps<void> {}

  /** Runs `steps`, and then closes the stream. */
  *closeAfter<T>(steps: Steps<T>): Steps<T> {
    try {
      return yield* steps;
    } finally {
      yield* this.close();
    }
  }
}
