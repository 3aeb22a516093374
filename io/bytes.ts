// Helpers for the bytes and text of binary formats.
import { rangeError } from "../dispatch/errors.ts";
import { isPlainObject } from "../ops/core/arguments.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

/** A file in pieces, so that `save` need not copy the tensors' bytes into one array. */
export type Parts = readonly Bytes[];

export function lengthOf(parts: readonly Uint8Array[]): number {
  return parts.reduce((sum, part) => sum + part.length, 0);
}

export function joinParts(parts: readonly Uint8Array[]): Bytes {
  const joined = new Uint8Array(lengthOf(parts));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

export function startsWith(bytes: Uint8Array, magic: string): boolean {
  return String.fromCharCode(...bytes.subarray(0, magic.length)) === magic;
}

/** A little-endian unsigned integer. Past 2^53 it is rounded, which leaves it larger than any file. */
export function readUint(bytes: Uint8Array, at: number, width: number): number {
  let value = 0;
  for (let i = width - 1; i >= 0; i--) value = 256 * value + bytes[at + i];
  return value;
}

export type Field = readonly [width: number, value: number];

/** Little-endian unsigned integers, one after another. */
export function packUints(...fields: readonly Field[]): Bytes {
  const bytes: number[] = [];
  for (const [width, value] of fields) {
    for (let i = 0, rest = value; i < width; i++, rest = Math.floor(rest / 256)) bytes.push(rest % 256);
  }
  return new Uint8Array(bytes);
}

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function tryUtf8(bytes: Bytes): string | undefined {
  try {
    return UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}

export function decodeUtf8(what: string, bytes: Bytes): string {
  const text = tryUtf8(bytes);
  if (text === undefined) throw rangeError(`${what} is not valid UTF-8`);
  return text;
}

export function decodeJsonObject(what: string, bytes: Bytes): Record<string, unknown> {
  const text = decodeUtf8(what, bytes);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw rangeError(`${what} is not valid JSON`);
  }
  if (!isPlainObject(value)) throw rangeError(`${what} is not a JSON object`);
  return value;
}
