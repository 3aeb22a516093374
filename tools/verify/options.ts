// The command line that `verify` and `verify:browser` share.
import { parseArgs } from "node:util";
import { BACKENDS } from "../../tests/support/backends.ts";
import { OP_TABLE } from "../../tests/support/op_table.ts";
import { readCommandLine, wholeNumber } from "../command_line.ts";
import { JOBS, LONG_JOBS } from "./jobs.ts";
import { PAIR_OPS } from "./pairs/plan.ts";
import type { VerifyOptions } from "./run.ts";

const USAGE = `Compares a device with the reference, native and portable.

  --device NAME    webgpu (the default) or cpu
  --ops NAME,NAME  only these ops, "fuse" for random fused programs, or these whole programs:
                   ${Object.keys(JOBS).join(", ")}
  --seed N         other values, forms and layouts (default 0)
  --runs N         N times as many cases
  --short          each op in one dtype, which the seed picks, and the quicker programs in float32
  --thorough       every operand form in every layout; under Deno, then a billion operand pairs
  --isolated       in a browser, isolate the page from other origins, so that the CPU has threads
  --pairs N        only N random operand pairs of the exact ops (not in a browser)`;

const THOROUGH_PAIRS = 1e9;

export interface CommandLine extends VerifyOptions {
  /** How many operand pairs to compare in bulk. */
  readonly pairs: number;
  readonly onlyPairs: boolean;
  readonly isolated: boolean;
}

function parse(args: string[]): CommandLine | undefined {
  const text = { type: "string" } as const, flag = { type: "boolean" } as const;
  const options = {
    device: text,
    ops: text,
    seed: text,
    runs: text,
    pairs: text,
    short: flag,
    thorough: flag,
    isolated: flag,
    help: flag,
  };
  const { device = "webgpu", ops, seed = "0", runs = "1", pairs, short, thorough, isolated = false, help } =
    parseArgs({ args, options }).values;
  if (help) return undefined;
  if (short && thorough) throw new RangeError("--short and --thorough exclude each other");
  const devices = BACKENDS.map((tested) => tested.device);
  if (!devices.includes(device)) {
    throw new RangeError(`--device takes ${devices.join(" or ")}, not "${device}"`);
  }
  const known: string[] = [...OP_TABLE.map(({ name }) => name), "fuse", ...Object.keys(JOBS)],
    names = ops?.split(",") ?? known.filter((name) => !(short && LONG_JOBS.includes(name)));
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new RangeError(`there is no op "${unknown}"; the ops are ${known.join(", ")}`);
  }
  const depth = short ? "short" : thorough ? "thorough" : "usual";
  const hasPairs = names.some((name) => PAIR_OPS.includes(name)), onlyPairs = pairs !== undefined;
  if (onlyPairs && !hasPairs) throw new RangeError(`--pairs needs one of the ops ${PAIR_OPS.join(", ")}`);
  return {
    device,
    ops: names,
    depth,
    seed: wholeNumber("seed", seed, 0),
    runs: wholeNumber("runs", runs, 1),
    pairs: onlyPairs ? wholeNumber("pairs", pairs, 1, 1e12) : thorough && hasPairs ? THOROUGH_PAIRS : 0,
    onlyPairs,
    isolated,
  };
}

export function readOptions(): CommandLine {
  return readCommandLine(USAGE, parse);
}
