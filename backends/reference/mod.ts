// The CPU backend: plain TypeScript kernels, and the reference that other backends are tested against.
import { arithmetic } from "./arithmetic.ts";
import { bitwise } from "./bitwise.ts";
import { astype } from "./cast.ts";
import { comparisons } from "./compare.ts";
import { divisions } from "./division.ts";
import { floats } from "./floats.ts";
import { gather } from "./gather.ts";
import { math } from "./math/mod.ts";
import { assemble, iota } from "./movement.ts";
import { matmul } from "./matmul.ts";
import { randomWords } from "./random.ts";
import { reductions } from "./reductions.ts";
import { scans } from "./scan.ts";
import { selections } from "./select.ts";
import { signs } from "./signs.ts";
import { sorting } from "./sort/mod.ts";
import { sumByIndex } from "./sum_by_index.ts";

export { cpuBackend } from "./memory.ts";

export const cpuKernels = {
  ...arithmetic,
  ...bitwise,
  ...comparisons,
  ...divisions,
  ...floats,
  ...math,
  ...reductions,
  ...scans,
  ...selections,
  ...signs,
  ...sorting,
  assemble,
  astype,
  matmul,
  gather,
  iota,
  randomWords,
  sumByIndex,
};
