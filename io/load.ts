// `load` and `inspectFile`.
import type { Backend } from "../dispatch/backend.ts";
import { backendFor } from "../dispatch/devices.ts";
import { typeError } from "../dispatch/errors.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { defineAsyncOp } from "../ops/core/define_op.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import {
  type Catalog,
  checkNames,
  type Choice,
  chooseArrays,
  type Entry,
  type EntryInfo,
  finishRecord,
  uploadArrays,
} from "./entries.ts";
import { checkPath, withFiles } from "./file_system.ts";
import { isCatalog, openContents } from "./formats.ts";
import {
  type DecodeOptions,
  type DecodeRecordOptions,
  inEntry,
  quote,
  type TensorRecord,
} from "./records.ts";
import { inPart, runSteps, type Steps } from "./steps.ts";
import { partBuffer, uploadArray } from "./stored_array.ts";
import { Template } from "./template.ts";

/** The name of the one array in an .npy file: that of a tree's root. */
const ROOT = "";

interface Request {
  readonly backend: Backend;
  readonly names: Choice | undefined;
  readonly like: Template | undefined;
}

function checkRequest(options: unknown): Request {
  const { device, names, like } = checkOptions(options, ["device", "names", "like"]);
  if (names !== undefined && like !== undefined) {
    throw typeError("like chooses the names, so give only one of them");
  }
  return {
    backend: backendFor(device),
    names: names === undefined ? undefined : checkNames(names),
    like: like === undefined ? undefined : new Template(like),
  };
}

/** Hands a finished load to its caller's scope. */
type Finish = () => unknown;

function* readOne(entry: Entry, { backend, names, like }: Request): Steps<Finish> {
  if (names) throw typeError("an .npy file holds one tensor, so it has no names to choose from");
  if (like?.isOneTensor === false) throw typeError("an .npy file holds one tensor, but like is not one");
  const array = entry.array();
  like?.check(ROOT, array);
  const upload = yield* uploadArray(array, backend, partBuffer([array]));
  return () => upload.finish();
}

function* readNamed(catalog: Catalog, { backend, names, like }: Request): Steps<Finish> {
  if (like?.isOneTensor) throw typeError("the file holds tensors by name, but like is one tensor");
  const arrays = yield* chooseArrays(catalog, names ?? checkNames(like?.names));
  for (const [name, array] of arrays) inEntry(name, () => like?.check(name, array));
  const uploads = yield* uploadArrays(arrays, backend);
  return () => like ? like.arrange(finishRecord(uploads)) : finishRecord(uploads);
}

function* loading(path: unknown, options: unknown): Steps<unknown> {
  const checked = checkPath(path), request = checkRequest(options);
  const finish = yield* withFiles(function* (open) {
    const contents = yield* openContents(checked, open);
    return yield* isCatalog(contents) ? readNamed(contents, request) : readOne(contents, request);
  });
  // Only after the last wait, during which the caller's scope could have ended.
  return finish();
}

/**
 * Reads a file into a tree with the structure, shapes and dtypes of `like`. It needs Deno or Node.
 *
 * ```ts
 * await save("model.safetensors", { layers: [ones(2)] });
 * const { layers } = await load("model.safetensors", { like: { layers: [zeros(2)] } });
 * await layers[0].toArray(); // [1, 1]
 * ```
 */
export const load: {
  <T extends object>(path: string | URL, options: DecodeOptions & { readonly like: T }): Promise<T>;
  /**
   * Reads the tensor in an .npy file. It needs Deno or Node.
   *
   * ```ts
   * await save("ids.npy", tensor([1n, 2n]));
   * await (await load("ids.npy")).toArray(); // [1n, 2n]
   * ```
   */
  (path: `${string}.npy`, options?: DecodeOptions): Promise<Tensor>;
  /**
   * Reads the tensors in an .npz or .safetensors file, or in the shards that an index lists, by name. It needs
   * Deno or Node.
   *
   * ```ts
   * await save("pair.npz", { x: zeros(2), y: ones(3) });
   * Object.keys(await load("pair.npz", { names: ["y"] })); // ["y"]
   * ```
   */
  (
    path: `${string}.${"npz" | "safetensors" | "index.json"}`,
    options?: DecodeRecordOptions,
  ): Promise<TensorRecord>;
  /**
   * Reads some of the tensors in a file that holds them by name.
   *
   * ```ts
   * const path: string = "pair.npz";
   * await save(path, { x: zeros(2), y: ones(3) });
   * (await load(path, { names: (name) => name !== "x" })).y.shape; // [3]
   * ```
   */
  (
    path: string | URL,
    options: DecodeOptions & Required<Pick<DecodeRecordOptions, "names">>,
  ): Promise<TensorRecord>;
  /**
   * Reads a file in the format that its first bytes show: a tensor from .npy, else tensors by name.
   *
   * ```ts
   * const path: string = "ids.npy";
   * await save(path, tensor([1n, 2n]));
   * await load(path) instanceof Tensor; // true
   * ```
   */
  (path: string | URL, options?: DecodeRecordOptions): Promise<Tensor | TensorRecord>;
} = defineAsyncOp(
  "load",
  (path, options) => runSteps(loading(path, options)) as Promise<Tensor | TensorRecord>,
);

/**
 * The dtype and shape of each entry of a file that `load` knows, by name, even of those that it cannot read. It
 * reads only headers. The one array of an .npy file has the name `""`. It needs Deno or Node.
 *
 * ```ts
 * await save("pair.npz", { x: zeros(2), y: ones([3, 4]) });
 * (await inspectFile("pair.npz")).y; // { dtype: "float32", shape: [3, 4] }
 * ```
 */
export const inspectFile: (path: string | URL) => Promise<Record<string, EntryInfo>> = defineAsyncOp(
  "inspectFile",
  (path) =>
    runSteps(withFiles(function* (open) {
      const contents = yield* openContents(checkPath(path), open);
      const found: Record<string, EntryInfo> = Object.create(null);
      const note = (name: string, { dtype, shape }: Entry) => found[name] = { dtype, shape };
      if (!isCatalog(contents)) note(ROOT, contents);
      else for (const [name, describe] of contents) note(name, yield* inPart(quote(name), describe()));
      return found;
    })),
  { surplus: "refusedButForMap" },
);
