// Recognises what `torch.save` writes, only to say what to do about it.
import { typeError } from "../dispatch/errors.ts";
import { readRange, type Source } from "./source.ts";
import type { Steps } from "./steps.ts";
import { isZip, listMembers, type ZipMember } from "./zip_reader.ts";

/** The number with which the older format starts, as a pickle holds it. */
const PICKLED_MAGIC = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
/** It lies within so many of the first bytes. */
const HEAD_BYTES = 32;

function torchError(): TypeError {
  return typeError(
    "this is a PyTorch file, whose pickle only Python can read; convert it there with " +
      'safetensors.torch.save_file(torch.load(path, weights_only=True), "model.safetensors")',
  );
}

export function* refuseTorchPickle(file: Source): Steps<void> {
  const head = yield* readRange(file, 0, HEAD_BYTES);
  if (head[0] === 0x80 && String.fromCharCode(...head).includes(PICKLED_MAGIC)) throw torchError();
}

export function refuseTorchArchive(members: readonly ZipMember[]): void {
  const has = (ending: string): boolean => members.some(({ name }) => name.endsWith(ending));
  if (has("/data.pkl") && !has(".npy")) throw torchError();
}

/** For a file that is not in the format that was expected. */
export function* refuseTorchFile(file: Source): Steps<void> {
  if (isZip(yield* readRange(file, 0, HEAD_BYTES))) refuseTorchArchive(yield* listMembers(file));
  else yield* refuseTorchPickle(file);
}
