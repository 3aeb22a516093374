import { testAgainstReference } from "../../support/agreement.ts";

testAgainstReference(["int64", "uint64"]);
