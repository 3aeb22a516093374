import type { Kernel } from "../../../compiler/ir/nodes.ts";
import { verify } from "../../../compiler/ir/verify.ts";
import { dropDeadCode } from "../../../compiler/passes/drop_dead_code.ts";
import { widenHalvesInHardware } from "../../../compiler/passes/widen_halves.ts";
import { expandDivision } from "./expand_division.ts";
import { fillGaps } from "./fill_gaps.ts";
import { writeOutLoops } from "./write_out_loops.ts";

/** Each pass may emit what a later one removes, so the order matters. */
const [CORE, RELAXED] = [false, true].map((
  relaxed,
) => [expandDivision(relaxed), widenHalvesInHardware, fillGaps, writeOutLoops, dropDeadCode]);

/** Rewrites a formula until each of its nodes has a spelling on vectors. Wasm's float arithmetic is exact as it is. */
export function lower(kernel: Kernel, relaxed = false): Kernel {
  verify(kernel);
  return (relaxed ? RELAXED : CORE).reduce((current, pass) => pass(current), kernel);
}
