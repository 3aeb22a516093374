// Where a reader gets its bytes, be they in memory or in a file.
import type { Bytes } from "./bytes.ts";
import { ready, type Steps } from "./steps.ts";

/** Bytes that can be read in any order, by one reader at a time. */
export interface Source {
  readonly length: number;
  /** Fills `target` with the bytes from `start` on, which must all exist. */
  fill(target: Bytes, start: number): Steps<void>;
}

/** Bytes that are read once, in order. */
export interface ByteStream {
  /** Fills `target` with the next bytes, which must all exist. */
  fill(target: Bytes): Steps<void>;
  /** Passes over what is left, and throws if the bytes were not what their container says. */
  verify(): Steps<void>;
  close(): Steps<void>;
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

export function streamOf(source: Source, start: number): ByteStream {
  const nothing = () => ready(undefined);
  return {
    *fill(target) {
      yield* source.fill(target, start);
      start += target.length;
    },
    verify: nothing,
    close: nothing,
  };
}

/** A copy of the next bytes. */
export function* take(stream: ByteStream, length: number): Steps<Bytes> {
  const bytes = new Uint8Array(length);
  yield* stream.fill(bytes);
  return bytes;
}

/** Runs `use`, and then closes the stream. */
export function* withStream<T>(stream: ByteStream, use: (stream: ByteStream) => Steps<T>): Steps<T> {
  try {
    return yield* use(stream);
  } finally {
    yield* stream.close();
  }
}
