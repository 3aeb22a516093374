import { testAgainstReference } from "../../support/reference_suite.ts";

testAgainstReference(["bool", "int8", "uint8"]);
