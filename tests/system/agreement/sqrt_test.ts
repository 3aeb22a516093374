// Square roots that are hard to round: those of squares, and of squares of midpoints, and their neighbours.
import { FLOAT_FORMATS } from "../../../dispatch/dtype.ts";
import { checkCase } from "../../support/check.ts";
import { testEachBackend } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { OP_TABLE } from "../../support/op_table.ts";
import { Random } from "../../support/random.ts";

const row = OP_TABLE.find(({ name }) => name === "sqrt");

function hardOperand(dtype) {
  const random = new Random(SEED), { fractionBits, bias } = FLOAT_FORMATS[dtype];
  const values = new (dtype === "float32" ? Float32Array : Float64Array)(RUNS << 17);
  for (let i = 0; i < values.length; i++) {
    // A root of one bit more than the dtype has is a midpoint. Short ones lie near a power of two.
    const length = random.oneIn(2) ? fractionBits + 1 : random.between(1, fractionBits);
    const part = BigInt.asUintN(length, BigInt(random.word()) << 32n | BigInt(random.word()));
    const one = 2n << BigInt(fractionBits), root = random.oneIn(2) ? one + part : 2n * one - part;
    const square = Number(root * root) / Number(one * one) *
      (1 + random.between(-2, 2) * 2 ** -(fractionBits + 1));
    values[i] = square * 4 ** random.between(-(bias + fractionBits) >> 1, bias >> 1);
  }
  return { dtype, bytes: new Uint8Array(values.buffer), storedShape: [values.length], slices: [] };
}

for (const dtype of ["float32", "float64"]) {
  testEachBackend(`sqrt of ${dtype} rounds the hard cases correctly`, async (tested) => {
    const operands = [hardOperand(dtype)];
    for (const portable of [false, true]) {
      const fault = await checkCase(row, { operands }, await tested.use({ portable }));
      if (fault) throw new Error(fault);
    }
  });
}
