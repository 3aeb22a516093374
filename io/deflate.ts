// Raw deflate through the web's compression streams.
import { captureContext, type Resume } from "../dispatch/context.ts";
import { rangeError } from "../dispatch/errors.ts";
import type { Bytes } from "./bytes.ts";
import type { ByteStream } from "./source.ts";
import { runSteps, type Steps, wait } from "./steps.ts";

/** The most that deflate can expand: 258 bytes for two bits. */
export const MAX_EXPANSION = 1032;

/** A stream converts each piece whole, so small pieces bound what it makes ahead of its reader. */
const INFLATE_PIECE = 2 ** 12;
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

/** Frees a piece at once. Left to the collector, a hundred megabytes of them would pile up. */
function discard(piece: Bytes): void {
  if (piece.length === piece.buffer.byteLength) piece.buffer.transfer(0);
}

/** Inflates the next `length` bytes of `packed`, as they are asked for. */
export class Inflater {
  readonly #inflated: AsyncGenerator<Bytes, void>;
  #piece: Bytes = new Uint8Array();
  #used = 0;
  #readFailure: unknown;

  constructor(packed: ByteStream, length: number) {
    this.#inflated = pipe(
      this.#pieces(packed, length, captureContext()),
      new DecompressionStream("deflate-raw"),
    );
  }

  async *#pieces(packed: ByteStream, length: number, resume: Resume): AsyncGenerator<Bytes> {
    try {
      for (let at = 0; at < length; at += INFLATE_PIECE) {
        yield await resume(() => runSteps(packed.take(Math.min(INFLATE_PIECE, length - at))));
      }
    } catch (error) {
      throw this.#readFailure = error;
    }
  }

  /** Fills `target` unless the data ends first, and says how many bytes it gave. */
  *read(target: Bytes): Steps<number> {
    let at = 0;
    while (at < target.length) {
      if (this.#used === this.#piece.length) {
        const next = yield* wait(this.#inflated.next().catch(() => undefined));
        if (!next) throw this.#readFailure ?? rangeError("the compressed data is damaged");
        if (next.done) break;
        discard(this.#piece);
        [this.#piece, this.#used] = [next.value, 0];
      }
      const taken = this.#piece.subarray(this.#used, this.#used + target.length - at);
      target.set(taken, at);
      at += taken.length;
      this.#used += taken.length;
    }
    return at;
  }

  /** Stops the work. */
  *close(): Steps<void> {
    yield* wait(this.#inflated.return());
    discard(this.#piece);
  }
}
