// Reads a zip archive by its central directory, whose sizes are right also where data descriptors follow the data.
import { rangeError, show } from "../dispatch/errors.ts";
import { type Bytes, decodeUtf8, readUint, startsWith, tryUtf8 } from "./bytes.ts";
import { crc32 } from "./crc32.ts";
import { MAX_EXPANSION } from "./deflate.ts";
import { checkEntryCount } from "./records.ts";
import { readRange, type Source } from "./source.ts";
import type { Steps } from "./steps.ts";
import * as zip from "./zip_format.ts";

/** A member, as the directory describes it. */
interface Listed {
  readonly name: string;
  readonly nameBytes: Bytes;
  /** Why its contents cannot be read, if they cannot. */
  readonly obstacle: string | undefined;
  readonly deflated: boolean;
  /** The declared length of the contents, and their length in the archive. */
  readonly size: number;
  readonly packedSize: number;
  readonly crc: number;
  /** Where its local header lies. */
  readonly start: number;
}

export interface ZipMember extends Listed {
  readonly dataStart: number;
}

type RecordKind = { readonly signature: number; readonly length: number; readonly name: string };
type FieldReader = (offset: number, width: number) => number;

/** The upper half of code page 437, in which a zip file's names are unless a flag says UTF-8. */
const CP437 = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐" +
  "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\xa0";

export function isZip(file: Uint8Array): boolean {
  return startsWith(file, "PK\x03\x04") || startsWith(file, "PK\x05\x06");
}

export function damaged(cause: string): RangeError {
  return rangeError(`the archive is damaged: ${cause}`);
}

function* findRecord(
  file: Source,
  at: number,
  { signature, length }: RecordKind,
): Steps<FieldReader | undefined> {
  if (at < 0 || at + length > file.length) return undefined;
  const record = yield* readRange(file, at, length);
  return readUint(record, 0, 4) === signature
    ? (offset, width) => readUint(record, offset, width)
    : undefined;
}

function* recordAt(file: Source, at: number, kind: RecordKind): Steps<FieldReader> {
  const field = yield* findRecord(file, at, kind);
  if (!field) throw damaged(`there is no ${kind.name} at byte ${at}`);
  return field;
}

/** The end record comes last, but for its comment. */
function* findEnd(file: Source): Steps<number> {
  const start = Math.max(0, file.length - zip.END.length - zip.FULL_16);
  const tail = yield* readRange(file, start, file.length - start), last = tail.length - zip.END.length;
  for (let at = last; at >= 0; at--) {
    if (readUint(tail, at, 4) === zip.END.signature && at + readUint(tail, at + 20, 2) <= last) {
      return start + at;
    }
  }
  const cause = isZip(yield* readRange(file, 0, 4)) ? "the file is cut short" : "this is not an .npz file";
  throw rangeError(`${cause}: it does not end with a zip directory`);
}

function* locateDirectory(file: Source): Steps<{ count: number; start: number; end: number }> {
  const end = yield* findEnd(file),
    wide = yield* findRecord(file, end - zip.LOCATOR_64.length, zip.LOCATOR_64);
  const limit = wide ? wide(8, 8) : end, field = yield* recordAt(file, limit, wide ? zip.END_64 : zip.END);
  const [disk, count, length, start] = wide
    ? [field(16, 4), field(32, 8), field(40, 8), field(48, 8)]
    : [field(4, 2), field(10, 2), field(12, 4), field(16, 4)];
  if (disk !== 0) throw rangeError("the archive is split over several files");
  checkEntryCount(count);
  if (start + length !== limit) throw damaged("its directory does not end at its end record");
  return { count, start, end: start + length };
}

/** The contents of one of an entry's extra fields, empty if it has none with this tag. */
function extraField(extra: Bytes, tag: number): Bytes {
  let found = extra.subarray(0, 0);
  for (let at = 0, next; at + 4 <= extra.length; at = next) {
    next = at + 4 + readUint(extra, at + 2, 2);
    if (readUint(extra, at, 2) === tag) found = extra.subarray(at + 4, next);
  }
  return found;
}

