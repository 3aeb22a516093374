// Compares with a scalar, which need not fit the dtype. The operator and the scalar become an interval on the
// host, so one formula serves them all.
import { type DType, DTYPES, isFloat, RANGES } from "../../dispatch/dtype.ts";
import { type ScalarOperand, scalarOperand } from "../../dispatch/scalar.ts";
import { totalOrder, totalOrderOfNumber } from "../numerics/format.ts";
import type { Argument, Formula, Program, Term } from "../program.ts";

/** The outcomes that count. `ne` is the negation of `eq`, which makes it true for NaN. */
export interface Operator {
  readonly below?: boolean;
  readonly equal?: boolean;
  readonly above?: boolean;
  readonly negated?: boolean;
}

export const OPERATORS = {
  eq: { equal: true },
  ne: { equal: true, negated: true },
  lt: { below: true },
  le: { below: true, equal: true },
  gt: { above: true },
  ge: { above: true, equal: true },
} as const satisfies Record<string, Operator>;

/** Against a scalar, the values that pass are one interval, or all but one. */
const WITHIN: Formula = {
  name: "compare_scalar",
  build: ([x, first, width, negated]) =>
    (isFloat(x.type) ? totalOrder(x) : x).cast(first.type).sub(first).le(width).xor(negated),
};

type Interval = readonly [first: bigint, last: bigint];

/** All numbers of a dtype, and those equal to `value`. For 2.5 among integers that runs from 3 down to 2. */
function place(dtype: DType, value: number | bigint): { all: Interval; same: Interval } {
  if (isFloat(dtype)) {
    const keys = (
      low: number,
      high: number,
    ): Interval => [totalOrderOfNumber(dtype, low), totalOrderOfNumber(dtype, high)];
    return {
      all: keys(-Infinity, Infinity),
      same: value === 0 ? keys(-0, 0) : keys(Number(value), Number(value)),
    };
  }
  const all = RANGES[dtype], [min, max] = all;
  if (value < min) return { all, same: [min, min - 1n] };
  if (value > max) return { all, same: [max + 1n, max] };
  return {
    all,
    same: typeof value === "bigint" ? [value, value] : [BigInt(Math.ceil(value)), BigInt(Math.floor(value))],
  };
}

function passing({ dtype, value }: ScalarOperand, { below, equal, above }: Operator): Interval | undefined {
  if (Number.isNaN(value)) return undefined;
  const { all, same } = place(dtype, value);
  const first = below ? all[0] : equal ? same[0] : same[1] + 1n,
    last = above ? all[1] : equal ? same[1] : same[0] - 1n;
  return first <= last ? [first, last] : undefined;
}

export function flag(set: boolean | undefined): ScalarOperand {
  return scalarOperand("bool", Number(set ?? false));
}

function intervalOperands(scalar: ScalarOperand, operator: Operator): ScalarOperand[] {
  const word = DTYPES[scalar.dtype].bytes === 8 ? "uint64" : "uint32", interval = passing(scalar, operator);
  // Nothing is the negation of everything.
  const [first, last] = interval ?? RANGES[word], negated = interval ? operator.negated : !operator.negated;
  return [scalarOperand(word, first), scalarOperand(word, last - first), flag(negated)];
}

/** One of the two operands is a scalar. */
export function compareWithScalar(
  program: Program,
  [left, right]: readonly Argument[],
  operator: Operator,
): Term {
  if (right.kind === "scalar") {
    return program.apply(WITHIN, [left, ...intervalOperands(right, operator)], "bool");
  }
  // `3 < x` is `x > 3`.
  const reflected = { ...operator, below: operator.above, above: operator.below };
  return program.apply(WITHIN, [right, ...intervalOperands(left as ScalarOperand, reflected)], "bool");
}
