// The other threads: their code, and how each kind of host starts one. They load no module and need no permission.
import { CODE, CONTROL, LINE_WORDS, SCRATCH, SCRATCH_BYTES } from "./layout.ts";

/** What a thread is started with. It takes the number `first`, and sees to the others below `end`. */
export interface Orders {
  readonly memory: WebAssembly.Memory;
  readonly generation: number;
  readonly first: number;
  readonly end: number;
}

const {
  epoch,
  generation,
  tasks,
  kernel,
  codeBytes,
  spin,
  failed,
  stretches,
  seats,
  unclaimed,
  finished,
  sleepers,
  used,
} = CONTROL;

/** Threads end after so long without a job. Their owner may be a Worker that has ended without telling them. */
const ABANDONED_MS = 5000;

/** Text, because a bundler may rewrite a function to use helpers that the thread lacks. */
const SERVE = `function serve({ memory, generation, first }) {
  const words = new Int32Array(memory.buffer, 0, ${
  CODE / 4
}), scratch = ${SCRATCH} + first * ${SCRATCH_BYTES};
  const runs = new Map();
  function compile() {
    if (runs.size > 1024) runs.clear();
    // The engine knows these bytes, and shares the machine code that it has made for them.
    const module = new WebAssembly.Module(new Uint8Array(memory.buffer, ${CODE}, words[${codeBytes}]).slice());
    const { run } = new WebAssembly.Instance(module, { env: { memory } }).exports;
    runs.set(words[${kernel}], run);
    return run;
  }
  for (let seen = -1, sleepAt = 0, isUsed = false;;) {
    while (Atomics.load(words, ${epoch}) === seen) {
      if (performance.now() < sleepAt) continue;
      Atomics.add(words, ${sleepers}, 1);
      const woken = Atomics.wait(words, ${epoch}, seen, ${ABANDONED_MS}) !== "timed-out";
      Atomics.sub(words, ${sleepers}, 1);
      if (woken || Atomics.load(words, ${epoch}) !== seen) continue;
      Atomics.compareExchange(words, ${generation}, generation, generation + 1);
      Atomics.add(words, ${epoch}, 1);
      Atomics.notify(words, ${epoch});
    }
    seen = Atomics.load(words, ${epoch});
    if (words[${generation}] !== generation) return;
    const free = Atomics.sub(words, ${seats}, 1) - 1;
    if (free < 0) continue;
    // Waking a thread takes microseconds, so each wakes the next two.
    if (free > 0 && words[${sleepers}] > 0) Atomics.notify(words, ${epoch}, Math.min(free, 2));
    let done = 0, count;
    for (let turn = 0, turns = words[${stretches}]; turn < turns; turn++) {
      const stretch = (first + turn) % turns, counter = ${unclaimed} + stretch * ${LINE_WORDS};
      // A thread of a later generation may have the same scratch memory.
      const mayClaim = () => words[counter] > 0 && words[${generation}] === generation;
      for (let left; mayClaim() && (left = Atomics.sub(words, counter, 1)) > 0; done++) {
        // Only a claim keeps the job from being replaced.
        count = words[${tasks}];
        if (!isUsed) isUsed = true, Atomics.add(words, ${used}, 1);
        try {
          const end = Math.floor((stretch + 1) * count / words[${stretches}]);
          (runs.get(words[${kernel}]) ?? compile())(end - left, scratch);
        } catch {
          Atomics.store(words, ${failed}, 1);
        }
      }
    }
    if (done > 0 && Atomics.add(words, ${finished}, done) + done === count) Atomics.notify(words, ${finished});
    sleepAt = performance.now() + words[${spin}] / 1000;
  }
}`;

/**
 * In Deno the constructor blocks for tens of milliseconds, so the threads start one another. They end by
 * running out of code: there `process.exit` never returns in a thread whose parent has gone.
 */
const NODE_SOURCE = `${SERVE}
const { Worker, workerData: orders } = process.getBuiltinModule("node:worker_threads");
for (let { first, end } = orders; end > first + 1;) {
  const middle = first + 1 + (end - first - 1 >> 1);
  try {
    new Worker(orders.source, { eval: true, workerData: { ...orders, first: middle, end } }).on("error", () => {});
  } catch {}
  end = middle;
}
serve(orders);`;

const WEB_SOURCE = `${SERVE}
onmessage = ({ data }) => (serve(data), close());`;

interface NodeWorker {
  on(event: "error", listener: () => void): NodeWorker;
  unref(): void;
}

interface HostGlobals {
  process?: {
    getBuiltinModule?(
      id: "node:worker_threads",
    ): { Worker: new (source: string, options: object) => NodeWorker };
  };
  crossOriginIsolated?: boolean;
}

const host = globalThis as HostGlobals;

/** A page shares memory with its workers only if it is isolated. Reading `process` would take Deno 30 ms. */
export function canStartThreads(): boolean {
  return "process" in host || host.crossOriginIsolated === true;
}

/** A thread that fails to start is not missed: tasks go to whoever comes. */
export function startThreads(orders: Orders): void {
  // An idle web Worker would keep Deno from ending.
  const threads = host.process?.getBuiltinModule?.("node:worker_threads");
  if (threads) {
    const workerData = { ...orders, source: NODE_SOURCE };
    return new threads.Worker(NODE_SOURCE, { eval: true, execArgv: [], workerData }).on("error", () => {})
      .unref();
  }
  const url = URL.createObjectURL(new Blob([WEB_SOURCE], { type: "text/javascript" }));
  for (let first = orders.first; first < orders.end; first++) {
    const worker = new Worker(url);
    worker.onerror = (event) => event.preventDefault();
    worker.postMessage({ ...orders, first });
  }
  URL.revokeObjectURL(url);
}
