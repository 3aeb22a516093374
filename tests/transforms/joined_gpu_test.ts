import { WEBGPU } from "../support/backends.ts";
import { testOn } from "../support/each_backend.ts";
import { ASSEMBLIES, checkJoinedPrograms, PRODUCTS, TAKES } from "./joined_programs.ts";

const MODES = {
  native: {},
  portable: { portable: true },
  unrolled: { unroll: true },
  "small limits": { maxStorageBuffers: 6, maxBindingBytes: 8192 },
};

for (const [mode, settings] of Object.entries(MODES)) {
  for (
    const [kind, featured] of Object.entries({ assemblies: ASSEMBLIES, products: PRODUCTS, takes: TAKES })
  ) {
    testOn(WEBGPU, `${kind} among elementwise ops keep their bits: ${mode}`, async () => {
      await WEBGPU.use(settings);
      await checkJoinedPrograms(mode, featured, 15);
    });
  }
}
