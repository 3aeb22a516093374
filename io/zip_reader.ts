// Reads a zip archive by its central directory, whose sizes are right also where data descriptors follow the data.
import { captureContext } from "../dispatch/context.ts";
import { rangeError, show } from "../dispatch/errors.ts";
import { decodeUtf8, joinParts, readUint, startsWith } from "./bytes.ts";
import { crc32 } from "./crc32.ts";
import { inflate, MAX_EXPANSION } from "./deflate.ts";
import { checkEntryCount } from "./records.ts";
import * as zip from "./zip_format.ts";

export interface ZipMember {
  readonly name: string;
  readonly deflated: boolean;
  /** The bytes as they lie in the archive. */
  readonly packed: Uint8Array;
  /** The declared length of the contents. */
  readonly size: number;
  readonly crc: number;
  /** Where the member lies, its local header included. */
  readonly start: number;
  readonly end: number;
}

type RecordKind = { readonly signature: number; readonly length: number; readonly name: string };
type FieldReader = (offset: number, width: number) => number;

export function isZip(file: Uint8Array): boolean {
  return startsWith(file, "PK\x03\x04") || startsWith(file, "PK\x05\x06");
}

function damaged(cause: string): RangeError {
  return rangeError(`the archive is damaged: ${cause}`);
}

function hasRecord(file: Uint8Array, at: number, { signature, length }: RecordKind): boolean {
  return at >= 0 && at + length <= file.length && readUint(file, at, 4) === signature;
}

function recordAt(file: Uint8Array, at: number, kind: RecordKind): FieldReader {
  if (!hasRecord(file, at, kind)) throw damaged(`there is no ${kind.name} at byte ${at}`);
  return (offset, width) => readUint(file, at + offset, width);
}

/** The end record comes last, but for its comment. */
function findEnd(file: Uint8Array): number {
  const last = file.length - zip.END.length;
  for (let at = last; at >= Math.max(0, last - zip.FULL_16); at--) {
    if (hasRecord(file, at, zip.END) && at + readUint(file, at + 20, 2) <= last) return at;
  }
  const cause = isZip(file) ? "the file is cut short" : "this is not an .npz file";
  throw rangeError(`${cause}: it does not end with a zip directory`);
}

function locateDirectory(file: Uint8Array): { count: number; start: number; end: number } {
  let limit = findEnd(file);
  const locator = limit - zip.LOCATOR_64.length, wide = hasRecord(file, locator, zip.LOCATOR_64);
  if (wide) limit = readUint(file, locator + 8, 8);
  const field = recordAt(file, limit, wide ? zip.END_64 : zip.END);
  const [disk, count, length, start] = wide
    ? [field(16, 4), field(32, 8), field(40, 8), field(48, 8)]
    : [field(4, 2), field(10, 2), field(12, 4), field(16, 4)];
  if (disk !== 0) throw rangeError("the archive is split over several files");
  checkEntryCount(count);
  if (start + length !== limit) throw damaged("its directory does not end at its end record");
  return { count, start, end: start + length };
}

/** Replaces each value of all ones by the next number of the zip64 extra field. */
function widen(values: number[], extra: Uint8Array): number[] {
  let wide = extra.subarray(0, 0), taken = 0;
  for (let at = 0, next; at + 4 <= extra.length; at = next) {
    next = at + 4 + readUint(extra, at + 2, 2);
    if (readUint(extra, at, 2) === zip.ZIP64_TAG) wide = extra.subarray(at + 4, next);
  }
  return values.map((value) => {
    if (value !== zip.FULL_32) return value;
    if (8 * ++taken > wide.length) throw damaged("an entry lacks its zip64 sizes");
    return readUint(wide, 8 * (taken - 1), 8);
  });
}

/** The member that a directory entry describes. `body` is the archive up to its directory. */
function describeMember(
  body: Uint8Array,
  field: FieldReader,
  nameBytes: Uint8Array,
  extra: Uint8Array,
): ZipMember {
  const name = decodeUtf8("the name of an entry", nameBytes), method = field(10, 2);
  if (field(8, 2) & zip.ENCRYPTED_FLAG) throw rangeError(`${show(name)} is encrypted`);
  if (method !== zip.STORED && method !== zip.DEFLATED) {
    throw rangeError(`${show(name)} is packed by zip method ${method}, not stored or deflated`);
  }
  const [size, packedSize, start] = widen([field(24, 4), field(20, 4), field(42, 4)], extra);
  const local = recordAt(body, start, zip.LOCAL_HEADER), nameAt = start + zip.LOCAL_HEADER.length;
  const dataAt = nameAt + local(26, 2) + local(28, 2), end = dataAt + packedSize;
  if (end > body.length) throw damaged(`${show(name)} declares ${packedSize} bytes, past the data`);
  if (local(26, 2) !== nameBytes.length || nameBytes.some((byte, i) => byte !== body[nameAt + i])) {
    throw damaged(`${show(name)} has another name in its local header`);
  }
  const deflated = method === zip.DEFLATED;
  if (deflated ? size > packedSize * MAX_EXPANSION : size !== packedSize) {
    throw damaged(`${show(name)} declares ${size} bytes, which its ${packedSize} cannot give`);
  }
  return { name, deflated, packed: body.subarray(dataAt, end), size, crc: field(16, 4), start, end };
}

/** Checks the whole structure of an archive. It inflates nothing. */
export function listMembers(file: Uint8Array): ZipMember[] {
  const { count, start, end } = locateDirectory(file), body = file.subarray(0, start);
  const members: ZipMember[] = [];
  let at = start;
  while (members.length < count && at < end) {
    const field = recordAt(file, at, zip.CENTRAL_HEADER), nameAt = at + zip.CENTRAL_HEADER.length;
    const extraAt = nameAt + field(28, 2), commentAt = extraAt + field(30, 2);
    at = commentAt + field(32, 2);
    members.push(
      describeMember(body, field, file.subarray(nameAt, extraAt), file.subarray(extraAt, commentAt)),
    );
  }
  if (members.length !== count || at !== end) throw damaged(`its directory is not ${count} entries long`);
  // Members that share bytes would let a small file ask for any amount of memory.
  members.toSorted((a, b) => a.start - b.start).forEach((member, i, sorted) => {
    if (i > 0 && member.start < sorted[i - 1].end) throw damaged(`${show(member.name)} overlaps another`);
  });
  return members;
}

/** A look at the first `length` bytes of a longer member, which throws to save inflating the rest. */
export interface Preview {
  readonly length: number;
  check(head: Uint8Array): void;
}

/** Memory grows with the bytes that arrive, whatever size is declared. */
async function inflateMember({ packed, size }: ZipMember, preview: Preview): Promise<Uint8Array> {
  const pieces: Uint8Array[] = [], resume = captureContext();
  let length = 0;
  for await (const piece of inflate(packed)) {
    if (length + piece.length > size) {
      throw resume(() => damaged(`the data inflates past its declared ${size} bytes`));
    }
    pieces.push(piece);
    if (length < preview.length && length + piece.length >= preview.length) {
      resume(() => preview.check(joinParts(pieces)));
    }
    length += piece.length;
  }
  if (length < size) {
    throw resume(() => damaged(`the data inflates to ${length} bytes, not its declared ${size}`));
  }
  return joinParts(pieces);
}

export async function readMember(member: ZipMember, preview: Preview): Promise<Uint8Array> {
  const resume = captureContext();
  const contents = member.deflated ? await inflateMember(member, preview) : member.packed;
  if (crc32([contents]) !== member.crc) throw resume(() => damaged("the data fails its CRC-32 check"));
  return contents;
}
