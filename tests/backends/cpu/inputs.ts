// Large seeded tensors on the default device. They are made without any kernel.
import { DTYPES, isFloat } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import { fromBytes } from "../../../mod.ts";
import { Random } from "../../support/random.ts";
import { drawValue, encodeValues } from "../../support/values.ts";

/** How many different values are drawn. A tensor's elements are picked from those. */
const STOCK = 4099;

export function tensorOf(dtype, values, shape = [values.length]) {
  const typed = DTYPES[dtype].bytes === 8 && !isFloat(dtype) ? values.map(BigInt) : values;
  return fromBytes(encodeValues(new Random(1), dtype, typed), { dtype, shape });
}

function pickBytes(random, dtype, size, draw) {
  const width = DTYPES[dtype].bytes, isBig = width === 8 && !isFloat(dtype);
  const values = Array.from({ length: STOCK }, () => isBig ? BigInt(draw()) : draw());
  const Words = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array }[width];
  const stock = new Words(encodeValues(random, dtype, values).buffer), words = new Words(size);
  for (let i = 0; i < size; i++) words[i] = stock[random.word() % STOCK];
  return new Uint8Array(words.buffer);
}

/**
 * Runs `compute` with makers of inputs, which give the same on every run. Sums of `terms` are exact in any order
 * unless `rounds` is set, and then their bits show the order.
 */
export function withInputs(compute, { rounds = false } = {}) {
  const made = [];
  return () => {
    let count = 0;
    const drawn = (dtype, shape, draw) => {
      const random = new Random(++count);
      made[count] ??= pickBytes(random, dtype, sizeOf(shape), () => draw(random));
      return fromBytes(made[count], { dtype, shape });
    };
    const term = (random) => rounds ? random.fraction() - 0.5 : random.sign() * random.between(1, 7) / 4;
    return compute({
      rounds,
      drawn,
      any: (dtype, shape) => drawn(dtype, shape, (random) => drawValue(random, dtype)),
      terms: (dtype, shape) =>
        drawn(dtype, shape, (random) => isFloat(dtype) ? term(random) : drawValue(random, dtype)),
      between: (dtype, shape, low, high) => drawn(dtype, shape, (random) => random.between(low, high)),
    });
  };
}
