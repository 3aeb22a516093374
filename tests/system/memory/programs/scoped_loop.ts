// `scoped_loop.ts LENGTH ROUNDS DEVICE`: forgets a tensor in each round of a synchronous loop, all in one scope.
import process from "node:process";
import { init, memory, scope, zeros } from "../../../../mod.ts";

declare function gc(): void;

let held = 0;
const [length, rounds] = Deno.args.map(Number);
await init(Deno.args[2]);
const last = scope(() => {
  let x = zeros([length], { dtype: "int32" });
  for (let i = 0; i < rounds; i++) x = x.add(1).reshape([length]);
  gc();
  held = Deno.memoryUsage().heapUsed >> 20;
  return x.slice(-1).add(0);
});
const { live } = memory(), value = await last.item();
console.log(JSON.stringify({ value, live, held, peak: process.resourceUsage().maxRSS >> 10 }));
