// All 65,536 values of each 16-bit float, in every op of one operand.
import { checkCase } from "../../support/check.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { OP_TABLE } from "../../support/op_table.ts";

const bytes = new Uint8Array(Uint16Array.from({ length: 65536 }, (_, i) => i).buffer);

OP_TABLE.filter((row) => row.arity === 1 && !row.family && row.dtypes.includes("float16")).forEach((
  row,
  turn,
) =>
  gpuTest(`${row.name} matches the reference on all 16-bit floats`, async () => {
    for (const portable of RUNS > 1 ? [false, true] : [(SEED + turn) % 2 === 1]) {
      for (const dtype of ["float16", "bfloat16"]) {
        const operands = [{ dtype, bytes, storedShape: [65536], slices: [] }];
        const fault = await checkCase(row, { operands }, await gpuBackend({ portable }));
        if (fault) throw new Error(fault);
      }
    }
  })
);
