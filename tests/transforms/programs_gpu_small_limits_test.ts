import { testGpuPrograms } from "./program_suite.ts";

testGpuPrograms("small limits", { maxStorageBuffers: 4, maxBindingBytes: 1024 });