/** Replaces each value of all ones by the next number of the zip64 extra field. */
function widen(values: number[], extra: Bytes): number[] {
  const wide = extraField(extra, zip.ZIP64_TAG);
  let taken = 0;
  return values.map((value) => {
    if (value !== zip.FULL_32) return value;
    if (8 * ++taken > wide.length) throw damaged("an entry lacks its zip64 sizes");
    return readUint(wide, 8 * (taken - 1), 8);
  });
}

function decodeName(bytes: Bytes, flags: number, extra: Bytes): string {
  if (flags & zip.UTF8_FLAG) return decodeUtf8("the name of an entry", bytes);
  // Unix tools write UTF-8 without the flag, and text in another encoding is hardly ever valid as that.
  const plain = tryUtf8(bytes);
  if (plain !== undefined) return plain;
  const repeated = extraField(extra, zip.UNICODE_PATH_TAG);
  const isCurrent = repeated[0] === 1 && readUint(repeated, 1, 4) === crc32([bytes]);
  return (isCurrent && tryUtf8(repeated.subarray(5))) ||
    Array.from(bytes, (byte) => byte < 128 ? String.fromCharCode(byte) : CP437[byte - 128]).join("");
}

function parseListed(field: FieldReader, nameBytes: Bytes, extra: Bytes): Listed {
  const flags = field(8, 2), method = field(10, 2), deflated = method === zip.DEFLATED;
  const [size, packedSize, start] = widen([field(24, 4), field(20, 4), field(42, 4)], extra);
  const obstacle = flags & zip.ENCRYPTED_FLAG
    ? "the data is encrypted"
    : deflated || method === zip.STORED
    ? undefined
    : `the data is packed by zip method ${method}, not stored or deflated`;
  const name = decodeName(nameBytes, flags, extra);
  return { name, nameBytes, obstacle, deflated, size, packedSize, crc: field(16, 4), start };
}

/** Finds a member's data, which must end by `limit`. */
function* locateMember(file: Source, listed: Listed, limit: number): Steps<ZipMember> {
  const { name, nameBytes, obstacle, deflated, size, packedSize, start } = listed;
  const local = yield* recordAt(file, start, zip.LOCAL_HEADER), nameAt = start + zip.LOCAL_HEADER.length;
  const dataStart = nameAt + local(26, 2) + local(28, 2);
  if (dataStart + packedSize > limit) {
    throw damaged(`${show(name)} declares ${packedSize} bytes, past the data`);
  }
  const localName = yield* readRange(file, nameAt, local(26, 2));
  if (localName.length !== nameBytes.length || nameBytes.some((byte, i) => byte !== localName[i])) {
    throw damaged(`${show(name)} has another name in its local header`);
  }
  if (!obstacle && (deflated ? size > packedSize * MAX_EXPANSION : size !== packedSize)) {
    throw damaged(`${show(name)} declares ${size} bytes, which its ${packedSize} cannot give`);
  }
  return { ...listed, dataStart };
}

/** Checks the whole structure of an archive. It reads no member's data. */
export function* listMembers(file: Source): Steps<ZipMember[]> {
  const { count, start, end } = yield* locateDirectory(file),
    directory: Listed[] = [],
    members: ZipMember[] = [];
  let at = start;
  while (directory.length < count && at < end) {
    const field = yield* recordAt(file, at, zip.CENTRAL_HEADER), nameAt = at + zip.CENTRAL_HEADER.length;
    const nameLength = field(28, 2), extraLength = field(30, 2);
    const name = yield* readRange(file, nameAt, nameLength);
    directory.push(parseListed(field, name, yield* readRange(file, nameAt + nameLength, extraLength)));
    at = nameAt + nameLength + extraLength + field(32, 2);
  }
  if (directory.length !== count || at !== end) throw damaged(`its directory is not ${count} entries long`);
  for (const listed of directory) members.push(yield* locateMember(file, listed, start));
  // Members that share bytes would let a small file ask for any amount of memory.
  let covered = 0;
  for (const member of members.toSorted((a, b) => a.start - b.start)) {
    if (member.start < covered) throw damaged(`${show(member.name)} overlaps another`);
    covered = member.dataStart + member.packedSize;
  }
  return members;
}
