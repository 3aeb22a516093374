import { type Cost, measure } from "./ir/measure.ts";
import { localArray, sharedArray } from "./ir/memory.ts";
import { collect } from "./ir/value.ts";
import type { Pass } from "./passes/rewrite.ts";
import type { Step } from "./program.ts";

/** Adds up the lowered code of a program's formulas for one element, or of the chosen ones among them. */
export type Measurer = (steps: readonly Step[], chosen?: readonly Step[]) => Cost;

/** Each formula is lowered once for each list of types. */
export function formulaMeasurer(lower: Pass): Measurer {
  const known = new Map<string, Cost>();

  function measureStep(
    steps: readonly Step[],
    { formula, args, dtype }: Step & { kind: "formula" },
  ): Cost {
    const types = args.map((arg) => steps[arg].dtype), key = `${formula.name} ${types} ${dtype}`;
    if (!known.has(key)) {
      const body = collect(() => {
        const values = types.map((type) => localArray(type, 1).load(0));
        // A local that nothing reads would be dropped, with all that goes into it.
        sharedArray(dtype, 1).store(0, formula.build(values, dtype));
      });
      known.set(
        key,
        measure(lower({ name: "cost", workgroupSize: 1, buffers: [], uniforms: [], body }).body),
      );
    }
    return known.get(key)!;
  }

  return (steps, chosen = steps) => {
    let size = 0, usual = 0, rounds = 0;
    for (const step of chosen) {
      if (step.kind !== "formula") continue;
      const own = measureStep(steps, step);
      size += own.size;
      usual += own.usual;
      rounds += own.rounds;
    }
    return { size, usual, rounds };
  };
}
