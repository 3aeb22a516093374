// Raw deflate through the web's compression streams.
import { captureContext } from "../dispatch/context.ts";
import { rangeError } from "../dispatch/errors.ts";
import type { Bytes } from "./bytes.ts";

/** The most that deflate can expand: 258 bytes for two bits. */
export const MAX_EXPANSION = 1032;

/** A stream converts each piece whole, so small pieces bound what it makes ahead of its reader. */
const INFLATE_PIECE = 2 ** 14;
const DEFLATE_PIECE = 2 ** 20;

async function* pipe(
  parts: readonly Uint8Array[],
  pieceLength: number,
  converter: CompressionStream | DecompressionStream,
): AsyncGenerator<Bytes> {
  const writer = converter.writable.getWriter(), reader = converter.readable.getReader();
  const feed = async (): Promise<void> => {
    for (const part of parts) {
      for (let at = 0; at < part.length; at += pieceLength) {
        await writer.write(part.slice(at, at + pieceLength));
      }
    }
    await writer.close();
  };
  // The reader is told of any failure.
  const fed = feed().catch(() => {});
  try {
    for (let next; !(next = await reader.read()).done;) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
    await fed;
  }
}

export function deflate(parts: readonly Uint8Array[]): Promise<Bytes[]> {
  return Array.fromAsync(pipe(parts, DEFLATE_PIECE, new CompressionStream("deflate-raw")));
}

/** The inflated bytes, piece by piece. A reader that stops early stops the work. */
export async function* inflate(bytes: Uint8Array): AsyncGenerator<Bytes> {
  const converter = new DecompressionStream("deflate-raw"), resume = captureContext();
  try {
    yield* pipe([bytes], INFLATE_PIECE, converter);
  } catch {
    throw resume(() => rangeError("the compressed data is damaged"));
  }
}
