import { testGpuPrograms } from "./program_suite.ts";

testGpuPrograms("unrolled", { unroll: true });
