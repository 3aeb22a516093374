// The arguments of `deno task generate`.
import { resolve } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import type { Sampling } from "./tokens.ts";

const USAGE = `Usage: deno task generate FOLDER "prompt" [OPTION...]
  --tokens N       the most tokens to add (100, or what the context has room for)
  --temperature T  0 always takes the likeliest token (0.8)
  --top-k K        draws among the K likeliest, or among all for 0 (50)
  --seed N         the same seed gives the same text (random)
  --device NAME    cpu or webgpu (a hardware GPU if there is one, else the CPU)`;

export interface Request {
  folder: string;
  prompt: string;
  tokens?: number;
  device?: string;
  sampling: Sampling;
}

function parse(args: string[]): Request {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { tokens: text, temperature: text, "top-k": text, seed: text, device: text },
  });
  function option(name: keyof typeof values, pattern: RegExp, kind: string): string | undefined {
    const value = values[name];
    if (value === undefined || pattern.test(value)) return value;
    throw new Error(`--${name} must be ${kind}, not "${value}"`);
  }
  if (positionals.length !== 2) throw new Error("Give a folder and a prompt, the prompt in quotes");
  const tokens = option("tokens", /^[1-9]\d*$/, "a whole number above 0");
  return {
    // `deno task` moves to the project's root, and names the folder that the user was in.
    folder: resolve(process.env.INIT_CWD ?? ".", positionals[0]),
    prompt: positionals[1],
    tokens: tokens ? Number(tokens) : undefined,
    device: values.device,
    sampling: {
      temperature: Number(option("temperature", /^\d*\.?\d+(e-?\d)?$/, "a decimal number, 0 or more") ?? 0.8),
      topK: Number(option("top-k", /^\d+$/, "a whole number") ?? 50),
      seed: BigInt(
        option("seed", /^\d{1,19}$/, "a whole number of up to 19 digits") ?? Math.floor(Math.random() * 1e9),
      ),
    },
  };
}

export function readCommandLine(): Request {
  try {
    return parse(process.argv.slice(2));
  } catch (cause) {
    throw new Error(`${(cause as Error).message}\n${USAGE}`, { cause });
  }
}
