import { testAgainstReference } from "../../support/agreement.ts";

testAgainstReference(["float64"]);
