// NumPy's .npz: a zip archive of .npy files.
import { rangeError, show } from "../dispatch/errors.ts";
import { checkFlag, checkOptions } from "../ops/core/arguments.ts";
import { defineAsyncOp } from "../ops/core/define_op.ts";
import { bytesUnder } from "../ops/core/host_values.ts";
import { joinParts, type Parts } from "./bytes.ts";
import { type Catalog, decodeRecord, type Entry, unreadable } from "./entries.ts";
import { npyEntry } from "./npy.ts";
import { encodeNpyHeader } from "./npy_header.ts";
import { refuseTorchArchive, refuseTorchPickle } from "./pytorch.ts";
import {
  type DecodeRecordOptions,
  inEntry,
  namedTensors,
  type TensorRecord,
  type TensorTree,
} from "./records.ts";
import { type Source, sourceOf } from "./source.ts";
import { runSteps, type Steps } from "./steps.ts";
import { MemberStream } from "./zip_member.ts";
import { listMembers, type ZipMember } from "./zip_reader.ts";
import { encodeMemberName, writeZip } from "./zip_writer.ts";

/** Options of `encodeNpz`. */
export interface NpzOptions {
  /** Whether to deflate, as `numpy.savez_compressed` does. It defaults to false. */
  readonly compress?: boolean;
}

/** So small a member is cheap to check whole. */
const SMALL_MEMBER = 2 ** 16;

function* readMemberHeader(file: Source, member: ZipMember): Steps<Entry> {
  const open = () => new MemberStream(file, member);
  let entry: Entry | undefined;
  try {
    entry = yield* npyEntry(member.size, open);
    entry.array();
  } catch (error) {
    // A header that is wrong because the archive is damaged should be reported as that.
    if (member.size <= SMALL_MEMBER) {
      const contents = open();
      yield* contents.closeAfter(contents.verify());
    }
    if (!entry) throw error;
  }
  return entry;
}

/** A member whose header is at fault is still listed, and fails only when it is read. */
function* memberEntry(file: Source, member: ZipMember): Steps<Entry> {
  if (member.obstacle) return unreadable(member.size, member.obstacle);
  try {
    return yield* readMemberHeader(file, member);
  } catch (error) {
    if (error instanceof RangeError) return unreadable(member.size, error);
    throw error;
  }
}

export function* openNpz(file: Source): Steps<Catalog> {
  yield* refuseTorchPickle(file);
  const members = yield* listMembers(file), catalog = new Map<string, () => Steps<Entry>>();
  refuseTorchArchive(members);
  for (const member of members) {
    const isFolder = member.name.endsWith("/") && member.size === 0, name = member.name.replace(/\.npy$/, "");
    if (catalog.has(name)) throw rangeError(`the archive holds ${show(name)} twice`);
    if (!isFolder) catalog.set(name, () => memberEntry(file, member));
  }
  return catalog;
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
  options?: DecodeRecordOptions,
) => Promise<TensorRecord> = defineAsyncOp(
  "decodeNpz",
  (bytes, options) => runSteps(decodeRecord(openNpz(sourceOf(bytesUnder(bytes))), options)),
);

export async function npzParts(tensors: unknown, options: unknown): Promise<Parts> {
  const compress = checkFlag("compress", checkOptions(options, ["compress"]).compress);
  const arrays = namedTensors(tensors).map(([key, t]) => {
    const name = encodeMemberName(`${key}.npy`);
    return { name, header: inEntry(key, () => encodeNpyHeader(t.dtype, t.shape)), t };
  });
  const members = arrays.map(async ({ name, header, t }) => ({ name, contents: [header, await t.bytes()] }));
  return writeZip(await Promise.all(members), compress);
}

/**
 * The bytes of a NumPy .npz file, with zip64 records where it needs them. Nested tensors get dotted names.
 * bfloat16 is a `TypeError`.
 *
 * ```ts
 * const bytes = await encodeNpz({ x: zeros(2), y: ones(3) });
 * Object.keys(await decodeNpz(bytes)); // ["x", "y"]
 * ```
 */
export const encodeNpz: <T>(
  tensors: Readonly<TensorRecord> | TensorTree<T>,
  options?: NpzOptions,
) => Promise<Uint8Array<ArrayBuffer>> = defineAsyncOp(
  "encodeNpz",
  (tensors, options) => npzParts(tensors, options).then(joinParts),
);
