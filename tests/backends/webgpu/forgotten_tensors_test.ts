// In a synchronous loop no promise settles, so whatever a promise's callback holds cannot be collected.
import assert from "node:assert/strict";
import { gpuTest } from "../../support/gpu_test.ts";

const RESULTS = 8192, BYTES = 2 ** 14;

// Each buffer's ballast shows as external memory. So does the one that asks for a collection, which is no tensor's.
const PROGRAM = `
  import { init, tensor } from ${JSON.stringify(import.meta.resolve("../../../mod.ts"))};
  import { backendFor } from ${JSON.stringify(import.meta.resolve("../../../dispatch/devices.ts"))};
  await init("webgpu");
  const t = tensor(new Int32Array(${BYTES / 4})), { pressure } = backendFor().queue;
  const held = () => (gc(), gc(), Deno.memoryUsage().external - (pressure.latest?.byteLength ?? 0));
  const before = held();
  for (let i = 0; i < ${RESULTS}; i++) t.add(1);
  console.log(JSON.stringify(held() - before));
`;

gpuTest("tensors that a synchronous loop forgets can be collected before it ends", async () => {
  const args = ["eval", "--v8-flags=--expose-gc", PROGRAM];
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert(success, new TextDecoder().decode(stderr));
  const share = JSON.parse(new TextDecoder().decode(stdout)) / (RESULTS * BYTES);
  assert(share < 0.1, `${share} of the results are still held`);
});
