// What lies where in the Wasm memory. Only what is touched takes real memory.

const KIB = 2 ** 10, MIB = 2 ** 20;

/** The words through which threads share a job. Those that change often have a cache line each. */
export const CONTROL = {
  /** Counts the jobs. Threads wait on it. */
  epoch: 0,
  /** Threads of any other generation end. */
  generation: 1,
  tasks: 2,
  kernel: 3,
  codeBytes: 4,
  /** How long a thread looks for the next job before it sleeps, in microseconds. */
  spin: 5,
  failed: 6,
  /** Into how many stretches the tasks are cut. */
  stretches: 7,
  /** How many more threads may join the job. */
  seats: 32,
  finished: 96,
  sleepers: 128,
  /** How many threads have run a task. */
  used: 160,
  /** A kernel's answer to the host. */
  flag: 192,
  /** Whether kernels run their scouts. */
  scouts: 224,
  /** How many tasks of the first stretch are left. Those of the others follow, `LINE_WORDS` apart. */
  unclaimed: 256,
} as const;

/** Processors fetch cache lines in pairs. */
export const LINE_WORDS = 32;

/** The arguments of the kernel that is running. */
export const PARAMETERS = 12 * KIB;
/** Its module, from which other threads compile it. */
export const CODE = 64 * KIB;
export const MAX_CODE_BYTES = 4 * MIB;

export const NURSERY = 5 * MIB, NURSERY_BYTES = MIB;

export const MAX_THREADS = 64;
/** Each thread has this much to itself. */
export const SCRATCH = 8 * MIB, SCRATCH_BYTES = 2 * MIB;

export const HEAP = SCRATCH + MAX_THREADS * SCRATCH_BYTES;
/** Kernels read up to a vector past a tensor's end, and their scouts two blocks. */
export const END_MARGIN = 64 * KIB;
