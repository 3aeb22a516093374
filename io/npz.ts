// NumPy's .npz: a zip archive of .npy files.
import { captureContext } from "../dispatch/context.ts";
import { rangeError, show } from "../dispatch/errors.ts";
import { checkFlag, checkOptions } from "../ops/core/arguments.ts";
import { defineAsyncOp } from "../ops/core/define_op.ts";
import { bytesUnder } from "../ops/core/host_values.ts";
import { joinParts, type Parts } from "./bytes.ts";
import { decodeNpy } from "./npy.ts";
import { decodeNpyHeader, encodeNpyHeader, MAX_DATA_OFFSET } from "./npy_header.ts";
import {
  checkDecodeOptions,
  checkRecord,
  type DecodeOptions,
  disposeRecord,
  inEntry,
  type TensorRecord,
} from "./records.ts";
import { listMembers, readMember, type ZipMember } from "./zip_reader.ts";
import { encodeMemberName, writeZip } from "./zip_writer.ts";

/** Options of `encodeNpz`. */
export interface NpzOptions {
  /** Whether to deflate, as `numpy.savez_compressed` does. It defaults to false. */
  readonly compress?: boolean;
}

function listArrays(file: Uint8Array): Map<string, ZipMember> {
  const arrays = new Map<string, ZipMember>();
  for (const member of listMembers(file)) {
    const isFolder = member.name.endsWith("/") && member.size === 0, name = member.name.replace(/\.npy$/, "");
    if (arrays.has(name)) throw rangeError(`the archive holds ${show(name)} twice`);
    if (!isFolder) arrays.set(name, member);
  }
  return arrays;
}

/**
 * The arrays in a NumPy .npz file, by name: stored or deflated, zip64 or not. Each is checked against its CRC
 * and read as `decodeNpy` reads it. Leave `bytes` unchanged until the promise settles.
 *
 * ```ts
 * const { x } = await decodeNpz(await encodeNpz({ x: tensor([1, 2]) }));
 * await x.toArray(); // [1, 2]
 * ```
 */
export const decodeNpz: (
  bytes: ArrayBufferView | ArrayBufferLike,
  options?: DecodeOptions,
) => Promise<TensorRecord> = defineAsyncOp("decodeNpz", async (bytes, options) => {
  const file = bytesUnder(bytes), device = checkDecodeOptions(options);
  const record: TensorRecord = Object.create(null), resume = captureContext();
  for (const [name, member] of listArrays(file)) {
    try {
      const check = (head: Uint8Array) => decodeNpyHeader(head, member.size);
      const inMember = resume(() => inEntry(name, captureContext));
      const contents = await inMember(() => readMember(member, { length: MAX_DATA_OFFSET, check }));
      record[name] = inMember(() => decodeNpy(contents, { device }));
    } catch (error) {
      disposeRecord(record);
      throw error;
    }
  }
  return record;
});

export async function npzParts(record: unknown, options: unknown): Promise<Parts> {
  const compress = checkFlag("compress", checkOptions(options, ["compress"]).compress);
  const arrays = checkRecord(record).map(([key, t]) => {
    const name = encodeMemberName(`${key}.npy`);
    return { name, header: inEntry(key, () => encodeNpyHeader(t.dtype, t.shape)), t };
  });
  const members = arrays.map(async ({ name, header, t }) => ({ name, contents: [header, await t.bytes()] }));
  return writeZip(await Promise.all(members), compress);
}

/**
 * The bytes of a NumPy .npz file, with zip64 records where it needs them. bfloat16 is a `TypeError`.
 *
 * ```ts
 * const bytes = await encodeNpz({ x: zeros(2), y: ones(3) });
 * Object.keys(await decodeNpz(bytes)); // ["x", "y"]
 * ```
 */
export const encodeNpz: (
  tensors: Readonly<TensorRecord>,
  options?: NpzOptions,
) => Promise<Uint8Array<ArrayBuffer>> = defineAsyncOp(
  "encodeNpz",
  (tensors, options) => npzParts(tensors, options).then(joinParts),
);
