import { testAgainstReference } from "../../support/reference_suite.ts";

testAgainstReference(["float16", "bfloat16", "float32"]);
