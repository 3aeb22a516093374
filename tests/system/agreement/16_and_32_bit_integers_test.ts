import { testAgainstReference } from "../../support/reference_suite.ts";

testAgainstReference(["int16", "uint16", "int32", "uint32"]);
