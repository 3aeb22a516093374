// The contents of one member of a zip archive, checked against its declared size and its CRC.
import type { Bytes } from "./bytes.ts";
import { crc32 } from "./crc32.ts";
import { inflate } from "./deflate.ts";
import { type ByteStream, type Source, streamOf } from "./source.ts";
import type { Steps } from "./steps.ts";
import { damaged, type ZipMember } from "./zip_reader.ts";

const SKIP_BYTES = 2 ** 16;

export function openMember(file: Source, member: ZipMember): ByteStream {
  const { size } = member, packed = streamOf(file, member.dataStart);
  const inflater = member.deflated ? inflate(packed, member.packedSize) : undefined;
  let length = 0, crc = 0;

  function* fill(target: Bytes): Steps<void> {
    if (inflater) {
      const given = yield* inflater.read(target);
      if (given < target.length) {
        throw damaged(`the data inflates to ${length + given} bytes, not its declared ${size}`);
      }
    } else yield* packed.fill(target);
    length += target.length;
    crc = crc32([target], crc);
  }

  function* verify(): Steps<void> {
    const skipped = new Uint8Array(Math.min(size - length, SKIP_BYTES));
    while (length < size) yield* fill(skipped.subarray(0, size - length));
    if (inflater && (yield* inflater.read(new Uint8Array(1))) > 0) {
      throw damaged(`the data inflates past its declared ${size} bytes`);
    }
    if (crc !== member.crc) throw damaged("the data fails its CRC-32 check");
  }

  return { fill, verify, close: (inflater ?? packed).close };
}
