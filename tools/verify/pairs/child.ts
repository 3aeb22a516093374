// One process of the pair check. Its argument is a `Share`, and it prints a `Tally`, both as JSON.
import { init } from "../../../mod.ts";
import { compareTask, type Tally } from "./compare.ts";
import { type PairOptions, planTasks } from "./plan.ts";

/** Of one mode's tasks, the `index`-th of every `count`. No two processes compile the same op and dtype. */
export interface Share extends PairOptions {
  readonly device: string;
  readonly portable: boolean;
  readonly index: number;
  readonly count: number;
}

const share: Share = JSON.parse(Deno.args[0]), { portable, index, count, seed } = share;
const tasks = planTasks(share).filter((task) => task.portable === portable)
  .sort((a, b) => b.pairs - a.pairs).filter((_, i) => i % count === index);
const tally: Tally = { compared: 0, faults: [] };
if (tasks.length > 0) await init(share.device, { portable });
for (const task of tasks) await compareTask(share.device, task, seed, tally);
console.log(JSON.stringify(tally));
