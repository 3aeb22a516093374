// Unsigned keys, of which the largest wins its slot. Zero is the key of a slot without an update.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Formula } from "../../../../compiler/program.ts";
import { max, min } from "../../../../compiler/reducers.ts";

export type Extreme = "min" | "max";

export interface Ranking {
  readonly extreme: Extreme;
  readonly dtype: DType;
}

const REDUCERS = { min, max };

export function keyDType(dtype: DType): DType {
  return DTYPES[dtype].bytes === 8 ? "uint64" : "uint32";
}

/** The element's rank in the reduction of that name, counted from the lowest. */
export function keyOf({ extreme, dtype }: Ranking, element: Value): Value {
  const { identity: [lowest], step } = REDUCERS[extreme].over(dtype);
  const [rank] = step([lowest], element, constant("uint32", 0));
  return rank.xor(lowest).bitcast(keyDType(dtype));
}

/** The extreme of an element and the one that a key stands for. */
export function extremeWithKey(extreme: Extreme): Formula {
  return {
    name: `${extreme}WithKey`,
    build([element, key], type) {
      const { identity: [lowest], step, finish } = REDUCERS[extreme].over(type),
        unused = constant("uint32", 0);
      return finish(step([key.bitcast(lowest.type).xor(lowest)], element, unused), unused).cast(type);
    },
  };
}
