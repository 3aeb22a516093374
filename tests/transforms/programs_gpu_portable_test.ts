import { testGpuPrograms } from "./program_suite.ts";

testGpuPrograms("portable", { portable: true });
