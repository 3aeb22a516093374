// Quotients that lie exactly between two subnormals. NVIDIA's float64 division rounds some of them the wrong way.
import assert from "node:assert/strict";
import { tensor } from "../../../mod.ts";
import { testEachBackend } from "../../support/each_backend.ts";
import { SEED } from "../../support/effort.ts";
import { Random } from "../../support/random.ts";

function ties(Floats, least, digits) {
  const random = new Random(SEED), [x, y] = [new Floats(2 ** 16), new Floats(2 ** 16)];
  for (let i = 0; i < x.length; i++) {
    const odd = 2 * Math.floor((random.word() >>> 0) / 2 ** 32 * 2 ** random.between(1, digits - 6)) + 1;
    const divisor = 2 * random.between(1, 15) + 1, scale = 2 ** random.between(30, 100);
    [x[i], y[i]] = [odd * divisor * (least * scale), 2 * divisor * scale];
  }
  return [x, y];
}

for (const [Floats, least, digits] of [[Float32Array, 2 ** -149, 24], [Float64Array, 2 ** -1074, 53]]) {
  testEachBackend(`ties between subnormals go to even in a ${Floats.name}`, async (tested) => {
    const [x, y] = ties(Floats, least, digits);
    if (digits === 53) [x[0], y[0]] = [-9.536743165172723e-7, 1.348269851146737e308];
    if (digits === 53) [x[1], y[1]] = [0.0019531249999999996, -8.777798510069902e305];
    const wanted = x.map((value, i) => value / y[i]);
    for (const portable of [false, true]) {
      await tested.use({ portable });
      const got = await tensor(x).div(tensor(y)).data();
      assert.equal(got.findIndex((value, i) => !Object.is(value, wanted[i])), -1);
    }
  });
}
