// Leaves live tensors, unread work, a raised flag and full pools behind, and just ends. A long timer that would
// keep it waiting shows in what it prints.
import { init, take, tensor } from "../../../../mod.ts";

const timers: { hasRef(): boolean }[] = [], { setTimeout: schedule } = globalThis;
globalThis.setTimeout = ((callback: () => void, delay = 0) => {
  const timer = schedule(callback, delay);
  if (delay >= 1000) timers.push(timer as unknown as { hasRef(): boolean });
  return timer;
}) as typeof setTimeout;

for (const [device, portable] of [["cpu", false], ["webgpu", false], ["webgpu", true]] as const) {
  await init(device, { portable });
  const t = tensor(new Int32Array(2 ** 16));
  await t.slice(0).item();
  t.add(1).dispose();
  if (device === "webgpu") take(t, tensor([2 ** 20], { dtype: "int32" }));
}
console.log(JSON.stringify(timers.map((timer) => timer.hasRef())));
