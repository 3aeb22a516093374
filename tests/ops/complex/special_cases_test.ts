import assert from "node:assert/strict";
import { partDType } from "../../../dispatch/dtype.ts";
import { finfo, scope, tensor } from "../../../mod.ts";
import { CPU, REFERENCE, WEBGPU } from "../../support/backends.ts";
import { modesOf, onEachDevice, testOn } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { BOUNDS, COMPLEX_DTYPES, numbersIn, ofPairs, PINNED } from "./pinned.ts";

const EDGES = numbersIn(PINNED.edges), NAMES = Object.keys(PINNED.special);

/** The standard leaves the sign of a zero or an infinity open where a part is NaN, or where the angle is lost. */
function isSignOpen(name: string, re: number, im: number): boolean {
  return Number.isNaN(re) || Number.isNaN(im) ||
    !Number.isFinite(/^(sin|cos|tan)$/.test(name) ? re : /^(exp|sinh|cosh|tanh)$/.test(name) ? im : 0);
}

async function assertSpecialCases(name: string, dtype: typeof COMPLEX_DTYPES[number]): Promise<void> {
  const actual = await scope(() => ofPairs(EDGES, dtype)[name]().data()),
    expected = numbersIn(PINNED.special[name]);
  const wrong = expected.flatMap((value, i) => {
    const at = expected.length === EDGES.length ? i - i % 2 : 2 * i, [re, im] = EDGES.slice(at);
    const isRight = Number.isFinite(value) && value !== 0
      ? Math.abs(actual[i] - value) <= BOUNDS[dtype] * Math.abs(value)
      : Object.is(actual[i], value) || isSignOpen(name, re, im) && Object.is(actual[i], -value);
    return isRight
      ? []
      : Deno.inspect({ re, im, part: i - at, actual: actual[i], value }, { breakLength: Infinity });
  });
  assert.deepEqual(wrong, [], `${name} in ${dtype}`);
}

for (const tested of [REFERENCE, CPU]) {
  testOn(tested, "zeros, infinities, NaN and both sides of each cut give the standard's values", async () => {
    await tested.use();
    for (const name of NAMES) {
      for (const dtype of COMPLEX_DTYPES) await assertSpecialCases(name, dtype);
    }
  });
}

for (const portable of modesOf(WEBGPU, 0)) {
  testOn(WEBGPU, `so they do for some functions${portable ? ", portable" : ""}`, async () => {
    await WEBGPU.use({ portable });
    for (const name of NAMES.filter((_, i) => RUNS > 1 || (i + SEED) % 7 === 0)) {
      await assertSpecialCases(name, "complex64");
    }
  });
}

testOn(CPU, "expm1 and sign have the standard's special cases", async () => {
  await CPU.use();
  const cases = [
    ["expm1", [-0, 0], [0, 0]],
    ["expm1", [1, Infinity], [NaN, NaN]],
    ["expm1", [Infinity, 0], [Infinity, 0]],
    ["expm1", [-Infinity, 1], [-1, 0]],
    ["expm1", [-Infinity, NaN], [-1, 0]],
    ["expm1", [Infinity, NaN], [Infinity, NaN]],
    ["expm1", [NaN, 0], [NaN, 0]],
    ["expm1", [1e-200, 1e-200], [1e-200, 1e-200]],
    ["log1p", [1e-200, 1e-200], [1e-200, 1e-200]],
    ["sign", [0, 0], [0, 0]],
    ["sign", [NaN, 1], [NaN, NaN]],
    ["sign", [1, -Infinity], [0, -1]],
  ];
  for (const [name, given, expected] of cases) {
    assert.deepEqual(
      [...await scope(() => ofPairs(given, "complex128")[name]().data())],
      expected,
      `${name} ${given}`,
    );
  }
});

onEachDevice("abs and div neither overflow nor underflow on the way", async (device) => {
  for (const dtype of COMPLEX_DTYPES.slice(0, device === "webgpu" && RUNS === 1 ? 1 : 2)) {
    const { max, smallestSubnormal } = finfo(dtype), huge = 2 ** (Math.round(Math.log2(max)) - 3);
    const scales = [
      smallestSubnormal,
      Math.sqrt(smallestSubnormal * 2 ** Number(dtype === "complex64")),
      1,
      Math.sqrt(huge / 2),
      huge,
    ];
    const times = (re: number, im: number) =>
      ofPairs(scales.flatMap((scale) => [re * scale, im * scale]), dtype);
    assert.deepEqual(await times(3, -4).abs().toArray(), scales.map((scale) => 5 * scale));
    assert.deepEqual(await times(6, 7).div(times(4, -1)).toArray(), scales.map(() => ({ re: 1, im: 2 })));
    assert.equal(times(1, 1).abs().dtype, partDType(dtype));
  }
});

testOn(CPU, "a real operand stays real, so it turns no infinity into NaN", async () => {
  await CPU.use();
  await scope(async () => {
    const z = tensor({ re: Infinity, im: 2 });
    assert.deepEqual(await z.mul(2).item(), { re: Infinity, im: 4 });
    assert.deepEqual(await z.div(tensor(2)).item(), { re: Infinity, im: 1 });
    assert.deepEqual(await tensor({ re: 1, im: -1 }).div({ re: 0, im: 0 }).item(), {
      re: Infinity,
      im: -Infinity,
    });
    assert.equal(await tensor(1).div(z).abs().item(), 0);
  });
});
