import { testAgainstReference } from "../../support/agreement.ts";

testAgainstReference(["float16", "bfloat16", "float32"]);
