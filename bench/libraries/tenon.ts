import { describeDevice, fromBytes, init, type Tensor } from "../../mod.ts";
import { drive, type Library } from "../library.ts";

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
      return (job.portable ? core : tuned).prepare(job, expected);
    },
    keepOnly(keys) {
      tuned.keepOnly(keys);
      core.keepOnly(keys);
    },
  };
}
