// `save`: it picks a format, and leaves the rest to it and to the file system.
import { captureContext } from "../dispatch/context.ts";
import type { AnyDType } from "../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { defineAsyncOp } from "../ops/core/define_op.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";
import { checkPath, replaceFile } from "./file_system.ts";
import { CHOICES, formatOfPath, FORMATS } from "./formats.ts";
import type { NpyOptions } from "./npy.ts";
import type { NpzOptions } from "./npz.ts";
import type { TensorRecord, TensorTree } from "./records.ts";
import type { SafetensorsOptions } from "./safetensors.ts";

/** Options of `save`: the format, and those of that format's encoder. */
export interface SaveOptions extends NpyOptions, NpzOptions, SafetensorsOptions {
  /** It defaults to the path's extension. */
  readonly format?: "npy" | "npz" | "safetensors";
}

/**
 * Writes a tensor to an .npy file, or a tree of tensors to an .npz or .safetensors file, under dotted names. It
 * replaces a file atomically: after a failure the old one is as it was. It needs Deno or Node.
 *
 * ```ts
 * await save("model.safetensors", { layers: [{ bias: zeros(2) }] });
 * Object.keys(await load("model.safetensors")); // ["layers.0.bias"]
 * ```
 */
export const save: <T>(
  path: string | URL,
  value: Tensor<AnyDType> | Readonly<TensorRecord> | TensorTree<T>,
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
