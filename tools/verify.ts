// `deno task verify`: compares this machine's GPU, or its CPU, with the reference.
import { readOptions } from "./verify/options.ts";
import { verifyPairs } from "./verify/pairs/mod.ts";
import { verify } from "./verify/run.ts";

const options = readOptions();
const tableMatches = options.onlyPairs || await verify(options, console.log);
const pairsMatch = options.pairs === 0 || await verifyPairs(options, console.log);
Deno.exit(tableMatches && pairsMatch ? 0 : 1);
