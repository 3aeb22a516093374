import { testPrograms } from "./program_suite.ts";
import { BACKENDS, REFERENCE } from "../support/backends.ts";

const USUAL = { steps: [3, 25], runs: 200 }, WIDE = { steps: [3, 20], runs: 200 };

testPrograms(REFERENCE, "unplanned", {}, USUAL, WIDE);

for (const tested of BACKENDS.filter(({ compilesSlowly }) => !compilesSlowly)) {
  testPrograms(tested, `native ${tested.device}`, {}, USUAL, WIDE);
  testPrograms(tested, `portable ${tested.device}`, { portable: true }, USUAL, WIDE);
}
