// Shows an image-shaped tensor as a picture.
import { isFloat } from "../dispatch/dtype.ts";
import { rangeError, show } from "../dispatch/errors.ts";
import { checkNoSurplus } from "../ops/core/arguments.ts";
import { composite } from "../ops/core/composite.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { type Tensor, viewOf } from "../ops/core/tensor.ts";
import { joinParts } from "./bytes.ts";
import { crc32 } from "./crc32.ts";

/** A PNG image. As the last value of a cell, `deno jupyter` shows it. */
export interface Picture {
  /** The bytes of the file. */
  readonly png: Uint8Array<ArrayBuffer>;
}

const SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
/** PNG's colour type for each number of channels: grey, grey and alpha, RGB, RGBA. */
const COLOUR_TYPES = [0, 4, 2, 6];

function bigEndian(value: number): number[] {
  return [24, 16, 8, 0].map((shift) => value >>> shift & 0xff);
}

function chunk(type: string, body: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer>[] {
  const name = new TextEncoder().encode(type);
  return [new Uint8Array(bigEndian(body.length)), name, body, new Uint8Array(bigEndian(crc32([name, body])))];
}

async function encodePng(
  pixels: Uint8Array,
  height: number,
  width: number,
  channels: number,
): Promise<Uint8Array<ArrayBuffer>> {
  // Each row starts with the number of its filter, and 0 is none.
  const rowBytes = width * channels, rows = new Uint8Array(height * (rowBytes + 1));
  for (let y = 0; y < height; y++) {
    rows.set(pixels.subarray(y * rowBytes, (y + 1) * rowBytes), y * (rowBytes + 1) + 1);
  }
  const compressed = await new Response(
    new Blob([rows]).stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  const header = new Uint8Array([
    ...bigEndian(width),
    ...bigEndian(height),
    8,
    COLOUR_TYPES[channels - 1],
    0,
    0,
    0,
  ]);
  const parts = [
    ...chunk("IHDR", header),
    ...chunk("IDAT", new Uint8Array(compressed)),
    ...chunk("IEND", new Uint8Array()),
  ];
  return joinParts([new Uint8Array(SIGNATURE), ...parts]);
}

function base64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) {
    text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  }
  return btoa(text);
}

/**
 * A picture of a tensor of shape `[height, width]` or `[height, width, channels]`, with 1 to 4 channels.
 * Integers run from 0 to 255, floats and bools from 0 to 1. Values outside are clipped, and NaN counts as 0.
 *
 * ```ts
 * const { png } = await picture(eye(8));
 * new TextDecoder().decode(png.subarray(1, 4)); // "PNG"
 * ```
 */
export const picture: (t: Tensor) => Promise<Picture> = defineOp("picture", async (t, extra?: unknown) => {
  const { shape, dtype } = viewOf(t), [height, width, channels = 1] = shape;
  // Checked here, so that it rejects.
  checkNoSurplus(extra);
  if (shape.length < 2 || shape.length > 3 || channels > 4 || t.size === 0) {
    throw rangeError(`shape ${show(shape)} is not [height, width] or [height, width, 1 to 4 channels]`);
  }
  const scale = isFloat(dtype) || dtype === "bool" ? 255 : 1;
  using levels = composite(() => t.astype("float32").mul(scale).round().astype("uint8"));
  const png = await encodePng(await levels.bytes(), height, width, channels);
  const display = (): Record<string, string> => ({
    "image/png": base64(png),
    "text/plain": `Picture ${width} × ${height}`,
  });
  return Object.defineProperty({ png }, Symbol.for("Jupyter.display"), { value: display });
});
