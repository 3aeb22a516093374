// `load` and `save`: they pick a format, and leave the rest to it and to the file system.
import { captureContext } from "../dispatch/context.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { defineAsyncOp } from "../ops/core/define_op.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";
import { type Parts, startsWith } from "./bytes.ts";
import { checkPath, readFile, replaceFile } from "./file_system.ts";
import { decodeNpy, type NpyOptions, npyParts } from "./npy.ts";
import { NPY_MAGIC } from "./npy_header.ts";
import { decodeNpz, type NpzOptions, npzParts } from "./npz.ts";
import { checkDecodeOptions, type DecodeOptions, type TensorRecord } from "./records.ts";
import { decodeSafetensors, type SafetensorsOptions, safetensorsParts } from "./safetensors.ts";
import { isSafetensors } from "./safetensors_header.ts";
import { isZip } from "./zip_reader.ts";

/** Options of `save`: the format, and those of that format's encoder. */
export interface SaveOptions extends NpyOptions, NpzOptions, SafetensorsOptions {
  /** It defaults to the path's extension. */
  readonly format?: "npy" | "npz" | "safetensors";
}

interface Format {
  readonly name: string;
  recognize(file: Uint8Array): boolean;
  decode(file: Uint8Array, options: DecodeOptions): Tensor | TensorRecord | Promise<TensorRecord>;
  encode(value: unknown, options: unknown): Promise<Parts>;
}

const FORMATS: readonly Format[] = [
  { name: "npy", recognize: (file) => startsWith(file, NPY_MAGIC), decode: decodeNpy, encode: npyParts },
  { name: "npz", recognize: isZip, decode: decodeNpz, encode: npzParts },
  { name: "safetensors", recognize: isSafetensors, decode: decodeSafetensors, encode: safetensorsParts },
];
const CHOICES = "npy, npz or safetensors";

function formatOfPath(path: string): Format | undefined {
  return FORMATS.find(({ name }) => path.toLowerCase().endsWith(`.${name}`));
}

/**
 * Reads the tensor in an .npy file. It needs Deno or Node.
 *
 * ```ts
 * await save("ids.npy", tensor([1n, 2n]));
 * await (await load("ids.npy")).toArray(); // [1n, 2n]
 * ```
 */
export const load: {
  (path: `${string}.npy`, options?: DecodeOptions): Promise<Tensor>;
  /**
   * Reads the tensors in an .npz or .safetensors file, by name. It needs Deno or Node.
   *
   * ```ts
   * await save("pair.npz", { x: zeros(2), y: ones(3) });
   * (await load("pair.npz")).y.shape; // [3]
   * ```
   */
  (
    path: `${string}.${"npz" | "safetensors"}`,
    options?: DecodeOptions,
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
  (path: string | URL, options?: DecodeOptions): Promise<Tensor | TensorRecord>;
} = defineAsyncOp("load", async (path, options) => {
  const source = checkPath(path), device = checkDecodeOptions(options);
  const resume = captureContext(), file = await readFile(source);
  // Where the bytes show no format, the extension's decoder says best what is wrong.
  const format = FORMATS.find(({ recognize }) => recognize(file)) ?? formatOfPath(source);
  return resume(() => {
    if (!format) throw rangeError(`${JSON.stringify(source)} is not an ${CHOICES} file`);
    return format.decode(file, { device });
  });
});

/**
 * Writes a tensor to an .npy file, or tensors by name to an .npz or .safetensors file. It replaces a file
 * atomically: after a failure the old one is as it was. It needs Deno or Node.
 *
 * ```ts
 * await save("model.safetensors", { bias: zeros(2) });
 * Object.keys(await load("model.safetensors")); // ["bias"]
 * ```
 */
export const save: (
  path: string | URL,
  value: Tensor | Readonly<TensorRecord>,
  options?: SaveOptions,
) => Promise<void> = defineAsyncOp("save", async (path, value, options) => {
  const target = checkPath(path);
  const { format: asked, ...rest } = checkOptions(options, [
    "format",
    "version",
    "compress",
    "metadata",
  ]);
  const format = asked === undefined ? formatOfPath(target) : FORMATS.find(({ name }) => name === asked);
  if (!format) {
    const given = asked === undefined
      ? `the extension of ${JSON.stringify(target)}`
      : `format ${show(asked)}`;
    throw rangeError(`${given} is not ${CHOICES}`);
  }
  if (isTensor(value) !== (format.name === "npy")) {
    const holds = format.name === "npy" ? "one tensor" : "tensors by name, such as { x }";
    throw typeError(
      `.${format.name} files hold ${holds}, not ${isTensor(value) ? "one tensor" : show(value)}`,
    );
  }
  const resume = captureContext(), parts = await format.encode(value, rest);
  await resume(() => replaceFile(target, parts));
});
