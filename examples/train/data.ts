// Reads Fashion-MNIST, or another data set in its IDX files.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { type Tensor, tensor } from "../../mod.ts";
import { CLASSES, type Examples, SIDE } from "./model.ts";

export const DEBIAN_FOLDER = "/usr/share/datasets/fashion-mnist";

function readBytes(path: string): Uint8Array {
  const found = [path, `${path}.gz`].find((name) => existsSync(name));
  if (!found) {
    throw new Error(
      `${path} is missing, with or without .gz. Name a folder with Fashion-MNIST's four IDX files, ` +
        `or put them in ${DEBIAN_FOLDER} with: sudo apt-get install dataset-fashion-mnist`,
    );
  }
  try {
    const bytes = readFileSync(found);
    return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes;
  } catch (error) {
    throw new Error(`${found} cannot be read: ${(error as Error).message}`);
  }
}

/** An IDX file of bytes starts with 0, 0, 8 and its number of axes, and then has each length in four bytes. */
function readIdx(path: string, rank: number): { values: Uint8Array; shape: number[] } {
  const bytes = readBytes(path), view = new DataView(bytes.buffer, bytes.byteOffset), start = 4 + 4 * rank;
  if (bytes.length < start || view.getUint32(0) !== 0x800 + rank) {
    throw new Error(`${path} is not an IDX file of bytes with ${rank} ${rank === 1 ? "axis" : "axes"}`);
  }
  const shape = Array.from({ length: rank }, (_, axis) => view.getUint32(4 + 4 * axis));
  const size = shape.reduce((a, b) => a * b), found = bytes.length - start;
  if (found !== size) {
    throw new Error(`${path} has ${found} bytes of data, but its shape [${shape}] needs ${size}`);
  }
  return { values: new Uint8Array(bytes.subarray(start)), shape };
}

export function readExamples(folder: string, part: "train" | "t10k"): Examples {
  const prefix = join(folder, part);
  const images = readIdx(`${prefix}-images-idx3-ubyte`, 3),
    labels = readIdx(`${prefix}-labels-idx1-ubyte`, 1);
  const [count, height, width] = images.shape, stray = labels.values.find((label) => label >= CLASSES);
  if (count === 0 || height !== SIDE || width !== SIDE) {
    throw new Error(
      `${prefix} has ${count} images of ${height} by ${width}, but needs some of ${SIDE} by ${SIDE}`,
    );
  }
  if (labels.shape[0] !== count) {
    throw new Error(`${prefix} has ${count} images but ${labels.shape[0]} labels`);
  }
  if (stray !== undefined) throw new Error(`${prefix} has the label ${stray}, but only ${CLASSES} classes`);
  using pixels: Tensor<"uint8"> = tensor(images.values);
  return { images: pixels.reshape(images.shape), labels: tensor(labels.values) };
}
