// Philox4x32-10, of Salmon, Moraes, Dror and Shaw, on the host.

/** The upper word of a product of two words. The float product is off by far less than the 2^31 that would show. */
export function upperWord(a: number, b: number): number {
  return ((a >>> 0) * (b >>> 0) - (Math.imul(a, b) >>> 0)) * 2 ** -32 + 0.5 >>> 0;
}

/** Replaces the counter in four words from `at` on by its random block. */
export function philox(words: Uint32Array, at: number, key0: number, key1: number): void {
  let a = words[at] | 0, b = words[at + 1] | 0, c = words[at + 2] | 0, d = words[at + 3] | 0;
  for (let round = 0; round < 10; round++) {
    const first = upperWord(c, 0xcd9e8d57) ^ b ^ key0, third = upperWord(a, 0xd2511f53) ^ d ^ key1;
    b = Math.imul(c, 0xcd9e8d57);
    d = Math.imul(a, 0xd2511f53);
    a = first;
    c = third;
    key0 = key0 + 0x9e3779b9 | 0;
    key1 = key1 + 0xbb67ae85 | 0;
  }
  words[at] = a;
  words[at + 1] = b;
  words[at + 2] = c;
  words[at + 3] = d;
}

/** Fills `words`, whose length is a multiple of 4, with a stream's blocks from `block` on. */
export function fillWithBlocks(words: Uint32Array, key: bigint, stream: number, block: number): void {
  const key0 = Number(BigInt.asIntN(32, key)), key1 = Number(BigInt.asIntN(32, key >> 32n));
  for (let at = 0; at < words.length; at += 4) {
    words[at] = block++;
    words[at + 1] = words[at + 3] = 0;
    words[at + 2] = stream;
    philox(words, at, key0, key1);
  }
}
