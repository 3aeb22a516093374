import type { Kernel } from "../../../compiler/ir/nodes.ts";
import { verify } from "../../../compiler/ir/verify.ts";
import { dropDeadCode } from "../../../compiler/passes/drop_dead_code.ts";
import { emulateFloat64 } from "./emulate_float64.ts";
import { expandOnBits, expandOnBitsAnyRounding } from "./expand_on_bits.ts";
import { makeFloatsExact } from "./exact_floats.ts";
import { guardFloat64Division } from "./guard_division.ts";
import { hideBounds } from "./hide_bounds.ts";
import { keepRolled } from "./keep_rolled.ts";
import { completeInt64, emulateInt64 } from "./lower_int64.ts";
import { lowerReductions, lowerReductionsWithSubgroups } from "./lower_reductions.ts";
import { packWords } from "./pack_words.ts";
import type { Pass } from "../../../compiler/passes/rewrite.ts";
import { rollBulky } from "./roll_bulky.ts";
import { roundInIntegers } from "./round_in_integers.ts";
import { simplify } from "../../../compiler/passes/simplify.ts";
import { splitLocals } from "./split_locals.ts";
import { unroll } from "./unroll.ts";
import { widenIntegers } from "./widen_integers.ts";
import { widenHalves, widenHalvesInHardware } from "../../../compiler/passes/widen_halves.ts";

/** What a device's shaders can do. With everything false they are core WGSL. */
export interface Dialect {
  readonly int64: boolean;
  /** Only with `int64`, through which its bits are reached. */
  readonly float64: boolean;
  /** Whether the built-in float16 conversions round to even and keep subnormals. */
  readonly exactHalfPacking: boolean;
  /** Whether float32 sums and products were seen to round other than to nearest even. */
  readonly misrounds: boolean;
  /** Whether it has subgroups, made of threads with neighbouring numbers. */
  readonly subgroups: boolean;
  /** Whether the adapter is one that runs on the CPU. */
  readonly software: boolean;
  readonly unroll: boolean;
}

/** Each pass may emit what a later one removes, so the order matters. */
function passesFor(dialect: Dialect): Pass[] {
  return [
    dialect.subgroups ? lowerReductionsWithSubgroups : lowerReductions,
    dialect.misrounds ? expandOnBitsAnyRounding : expandOnBits,
    dialect.exactHalfPacking ? widenHalvesInHardware : widenHalves,
    ...(dialect.float64 ? [guardFloat64Division] : []),
    ...(dialect.misrounds ? [roundInIntegers] : []),
    makeFloatsExact,
    packWords,
    ...(dialect.float64 ? [] : [emulateFloat64]),
    dialect.int64 ? completeInt64 : emulateInt64,
    widenIntegers,
    ...(dialect.software ? [hideBounds] : []),
    dropDeadCode,
    ...(dialect.unroll ? [rollBulky, unroll, splitLocals] : dialect.software ? [keepRolled] : []),
    simplify,
    dropDeadCode,
  ];
}

/** Rewrites a kernel until each of its nodes has a WGSL spelling in the dialect. */
export function lower(kernel: Kernel, dialect: Dialect): Kernel {
  verify(kernel);
  const lowered = passesFor(dialect).reduce((current, pass) => pass(current), kernel);
  verify(lowered);
  return lowered;
}
