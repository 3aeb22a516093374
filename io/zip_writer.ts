// Writes a zip archive. It records no time, so the same members give the same bytes.
import { rangeError, show } from "../dispatch/errors.ts";
import { type Bytes, type Field, lengthOf, packUints, type Parts } from "./bytes.ts";
import { crc32 } from "./crc32.ts";
import { deflate } from "./deflate.ts";
import * as zip from "./zip_format.ts";

/** The versions of the format that deflate and zip64 need. */
const PLAIN_VERSION = 20, ZIP64_VERSION = 45;
/** 1980-01-01 at midnight, the earliest that zip can say. */
const TIME_AND_DATE = 0x0021_0000;
/** Some readers take the 32-bit fields as signed. */
const ZIP64_FROM = 2 ** 31;

export function encodeMemberName(name: string): Bytes {
  const bytes = new TextEncoder().encode(name);
  if (bytes.length > zip.FULL_16) {
    throw rangeError(`the name ${show(name)} is past the limit of ${zip.FULL_16} bytes`);
  }
  if (bytes.includes(0)) throw rangeError(`a zip file cannot hold the NUL in the name ${show(name)}`);
  return bytes;
}

function zip64Extra(values: number[]): Bytes {
  if (values.length === 0) return new Uint8Array();
  return packUints([2, zip.ZIP64_TAG], [2, 8 * values.length], ...values.map((value): Field => [8, value]));
}

function endRecords(count: number, start: number, length: number, wide: boolean): Parts {
  const [count16, length32, start32] = wide
    ? [zip.FULL_16, zip.FULL_32, zip.FULL_32]
    : [count, length, start];
  const oneDisk: Field = [4, 0], noComment: Field = [2, 0];
  const counts = (width: number, value: number): Field[] => [[width, value], [width, value]];
  const end = packUints([4, zip.END.signature], oneDisk, ...counts(2, count16), [4, length32], [4, start32]);
  if (!wide) return [end, packUints(noComment)];
  return [
    packUints([4, zip.END_64.signature], [8, zip.END_64.length - 12], [2, ZIP64_VERSION], [2, ZIP64_VERSION]),
    packUints(oneDisk, oneDisk, ...counts(8, count), [8, length], [8, start]),
    packUints([4, zip.LOCATOR_64.signature], oneDisk, [8, start + length], [4, 1]),
    end,
    packUints(noComment),
  ];
}

/** Sizes and offsets from `zip64From` up go in zip64 records. */
export async function writeZip(
  members: readonly { readonly name: Bytes; readonly contents: Parts }[],
  compress: boolean,
  zip64From = ZIP64_FROM,
): Promise<Parts> {
  const body: Parts[] = [], directory: Bytes[] = [];
  let offset = 0;
  for (const { name, contents } of members) {
    const packed = compress ? await deflate(contents) : contents;
    const size = lengthOf(contents), packedSize = lengthOf(packed);
    const wide = Math.max(size, packedSize, offset) >= zip64From;
    const version: Field = [2, wide ? ZIP64_VERSION : PLAIN_VERSION];
    const field32 = (value: number): Field => [4, wide ? zip.FULL_32 : value];
    const common: Field[] = [
      version,
      [2, zip.UTF8_FLAG],
      [2, compress ? zip.DEFLATED : zip.STORED],
      [4, TIME_AND_DATE],
      [4, crc32(contents)],
      field32(packedSize),
      field32(size),
      [2, name.length],
    ];
    const localExtra = zip64Extra(wide ? [size, packedSize] : []);
    const extra = zip64Extra(wide ? [size, packedSize, offset] : []);
    const local = packUints([4, zip.LOCAL_HEADER.signature], ...common, [2, localExtra.length]);
    const member = [local, name, localExtra, ...packed];
    body.push(member);
    directory.push(
      packUints([4, zip.CENTRAL_HEADER.signature], version, ...common, [2, extra.length]),
      packUints([10, 0], field32(offset)), // no comment, disk 0, no attributes
      name,
      extra,
    );
    offset += lengthOf(member);
  }
  const length = lengthOf(directory), wide = members.length >= zip.FULL_16 || offset + length >= zip64From;
  return [...body, directory, endRecords(members.length, offset, length, wide)].flat();
}
