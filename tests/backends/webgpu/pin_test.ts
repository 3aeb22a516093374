// A driver that learns the value of the hidden zero reassociates across `pin`. expm1 then loses its reduced
// argument, and gives 15 for 18.75.
import { checkCase } from "../../support/check.ts";
import { testEachBackend } from "../../support/each_backend.ts";
import { OP_TABLE } from "../../support/op_table.ts";
import { place } from "../../support/operands.ts";
import { Random } from "../../support/random.ts";

testEachBackend("pins hold in a kernel that branches on a uniform", async (tested) => {
  const row = OP_TABLE.find(({ name }) => name === "expm1"), values = [2.984375, 1, 2, 3, 4, 5, 6, 7];
  const operands = [place(new Random(0), "bfloat16", values, [8], { steps: [-1] })];
  const fault = await checkCase(row, { operands }, await tested.use());
  if (fault) throw new Error(fault);
});
