// The checks that `deno task scaling --large` makes at gigabytes, here at kilobytes.
import assert from "node:assert/strict";
import { useBackend } from "../../../dispatch/devices.ts";
import { checkLarge } from "../../../tools/scaling/large.ts";
import { CPU, REFERENCE } from "../../support/backends.ts";
import { testOn } from "../../support/each_backend.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";

for (const tested of [REFERENCE, CPU]) {
  testOn(tested, "the closed forms hold", async () => {
    await tested.use();
    for (const dtype of ["uint8", "float32", "int64"]) {
      for (const size of [2 ** 12 - 1, 2 ** 18 - 1, 100_400]) {
        assert.deepEqual(await checkLarge(dtype, size), []);
      }
    }
  });
}

gpuTest("bytes just past one binding meet the closed forms", async () => {
  useBackend(await gpuBackend({ maxBindingBytes: 2 ** 15 - 256, maxWorkgroups: 3 }));
  assert.deepEqual(await checkLarge("uint8", 2 ** 15 - 1), []);
});
