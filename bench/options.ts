import { parseArgs } from "node:util";

const PEERS = ["one-thread", "loop", "torch", "jax", "tfjs", "tfjs-wasm", "numpy"] as const;
export type Peer = typeof PEERS[number];
export const GPU_PEERS: readonly Peer[] = ["torch", "jax", "tfjs"];
export const CPU_PEERS: readonly Peer[] = ["one-thread", "torch", "jax", "tfjs-wasm", "numpy"];

export const USAGE = `Usage: deno task bench [OPTIONS]

  --only REGEX   run the rows whose names match (default: all, but on the CPU a choice of them)
  --size N       elements in a matrix, a power of two (default: 2^26 on a hardware GPU, 2^24 on the CPU, else 2^18)
  --device NAME  cpu or webgpu (default: a hardware GPU if there is one)
  --portable     run Tenon on core WebGPU
  --peers LIST   none, or some of ${PEERS.join()}
                 (default: ${GPU_PEERS.join()}; on the CPU ${CPU_PEERS.join()})
  --python PATH  the Python that has torch or numpy (default: python3)
  --seconds S    time to spend on each row in each library (default: 0.3; on the CPU 0.1)
  --best         take the fastest batch instead of the median, as on a busy machine
  --json FILE    also write the figures there, after each row`;

export interface Options {
  readonly help: boolean;
  readonly only?: RegExp;
  readonly size?: number;
  readonly device?: string;
  readonly portable: boolean;
  readonly peers?: readonly Peer[];
  readonly python: string;
  readonly seconds?: number;
  readonly best: boolean;
  readonly json?: string;
}

function parseSize(text: string): number {
  const exponent = text.startsWith("2^") ? Number(text.slice(2)) : Math.log2(Number(text));
  if (Number.isInteger(exponent) && exponent >= 2 && exponent <= 30) return 2 ** exponent;
  throw new Error(`--size must be a power of two from 2^2 to 2^30, not ${text}`);
}

function parsePeers(text: string): Peer[] {
  const names = text === "none" ? [] : text.split(",");
  const unknown = names.find((name) => !PEERS.includes(name as Peer));
  if (unknown !== undefined) throw new Error(`--peers takes ${PEERS.join(", ")} or none, not "${unknown}"`);
  return PEERS.filter((peer) => names.includes(peer));
}

export function parseOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      help: { type: "boolean", short: "h", default: false },
      only: { type: "string" },
      size: { type: "string" },
      device: { type: "string" },
      portable: { type: "boolean", default: false },
      peers: { type: "string" },
      python: { type: "string", default: "python3" },
      seconds: { type: "string" },
      best: { type: "boolean", default: false },
      json: { type: "string" },
    },
  });
  const seconds = values.seconds === undefined ? undefined : Number(values.seconds);
  if (seconds !== undefined && !(seconds > 0 && seconds <= 60)) {
    throw new Error("--seconds must be above 0 and at most 60");
  }
  if (values.portable && values.device === "cpu") throw new Error("--portable needs the webgpu device");
  return {
    ...values,
    only: values.only === undefined ? undefined : new RegExp(values.only),
    size: values.size === undefined ? undefined : parseSize(values.size),
    device: values.device ?? (values.portable ? "webgpu" : undefined),
    peers: values.peers === undefined ? undefined : parsePeers(values.peers),
    seconds,
  };
}
