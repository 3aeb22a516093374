// Recognises what `torch.save` writes, only to say what to do about it.
import { typeError } from "../dispatch/errors.ts";

/** The number with which the older format starts, as a pickle holds it. */
const PICKLED_MAGIC = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";

export function isTorchPickle(head: Uint8Array): boolean {
  return head[0] === 0x80 && String.fromCharCode(...head).includes(PICKLED_MAGIC);
}

/** Goes by the names of a zip archive's members. */
export function isTorchArchive(names: readonly string[]): boolean {
  return names.some((name) => name.endsWith("/data.pkl")) && !names.some((name) => name.endsWith(".npy"));
}

export function torchError(): TypeError {
  return typeError(
    "this is a PyTorch file, whose pickle only Python can read; convert it there with " +
      'safetensors.torch.save_file(torch.load(path, weights_only=True), "model.safetensors")',
  );
}
