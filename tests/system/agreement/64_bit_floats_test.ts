import { testAgainstReference } from "../../support/reference_suite.ts";

testAgainstReference(["float64"]);
