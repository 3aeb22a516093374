// Reads the files that pinned.py writes.
import { gunzipSync } from "node:zlib";
import { fromBytes } from "../../../../mod.ts";

const DATA = new URL("./data/", import.meta.url);
const SUFFIX = ".bin.gz";

export function familyNames() {
  return Array.from(Deno.readDirSync(DATA), ({ name }) => name.slice(0, -SUFFIX.length)).sort();
}

export function familyBytes(family) {
  return Deno.readFileSync(new URL(family + SUFFIX, DATA));
}

/** A family's cases, with tensors on the default device. */
export function readFamily(family) {
  const file = gunzipSync(familyBytes(family));
  const blobStart = 4 + file.readUInt32LE(0);
  return JSON.parse(file.toString("utf8", 4, blobStart), (_, value) => {
    if (value?.$bigint) return BigInt(value.$bigint);
    if (value?.$number) return Number(value.$number);
    if (!value?.$tensor) return value;
    const [dtype, shape, offset, length] = value.$tensor;
    return fromBytes(file.subarray(blobStart + offset, blobStart + offset + length), { dtype, shape });
  });
}
