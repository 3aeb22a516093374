import { testAgainstReference } from "../../support/agreement.ts";

testAgainstReference(["int16", "uint16", "int32", "uint32"]);
