// `idle.ts MODE`: fills the arena, waits, and works again.
import { init, memory, ones, scope } from "../../../../mod.ts";
import { claimCores, threadsInUse, workUntil } from "../../../support/threaded_job.ts";
import { eventually, hastenIdleness, residentMiB } from "./watch.ts";

const [mode] = Deno.args, threads = mode === "portable" ? 1 : 3;
claimCores(3);
hastenIdleness();
await init("cpu", { portable: mode === "portable" });
const kept = ones(2 ** 20).add(1), before = residentMiB(), outcomes = [];
for (let round = 0; round < 2; round++) {
  const used = await workUntil(threads),
    fill = () => void Array.from({ length: 8 }, () => ones(2 ** 24).add(1));
  if (mode === "forget") fill();
  else scope(fill);
  const rose = residentMiB() > before + 200;
  // Portable code cannot ask for a collection, so the engine's own is stood in for.
  const fell = await eventually(() => (mode === "portable" && gc(), residentMiB() < before + 150));
  outcomes.push({ used, rose, fell, left: threadsInUse(), pooled: memory("cpu").pooled });
}
console.log(JSON.stringify({ outcomes, sum: await kept.sum().item() }));
