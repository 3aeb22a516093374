// The reference: plain TypeScript kernels, which the other backends are tested against.
import type { Backend } from "../../dispatch/backend.ts";
import { hostPositionKernels } from "../../dispatch/positions.ts";
import { arithmetic } from "./arithmetic.ts";
import { attention } from "./attention.ts";
import { bitwise } from "./bitwise.ts";
import { astype } from "./cast.ts";
import { comparisons } from "./compare.ts";
import { convolve } from "./convolve.ts";
import { divisions } from "./division.ts";
import { fft } from "./fft.ts";
import { floats } from "./floats.ts";
import { gather } from "./gather.ts";
import { linalgKernels } from "./linalg/mod.ts";
import { math } from "./math/mod.ts";
import { arrayBufferBackend } from "./memory.ts";
import { assemble, iota } from "./movement.ts";
import { matmul } from "./matmul.ts";
import { randomWords } from "./random.ts";
import { reductions } from "./reductions.ts";
import { scans } from "./scan.ts";
import { scatter } from "./scatter.ts";
import { selections } from "./select.ts";
import { signs } from "./signs.ts";
import { sorting } from "./sort/mod.ts";
import { sumByIndex } from "./sum_by_index.ts";

export { arrayBufferBackend };

export const referenceBackend: Backend<ArrayBuffer> = arrayBufferBackend(
  "reference",
  "Reference (JavaScript, one thread)",
);

export const referenceKernels = {
  ...arithmetic,
  ...bitwise,
  ...comparisons,
  ...divisions,
  ...floats,
  ...linalgKernels,
  ...math,
  ...reductions,
  ...scans,
  ...selections,
  ...signs,
  ...sorting,
  ...hostPositionKernels(assemble),
  assemble,
  interleave: assemble,
  astype,
  matmul,
  convolve,
  fft,
  attention,
  attentionGradient: attention,
  gather,
  iota,
  randomWords,
  scatter,
  sumByIndex,
};
