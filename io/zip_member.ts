// The contents of one member of a zip archive, checked against its declared size and its CRC.
import type { Bytes } from "./bytes.ts";
import { crc32 } from "./crc32.ts";
import { Inflater } from "./deflate.ts";
import { ByteStream, type Source } from "./source.ts";
import type { Steps } from "./steps.ts";
import { damaged, type ZipMember } from "./zip_reader.ts";

const SKIP_BYTES = 2 ** 16;

export class MemberStream extends ByteStream {
  readonly #member: ZipMember;
  readonly #inflater: Inflater | undefined;
  #length = 0;
  #crc = 0;

  constructor(file: Source, member: ZipMember) {
    super(file, member.dataStart);
    this.#member = member;
    if (member.deflated) {
      this.#inflater = new Inflater(new ByteStream(file, member.dataStart), member.packedSize);
    }
  }

  override *fill(target: Bytes): Steps<void> {
    if (this.#inflater) {
      const given = yield* this.#inflater.read(target);
      if (given < target.length) {
        throw damaged(
          `the data inflates to ${this.#length + given} bytes, not its declared ${this.#member.size}`,
        );
      }
    } else yield* super.fill(target);
    this.#length += target.length;
    this.#crc = crc32([target], this.#crc);
  }

  override *verify(): Steps<void> {
    const { size, crc } = this.#member, skipped = new Uint8Array(Math.min(size - this.#length, SKIP_BYTES));
    while (this.#length < size) yield* this.fill(skipped.subarray(0, size - this.#length));
    if (this.#inflater && (yield* this.#inflater.read(new Uint8Array(1))) > 0) {
      throw damaged(`the data inflates past its declared ${size} bytes`);
    }
    if (this.#crc !== crc) throw damaged("the data fails its CRC-32 check");
  }

  override *close(): Steps<void> {
    if (this.#inflater) yield* this.#inflater.close();
  }
}
