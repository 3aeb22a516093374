// All 65,536 values of each 16-bit float, in every op of one operand.
import { checkCase } from "../../support/check.ts";
import { modesOf, testEachBackend } from "../../support/each_backend.ts";
import { OP_TABLE } from "../../support/op_table.ts";

const bytes = new Uint8Array(Uint16Array.from({ length: 65536 }, (_, i) => i).buffer);

OP_TABLE.filter((row) => row.arity === 1 && !row.family && row.dtypes.includes("float16")).forEach((
  row,
  turn,
) =>
  testEachBackend(`${row.name} matches the reference on all 16-bit floats`, async (tested) => {
    for (const portable of modesOf(tested, turn)) {
      for (const dtype of ["float16", "bfloat16"]) {
        const operands = [{ dtype, bytes, storedShape: [65536], slices: [] }];
        const fault = await checkCase(row, { operands }, await tested.use({ portable }));
        if (fault) throw new Error(fault);
      }
    }
  })
);
