import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { checkFamily, isClose } from "./check_family.ts";
import { familyBytes, familyNames } from "./family_file.ts";
import { CPU, REFERENCE } from "../../../support/backends.ts";
import { testOn } from "../../../support/each_backend.ts";

for (const [tested, portable] of [[REFERENCE, false], [CPU, false], [CPU, true]]) {
  for (const family of familyNames()) {
    testOn(tested, `the family ${family} agrees with NumPy${portable ? ", portable" : ""}`, async () => {
      await tested.use({ portable });
      await checkFamily(family);
    });
  }
}

for (const tested of [REFERENCE, CPU]) {
  testOn(tested, "all agree where code generation is forbidden", async ({ device }) => {
    const program = fileURLToPath(new URL("./check_family.ts", import.meta.url));
    const args = [
      "run",
      "--allow-read",
      "--v8-flags=--disallow-code-generation-from-strings",
      program,
      device,
    ];
    const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
    assert.ok(success, new TextDecoder().decode(stderr));
    assert.equal(new TextDecoder().decode(stdout).match(/cases agree/g).length, familyNames().length);
  });
}

Deno.test("each generator has its data file, and together they stay under 2 MB", () => {
  const generators = Array.from(
    Deno.readDirSync(new URL("./families/", import.meta.url)),
    ({ name }) => name,
  );
  assert.deepEqual(
    generators.filter((name) => name.endsWith(".py")).sort(),
    familyNames().map((name) => `${name}.py`),
  );
  assert.ok(familyNames().reduce((total, family) => total + familyBytes(family).length, 0) < 2e6);
});

Deno.test("a tolerance admits what it says and no more", () => {
  assert.ok(isClose(NaN, NaN, "float32"));
  assert.ok(!isClose(0, -0, "float32", 4));
  assert.ok(!isClose(1 + 2 ** -23, 1, "float32"));
  assert.ok(isClose(1 + 2 ** -21, 1, "float32", 4));
  assert.ok(!isClose(1 + 5 * 2 ** -23, 1, "float32", 4));
  assert.ok(isClose(2 ** -24, 0, "float16", 1));
  assert.ok(isClose(1.5, 1, "float64", null, 0.5));
  assert.ok(!isClose(1.5, 1, "float64", null, 0.4));
  assert.ok(!isClose(Infinity, 1, "float64", null, Infinity));
  assert.ok(!isClose(2, 1, "int32", 4, 4));
});
