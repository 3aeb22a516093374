// The CPU as the machine of linear algebra.
import type { Backend } from "../../../../dispatch/backend.ts";
import { planProduct } from "../../../../dispatch/plan_product.ts";
import type { LinalgKernels } from "../../../../dispatch/stubs.ts";
import type { Machine, Operands, Routine, Update } from "../../../../compiler/linalg/machine.ts";
import { linalgKernelsOn } from "../../../../compiler/linalg/mod.ts";
import { endingOf } from "../../../../compiler/linalg/product.ts";
import type { Block } from "../../runtime/block.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { type CpuView, DECLINED } from "../define.ts";
import { copyInto } from "../map.ts";
import { multiplyInTiles } from "../matmul/tiles.ts";
import { type Temporary, withTemporaries } from "../temporaries.ts";
import { runRoutine } from "./routines.ts";

/** A tile stays in the first-level cache, and a part of a batch in the last. */
const TILE_BYTES = 2 ** 15, MAX_BYTES = 2 ** 25;

function multiply(a: CpuView, b: CpuView, into: CpuView, update: Update): void {
  const inputs = update === "set" ? [] : [into],
    { shape, walks: [ofResult, ...walks] } = planProduct(into, a, b, inputs);
  const job = { ...endingOf(update, into.dtype), inputs, outputs: [into] };
  multiplyInTiles({ shape, walks: walks.toSpliced(2, 0, ofResult) }, [a, b], job, a.shape.at(-1)!, 0);
}

function machineOf(cpu: Cpu, allocate: Temporary): Machine {
  return {
    tileBytes: TILE_BYTES,
    maxBytes: MAX_BYTES,
    blockWidth: 128,
    allocate,
    copy: (from, to) => copyInto(from as CpuView, to as CpuView),
    multiply,
    run: (routine, form, args, launch) =>
      runRoutine(cpu, routine as Routine<Operands, unknown>, form, args, launch),
  };
}

export const linalgKernels: LinalgKernels<Block> = {
  ...linalgKernelsOn<Block>((backend, work) =>
    withTemporaries(backend as Backend<Block>, (temporary) => work(machineOf(backend as Cpu, temporary)))
  ),
  /** Its shifts and deflations follow the values, one rotation after another. */
  eig(): never {
    throw DECLINED;
  },
};
