// The CRC-32 of zip files, eight bytes a step.

/** Row `k` holds the CRC of each byte followed by `k` zeros. */
function makeTable(): Int32Array {
  const table = new Int32Array(8 * 256);
  for (let i = 0; i < table.length; i++) {
    let crc = i < 256 ? i : table[i - 256];
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    table[i] = crc;
  }
  return table;
}

let made: Int32Array | undefined;

/** Offsets into a piece stay small integers, which keeps the loop fast in a file of any size. */
const PIECE = 2 ** 20;

function update(crc: number, piece: Uint8Array): number {
  const table = made ??= makeTable(),
    { length } = piece,
    words = new DataView(piece.buffer, piece.byteOffset, length);
  let at = 0;
  for (; at + 8 <= length; at += 8) {
    const low = crc ^ words.getInt32(at, true), high = words.getInt32(at + 4, true);
    crc = table[1792 + (low & 255)] ^ table[1536 + ((low >>> 8) & 255)] ^
      table[1280 + ((low >>> 16) & 255)] ^ table[1024 + (low >>> 24)] ^
      table[768 + (high & 255)] ^ table[512 + ((high >>> 8) & 255)] ^
      table[256 + ((high >>> 16) & 255)] ^ table[high >>> 24];
  }
  for (; at < length; at++) crc = (crc >>> 8) ^ table[(crc ^ piece[at]) & 255];
  return crc;
}

/** `before` is the CRC of the bytes that precede these. */
export function crc32(parts: readonly Uint8Array[], before = 0): number {
  let crc = ~before;
  for (const part of parts) {
    for (let at = 0; at < part.length; at += PIECE) crc = update(crc, part.subarray(at, at + PIECE));
  }
  return ~crc >>> 0;
}
