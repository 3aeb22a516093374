import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { DTYPE_NAMES, DTYPES } from "../../dispatch/dtype.ts";
import { fromBytes, memory, scope } from "../../mod.ts";
import made from "./record_files.json" with { type: "json" };

export const FUZZ = { seed: 1, numRuns: 2000 };

/** The pinned files of a format, which Python's libraries wrote. */
export function madeByPython(format) {
  return made.filter((entry) => entry.format === format)
    .map((entry) => ({ ...entry, file: Buffer.from(entry.file, "base64") }));
}

export const byName = (rows) => rows.toSorted(([a], [b]) => a < b ? -1 : 1);

/** A record as read_back.py describes one, sorted by name. */
export async function describe(record) {
  const row = async ([name, t]) => [name, t.dtype, t.shape, Buffer.from(await t.bytes()).toString("base64")];
  return byName(await Promise.all(Object.entries(record).map(row)));
}

/** A matrix, a reversed and transposed view, a 0-d and an empty tensor of each dtype, and some odd names. */
export function samples({ bfloat16, device = "cpu" }) {
  const entries = DTYPE_NAMES.filter((dtype) => bfloat16 || dtype !== "bfloat16").flatMap((dtype) => {
    const bytes = Uint8Array.from({ length: 15 * DTYPES[dtype].bytes }, (_, i) => 85 * i * (i + 2));
    const t = fromBytes(bytes, { dtype, shape: [3, 5], device });
    const forms = { matrix: t, view: t.slice("::-1").transpose(), one: t.slice(1, 2), empty: t.slice("0:0") };
    return Object.entries(forms).map(([form, t]) => [`${dtype} ${form}`, t]);
  });
  const names = ["__proto__", "constructor", "then", "", "\ufeffgröße/時😀", "../up", 'a"\\\n'];
  return Object.fromEntries([...entries, ...names.map((name, i) => [name, entries[4 * i][1].slice(0)])]);
}

/** Fails unless `run` throws or rejects with this error of `op`, and leaves no tensor behind. */
export async function refuses(op, run, name, cause) {
  const before = memory().live;
  await assert.rejects(async () => await run(), {
    name,
    message: new RegExp(`^Cannot run ${op}: .*${cause}`),
  });
  assert.equal(memory().live, before);
}

/** Whatever the bytes, the outcome is a record, whose description is returned, or an error of ours. */
export async function decodesOrRefuses(decode, file) {
  const before = memory().live;
  let found;
  try {
    const record = await decode(file);
    found = await describe(record);
    for (const t of Object.values(record)) t.dispose();
  } catch (error) {
    assert.match(String(error), new RegExp(`^(Range|Type)Error: Cannot run ${decode.name}: `));
  }
  assert.equal(memory().live, before);
  return found;
}

/** One of the pinned files, and a copy with a few runs of bytes overwritten. */
export function damagedFiles(entries, byte) {
  const edit = fc.tuple(fc.noBias(fc.nat(2 ** 16)), byte, fc.constantFrom(1, 1, 1, 2, 4, 8));
  return fc.tuple(fc.constantFrom(...entries), fc.array(edit, { minLength: 1, maxLength: 3 })).map(
    ([entry, edits]) => {
      const file = Uint8Array.from(entry.file);
      for (const [at, value, run] of edits) file.fill(value, at % file.length, at % file.length + run);
      return [entry, file];
    },
  );
}

/** Gives `fn` a folder of its own, and frees its tensors at its end. */
export async function inFolder(fn) {
  const folder = await Deno.makeTempDir();
  await scope(() => fn(folder)).finally(() => Deno.remove(folder, { recursive: true }));
}

export function folderTest(name, fn, ignore = false) {
  Deno.test({ name, ignore }, () => inFolder(fn));
}
