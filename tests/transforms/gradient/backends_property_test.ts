// The gradients of random programs on each backend, eager and fused, against the reference's.
import { fuse, grad } from "../../../mod.ts";
import { BACKENDS, REFERENCE } from "../../support/backends.ts";
import { evaluate } from "../../support/check.ts";
import { modesOf, testOn } from "../../support/each_backend.ts";
import { inputsOf, outputsOf } from "../../support/op_programs.ts";
import { assertForPrograms } from "../../support/op_search.ts";
import {
  assertGradientsNear,
  FLOAT_OPS,
  floatInputs,
  inFloat64,
  smoothRecipe,
  weightedSum,
} from "../../support/smooth_programs.ts";

// A chain may be off by 256 rounding units. That says nothing in 16 bits, so there one op gets 8.
// The wider dtype in each list brings casts and mixed operands.
const KINDS = [
  { dtypes: ["float64"], reach: 2, share: 2 ** -44, runs: 0.25, slowRuns: 0.02 },
  {
    dtypes: ["float32", "float32", "float32", "float64"],
    reach: 2,
    share: 2 ** -15,
    runs: 0.25,
    slowRuns: 0.04,
  },
  { dtypes: ["float16", "float16", "float32"], reach: 0, share: 2 ** -7, runs: 0.1, slowRuns: 0.01 },
  { dtypes: ["bfloat16", "bfloat16", "float32"], reach: 0, share: 2 ** -4, runs: 0.1, slowRuns: 0.01 },
];

function gradientOf(program, seed) {
  return grad((...inputs) => weightedSum(outputsOf(program, inputs), seed), {
    argnums: floatInputs(program),
  });
}

for (const [turn, { dtypes, reach, share, runs, slowRuns }] of KINDS.entries()) {
  const search = (name, runs) => ({ name, runs, ops: FLOAT_OPS, recipe: () => smoothRecipe(dtypes, reach) });

  for (const tested of BACKENDS) {
    for (const portable of modesOf(tested, turn)) {
      const name = `gradients in ${dtypes[0]} are the reference's${portable ? ", portable" : ""}`;
      testOn(tested, name, async () => {
        await tested.use({ portable });
        await assertForPrograms(
          search(name, tested.compilesSlowly ? slowRuns : runs),
          async (program, random) => {
            const gradient = gradientOf(program, random.word());
            const on = (device, fn) => evaluate(() => fn(...inputsOf(program, device)));
            const expected = await on("reference", gradient);
            assertGradientsNear("eager", await on(tested.device, gradient), expected, share);
            assertGradientsNear("fused", await on(tested.device, fuse(gradient)), expected, share);
          },
        );
      });
    }
  }

  // Finite differences vouch only for float64.
  if (dtypes[0] === "float64") continue;
  const name = `gradients in ${dtypes[0]} are near those in float64`;
  testOn(REFERENCE, name, async () => {
    await REFERENCE.use();
    await assertForPrograms(search(name, 1), async (program, random) => {
      const seed = random.word(),
        of = (program) => gradientOf(program, seed)(...inputsOf(program, "reference"));
      const own = floatInputs(program).map((i) => program.inputs[i].dtype);
      const expected = await evaluate(() => of(inFloat64(program)).map((g, i) => g.astype(own[i])));
      assertGradientsNear("narrow", await evaluate(() => of(program)), expected, share);
    });
  });
}
