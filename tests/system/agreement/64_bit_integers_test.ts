import { testAgainstReference } from "../../support/reference_suite.ts";

testAgainstReference(["int64", "uint64"]);
