import { testGpuPrograms } from "./program_suite.ts";

testGpuPrograms("native", {});
