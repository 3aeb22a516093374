import { testAgainstReference } from "../../support/agreement.ts";

testAgainstReference(["bool", "int8", "uint8"]);
