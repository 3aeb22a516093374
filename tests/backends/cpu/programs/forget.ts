// `forget.ts LOOP BYTES TOTAL MODE`: a synchronous loop passes TOTAL bytes through tensors of BYTES, and disposes
// none. It prints how many values were wrong, and the most memory that it took.
import process from "node:process";
import { init, zeros } from "../../../../mod.ts";

/** Each makes so many tensors a round, and adds one to `x`. */
const LOOPS = {
  chain: [1, (x) => x.add(1)],
  // Its intermediates are used again only after several others have been made.
  fan: [15, (x) => [0, 1, 2, 3, 4, 5, 6, 7].map((i) => x.add(i - 6)).reduce((most, t) => most.maximum(t))],
};

const [name, bytes, total, mode] = Deno.args, [tensors, step] = LOOPS[name];
const rounds = Math.ceil(total / bytes / tensors), kept = new Map();
await init("cpu", { portable: mode === "portable" });
let x = zeros([bytes / 4], { dtype: "int32" });
for (let round = 1; round <= rounds; round++) {
  x = step(x);
  // Only a view holds these, while the sweeps go on around them.
  if (round % Math.ceil(rounds / 3) === 0) kept.set(round, x.flip());
}
const peak = process.resourceUsage().maxRSS >> 10;
let wrong = 0;
for (const [round, t] of kept.set(rounds, x)) wrong += Number(await t.ne(round).sum().item());
console.log(JSON.stringify({ wrong, peak }));
