// Every pair of 8-bit operands, in every binary op that computes in integers.
import { checkCase } from "../../support/check.ts";
import { modesOf, testEachBackend } from "../../support/each_backend.ts";
import { computedDTypes } from "../../support/families.ts";
import { BINARY_OPS } from "../../support/op_table.ts";

const lefts = Uint8Array.from({ length: 65536 }, (_, i) => i >> 8);
const rights = Uint8Array.from({ length: 65536 }, (_, i) => i);
const PAIRS = [["int8", "int8"], ["uint8", "uint8"], ["int8", "uint8"], ["uint8", "int8"]];

BINARY_OPS.filter((row) => computedDTypes(row).includes("int8")).forEach((row, turn) =>
  testEachBackend(`${row.name} matches the reference on all pairs of 8-bit operands`, async (tested) => {
    for (const portable of modesOf(tested, turn)) {
      for (const dtypes of PAIRS) {
        const operands = [lefts, rights].map((bytes, i) => {
          return { dtype: dtypes[i], bytes, storedShape: [bytes.length], slices: [] };
        });
        const fault = await checkCase(row, { operands }, await tested.use({ portable }));
        if (fault) throw new Error(fault);
      }
    }
  })
);
