// NumPy's .npz: a zip archive of .npy files.
import { rangeError, show } from "../dispatch/errors.ts";
import { checkFlag, checkOptions } from "../ops/core/arguments.ts";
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
  runAsync,
  type TensorRecord,
} from "./records.ts";
import { listMembers, readMember, type ZipMember } from "./zip_reader.ts";
import { encodeMemberName, writeZip } from "./zip_writer.ts";

/** Options of `encodeNpz`. */
export interface NpzOptions {
  /** Whether to deflate, as `numpy.savez_compressed` does. It defaults to false. */
  readonly compress?: boolean;
}

function listArrays(op: string, file: Uint8Array): Map<string, ZipMember> {
  const arrays = new Map<string, ZipMember>();
  for (const member of listMembers(op, file)) {
    const isFolder = member.name.endsWith("/") && member.size === 0, name = member.name.replace(/\.npy$/, "");
    if (arrays.has(name)) throw rangeError(op, `the archive holds ${show(name)} twice`);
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
export function decodeNpz(
  bytes: ArrayBufferView | ArrayBufferLike,
  options?: DecodeOptions,
): Promise<TensorRecord> {
  const op = "decodeNpz";
  return runAsync(op, async () => {
    const file = bytesUnder(op, bytes), device = checkDecodeOptions(op, options);
    const record: TensorRecord = Object.create(null);
    for (const [name, member] of listArrays(op, file)) {
      try {
        const check = (head: Uint8Array) => decodeNpyHeader(op, head, member.size);
        record[name] = decodeNpy(await readMember(op, member, { length: MAX_DATA_OFFSET, check }), {
          device,
        });
      } catch (error) {
        disposeRecord(record);
        throw inEntry(name, error);
      }
    }
    return record;
  });
}

export async function npzParts(op: string, record: unknown, options: unknown): Promise<Parts> {
  const compress = checkFlag(op, "compress", checkOptions(op, options, ["compress"]).compress);
  const arrays = checkRecord(op, record).map(([key, t]) => {
    const name = encodeMemberName(op, `${key}.npy`);
    try {
      return { name, header: encodeNpyHeader(op, t.dtype, t.shape), t };
    } catch (error) {
      throw inEntry(key, error);
    }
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
export function encodeNpz(
  tensors: Readonly<TensorRecord>,
  options?: NpzOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  return runAsync("encodeNpz", () => npzParts("encodeNpz", tensors, options).then(joinParts));
}
