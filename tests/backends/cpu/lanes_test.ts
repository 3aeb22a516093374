// Rare lanes are redone one by one, and tails and strides have code of their own. None of that may show in a value.
import { stack } from "../../../mod.ts";
import { callOp, OP_TABLE } from "../../support/op_table.ts";
import { drawValue } from "../../support/values.ts";
import { withInputs } from "./inputs.ts";
import { assertSameResults, newCpu, resultsOn } from "./support.ts";

const SIZE = 1001;

/** Each applies the op to the same values in other places, and puts the results back in order. */
const ARRANGEMENTS = {
  "moved by one lane": (op, xs) => op(xs.map((x) => x.roll(1))).roll(-1),
  "reversed": (op, xs) => op(xs.map((x) => x.flip())).flip(),
  "strided": (op, xs) => op(xs.map((x) => stack([x, x], { axis: 1 }).slice(":", 0))),
  "among their like": (op, xs) => op(xs.map((x) => x.reshape([-1, 1]).tile([1, 16]))).slice(":", 5),
  "broadcast": (op, xs) => op(xs.map((x) => x.reshape([-1, 1]).broadcastTo([SIZE, 9]))).slice(":", 8),
  "in tails": (op, xs) => op(xs.map((x) => x.reshape([-1, 11]).pad(1).slice("1:-1", "1:-1"))).flatten(),
};

const cpus = [newCpu(), newCpu({}, { portable: true })];

for (const { name, domains } of OP_TABLE.filter(({ tolerance }) => tolerance !== "exact")) {
  Deno.test(`the bits of ${name} depend on neither neighbours nor layout (cpu)`, async () => {
    const op = (operands) => callOp(name, ...operands);
    for (const dtype of ["float32", "float64"]) {
      const operands = withInputs(({ drawn }) =>
        domains.map((domain) => drawn(dtype, [SIZE], (random) => drawValue(random, dtype, undefined, domain)))
      );
      for (const cpu of cpus) {
        const expected = await resultsOn(cpu, () => op(operands()));
        for (const [where, arranged] of Object.entries(ARRANGEMENTS)) {
          assertSameResults(
            await resultsOn(cpu, () => arranged(op, operands())),
            expected,
            `${dtype}, ${where}`,
          );
        }
      }
    }
  });
}
