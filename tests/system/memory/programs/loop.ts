// `loop.ts NAME ROUNDS DEVICE`: runs one of the loops below, and prints its result and the memory that it took.
import process from "node:process";
import { init, memory, ones, scope, type Tensor, tensor } from "../../../../mod.ts";

/** Sets a loop up. `round` may be asynchronous, and `result` shows that the work was done. */
type Loop = () => { round(i: number): unknown; result(): Promise<unknown> };

function forgetful(length: number): Loop {
  return () => {
    let x: Tensor = tensor(new Int32Array(length));
    return { round: () => void (x = x.add(1)), result: () => x.slice(-1).item() };
  };
}

/** Counts the rounds in which `step` reads the round's own number. */
function reading(length: number, step: (zeros: Tensor, i: number) => Promise<unknown>): Loop {
  return () => {
    const zeros = tensor(new Int32Array(length));
    let right = 0;
    return {
      round: async (i) => right += Number(await step(zeros, i) === i),
      result: () => Promise.resolve(right),
    };
  };
}

/** The sum's temporary is recycled, so its bind groups are cached, and its input is new each time. */
const sumAnew = async (i: number): Promise<number> => await ones([50_000]).add(1).sum().item() - 100_000 + i;

const LARGE = new Int32Array(2 ** 22);
/** As in a server, the event loop turns. Little else is allocated, so the collector has no reason of its own to run. */
async function uploadAnew(i: number): Promise<number> {
  await new Promise((resolve) => setTimeout(resolve));
  return tensor(LARGE.fill(i, 0, 1)).slice(0).item();
}

const LOOPS: Record<string, Loop> = {
  forgetSums: reading(1, (_, i) => sumAnew(i)),
  scopedSums: reading(1, (_, i) => scope(() => sumAnew(i))),
  forgetUploads: reading(1, (_, i) => uploadAnew(i)),
  scopedUploads: reading(1, (_, i) => scope(() => uploadAnew(i))),
  forgetLarge: forgetful(2 ** 22),
  forgetSmall: forgetful(16),
  smallReads: reading(16, (zeros, i) => scope(() => zeros.add(i).slice(0).item())),
  // From 4 bytes to 1 MiB, evenly on a logarithmic scale.
  changingSizes: reading(2 ** 18, (zeros, i) => {
    const stop = Math.ceil(2 ** (i * 0.6180339887 % 1 * 18));
    return scope(() => zeros.slice({ stop }).add(i).slice(-1).item());
  }),
};

declare function gc(): void;

const mebibytes = (bytes: number): number => Math.round(bytes / 2 ** 20);
const heapHeld = (): number => (gc(), mebibytes(Deno.memoryUsage().heapUsed));

/** The engine sizes its own heap by the rate of allocation, whatever the program holds, so that is left out. */
function outsideHeap(): number {
  const { rss, heapTotal } = Deno.memoryUsage();
  return mebibytes(rss - heapTotal);
}

const [name, count, device] = Deno.args, rounds = Number(count), SAMPLES = 20;
await init(device === "portable" ? "webgpu" : device, { portable: device === "portable" });
const { round, result } = LOOPS[name](), outside: number[] = [], before = heapHeld();
for (let i = 0; i < rounds; i++) {
  // A synchronous loop must stay one.
  const pending = round(i);
  if (pending) await pending;
  if ((i + 1) % Math.ceil(rounds / SAMPLES) === 0) outside.push(outsideHeap());
}
const held = heapHeld() - before, value = await result(), peak = process.resourceUsage().maxRSS >> 10;
console.log(JSON.stringify({ value, outside, held, peak, ...memory() }));
