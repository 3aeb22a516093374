// The property of fusion: a random program gives the same bits fused, op by op, and on the reference.
import * as fc from "fast-check";
import type { Backend } from "../../dispatch/backend.ts";
import { useBackend } from "../../dispatch/devices.ts";
import { compile, fuse, type Tensor } from "../../mod.ts";
import { type Effort, evaluate, searchForFault, showError } from "../support/check.ts";
import { findDifference, type Snapshot } from "../support/compare.ts";
import { drawProgram, makeInputs, type Program, runInFloat32, runProgram, showProgram } from "./programs.ts";

/** Gives a complaint about a program on a device, if it has one. */
type Check = (program: Program, device: string) => Promise<string | undefined>;

/** Each output becomes a tensor of its own, even where two are the same. */
function results(program: Program, device: string, run: (inputs: Tensor[]) => Tensor[]): Promise<Snapshot[]> {
  return evaluate(() => run(makeInputs(program, device)).map((t) => t.slice()));
}

function compare(
  what: string,
  { outputs }: Program,
  actual: Snapshot[],
  expected: Snapshot[],
  only?: readonly boolean[],
): string | undefined {
  for (const [i, value] of outputs.entries()) {
    const difference = only?.[i] === false ? undefined : findDifference(actual[i], expected[i], "exact");
    if (difference) return `fused against ${what}, v${value}: ${difference.message}`;
  }
}

/** Math functions may differ from the reference's within their bounds, but not from the device's own. */
const sameBits: Check = async (program, device) => {
  const run = (inputs: Tensor[]): Tensor[] => runProgram(program, inputs);
  const [fused, unfused, reference] = await Promise.all([
    results(program, device, fuse(run)),
    results(program, device, run),
    device === "reference" ? undefined : results(program, "reference", run),
  ]);
  return compare("unfused", program, fused, unfused) ??
    (reference && compare("the reference", program, fused, reference, program.exact));
};

const roundedOnce: Check = async (program, device) => {
  const run = (inputs: Tensor[]): Tensor[] => runProgram(program, inputs), wide = fuse(run, { half: "wide" });
  const dtypes = (await results(program, "reference", run)).map(({ dtype }) => dtype);
  const [expected, ...forms] = await Promise.all([
    results(program, device, (inputs) => runInFloat32(program, inputs, dtypes)),
    ...[wide, fuse(wide), fuse(wide, { half: "wide" }), fuse(fuse(run), { half: "wide" })]
      .map((form) => results(program, device, form)),
  ]);
  return forms.map((actual, i) => compare(`float32 (form ${i})`, program, actual, expected)).find(Boolean);
};

/** Over several calls with other inputs: some lie the other way round, and some are donated, shared or not. */
const replayedAlike: Check = async (program, device) => {
  const run = (inputs: Tensor[]): Tensor[] => runProgram(program, inputs);
  using plain = compile(run), donating = compile(run, { donate: 0 });
  const turns: ((t: Tensor) => Tensor)[] = [
    (t) => t.astype(t.dtype, { copy: true }),
    (t) => t.flip().reshape(t.shape, { copy: true }),
    (t) => t.slice(),
    (t) => t.flip(),
  ];
  for (const [i, turn] of [...turns, turns[0]].entries()) {
    const [expected, ...forms] = await Promise.all(
      [fuse(run), plain, donating].map((form) =>
        evaluate(() => {
          const inputs = makeInputs(program, device), outputs = form(inputs.map(turn));
          return [...outputs, ...inputs].map((t) => t.slice());
        })
      ),
    );
    for (const [k, actual] of forms.flat().entries()) {
      const difference = findDifference(actual, expected[k % expected.length], "exact");
      if (difference) return `compiled against fused, call ${i}, result ${k}: ${difference.message}`;
    }
  }
};

export interface Search extends Effort {
  /** It picks the programs, together with the seed. */
  readonly name: string;
  /** How many steps a program has. */
  readonly steps: readonly [least: number, most: number];
  readonly half?: "wide";
  readonly compiled?: boolean;
}

/** Checks random programs on a backend, and describes the first wrong one. */
export function checkPrograms(backend: Backend, search: Search): Promise<string | undefined> {
  const { name, half, steps: [min, max] } = search;
  useBackend(backend);
  return searchForFault(name, fc.tuple(fc.integer(), fc.integer({ min, max })), async ([seed, length]) => {
    const program = half
      ? drawProgram(seed, length, ["float16", "float16", "bfloat16", "bfloat16", "float32", "int16"])
      : drawProgram(seed, length);
    const fault = await (half ? roundedOnce : search.compiled ? replayedAlike : sameBits)(
      program,
      backend.device,
    ).catch(showError);
    return fault && `${showProgram(program)}\n  ${fault}`;
  }, search);
}
