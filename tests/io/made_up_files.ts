// Archives and .safetensors files that the encoders would not write.
import { Buffer } from "node:buffer";
import { joinParts } from "../../io/bytes.ts";
import { writeZip } from "../../io/zip_writer.ts";

export async function zipFile(members, compress = false) {
  const listed = Object.entries(members).map(([name, contents]) => ({
    name: Buffer.from(name),
    contents: [Buffer.from(contents)],
  }));
  return Buffer.from(joinParts(await writeZip(listed, compress)));
}

export function safetensorsFile(header, dataLength = 0) {
  const text = Buffer.from(typeof header === "string" ? header : JSON.stringify(header), "latin1");
  return Buffer.concat([
    new Uint8Array(BigUint64Array.of(BigInt(text.length)).buffer),
    text,
    Buffer.alloc(dataLength),
  ]);
}

export const field = (dtype, shape, ...data_offsets) => ({ dtype, shape, data_offsets });
