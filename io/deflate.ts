// Raw deflate through the web's compression streams.
import { captureContext } from "../dispatch/context.ts";
import { rangeError } from "../dispatch/errors.ts";
import type { Bytes } from "./bytes.ts";
import { type ByteStream, take } from "./source.ts";
import { runSteps, type Steps, wait } from "./steps.ts";

/** The most that deflate can expand: 258 bytes for two bits. */
export const MAX_EXPANSION = 1032;

/** A stream converts each piece whole, so small pieces bound what it makes ahead of its reader. */
const INFLATE_PIECE = 2 ** 14;
const DEFLATE_PIECE = 2 ** 20;

async function* pipe(
  pieces: Iterable<Bytes> | AsyncIterable<Bytes>,
  converter: CompressionStream | DecompressionStream,
): AsyncGenerator<Bytes, void> {
  const writer = converter.writable.getWriter(), reader = converter.readable.getReader();
  const feed = async (): Promise<void> => {
    for await (const piece of pieces) await writer.write(piece);
    await writer.close();
  };
  // The reader is told of any failure.
  const fed = feed().catch((error) => writer.abort(error)).catch(() => {});
  try {
    for (let next; !(next = await reader.read()).done;) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
    await fed;
  }
}

export function deflate(parts: readonly Uint8Array[]): Promise<Bytes[]> {
  function* pieces(): Generator<Bytes> {
    for (const part of parts) {
      for (let at = 0; at < part.length; at += DEFLATE_PIECE) yield part.slice(at, at + DEFLATE_PIECE);
    }
  }
  return Array.fromAsync(pipe(pieces(), new CompressionStream("deflate-raw")));
}

export interface Inflater {
  /** Fills `target` unless the data ends first, and says how many bytes it gave. */
  read(target: Bytes): Steps<number>;
  /** Stops the work. */
  close(): Steps<void>;
}

/** Inflates the next `length` bytes of `packed`, as they are asked for. */
export function inflate(packed: ByteStream, length: number): Inflater {
  const resume = captureContext();
  let readFailure: unknown, left: Bytes = new Uint8Array();
  async function* pieces(): AsyncGenerator<Bytes> {
    try {
      for (let at = 0; at < length; at += INFLATE_PIECE) {
        yield await resume(() => runSteps(take(packed, Math.min(INFLATE_PIECE, length - at))));
      }
    } catch (error) {
      throw readFailure = error;
    }
  }
  const inflated = pipe(pieces(), new DecompressionStream("deflate-raw"));
  return {
    *read(target) {
      let at = 0;
      while (at < target.length) {
        if (left.length === 0) {
          const next = yield* wait(inflated.next().catch(() => undefined));
          if (!next) throw readFailure ?? rangeError("the compressed data is damaged");
          if (next.done) break;
          left = next.value;
        }
        const taken = left.subarray(0, target.length - at);
        target.set(taken, at);
        at += taken.length;
        left = left.subarray(taken.length);
      }
      return at;
    },
    *close() {
      yield* wait(inflated.return());
    },
  };
}
