import { describeDevice, fromBytes, init, ones, scope, type Tensor } from "../../mod.ts";
import { drive, type Library } from "../library.ts";

const GATHER_MS = 3000;

/** The CPU's threads end while slow peers run, and a row is too short to start them all again. */
function gatherThreads(): void {
  const isShort = (): boolean => {
    const [, used, most] = describeDevice().match(/(\d+) of (\d+) threads/) ?? [];
    return used !== most;
  };
  for (const end = performance.now() + GATHER_MS; isShort() && performance.now() < end;) {
    scope(() => void ones(2 ** 22).sin());
  }
}

/** Tenon on one device, with the instance that each job asks for. With `threads` it counts as a peer. */
export function openTenon(device: string, threads?: number): Library {
  const instance = () =>
    drive<Tensor>({
      name: threads ? `Tenon, ${threads} thread` : "Tenon",
      description: describeDevice(device),
      callFor: ({ row }) => row.tenon,
      upload: ({ dtype, shape }, bytes) => fromBytes(bytes, { dtype, shape }),
      read: (t) => t.data(),
      tail(t, count) {
        using flat = t.reshape([-1]);
        return flat.slice({ start: -count });
      },
      dispose: (t) => t.dispose(),
    });
  const tuned = instance(), core = instance();
  return {
    ...tuned,
    // On the CPU it tells how many threads have been used.
    get description() {
      return threads ? device : describeDevice(device);
    },
    async prepare(job, expected) {
      await init(device, { portable: job.portable, threads });
      gatherThreads();
      return (job.portable ? core : tuned).prepare(job, expected);
    },
    keepOnly(keys) {
      tuned.keepOnly(keys);
      core.keepOnly(keys);
    },
  };
}
