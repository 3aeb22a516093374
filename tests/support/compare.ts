// Compares results bit for bit, or to within some units in the last place.
import { type DType, DTYPES, isFloat } from "../../dispatch/dtype.ts";
import { decodeElements } from "../../dispatch/typed_arrays.ts";
import type { Shape, Tensor } from "../../mod.ts";
import { showValue } from "./operands.ts";

/** "exact", or the ulp allowed in each result dtype. A dtype that is left out is exact. */
export type Tolerance = "exact" | Readonly<Partial<Record<DType, number>>>;

/** A tensor, read back. */
export interface Snapshot {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly bytes: Uint8Array;
}

export interface Difference {
  /** The first wrong element in row-major order. There is none if the dtypes or shapes differ. */
  readonly index?: number;
  readonly message: string;
}

export async function snapshot(t: Tensor): Promise<Snapshot> {
  return { dtype: t.dtype, shape: t.shape, bytes: await t.bytes() };
}

function bitsAt({ dtype, bytes }: Snapshot, index: number): bigint {
  const width = DTYPES[dtype].bytes;
  return bytes.subarray(index * width, (index + 1) * width).reduceRight(
    (bits, byte) => bits << 8n | BigInt(byte),
    0n,
  );
}

/** A float's place among all floats of its dtype, so that neighbours differ by 1. */
function rankAt(result: Snapshot, index: number): bigint {
  const bits = bitsAt(result, index), sign = 1n << BigInt(8 * DTYPES[result.dtype].bytes - 1);
  return bits & sign ? sign - bits : bits;
}

export function showElement(result: Snapshot, index: number): string {
  const hex = bitsAt(result, index).toString(16).padStart(2 * DTYPES[result.dtype].bytes, "0");
  return `${showValue(decodeElements(result.bytes, result.dtype)[index])} (0x${hex})`;
}

/** In place of a bound, where the contract allows any value. */
export const UNSPECIFIED = -1;

/**
 * How `actual` departs from `expected`, if it does. Any NaN equals any NaN, and the two zeros differ.
 * A finite element also passes within its entry of `bounds`.
 */
export function findDifference(
  actual: Snapshot,
  expected: Snapshot,
  tolerance: Tolerance,
  bounds?: ArrayLike<number>,
): Difference | undefined {
  const [got, wanted] = [actual, expected].map(({ dtype, shape }) => `${dtype}[${shape.join(", ")}]`);
  if (got !== wanted) return { message: `got ${got}, expected ${wanted}` };
  const { dtype } = expected, ulps = tolerance === "exact" || !isFloat(dtype) ? 0 : tolerance[dtype] ?? 0;
  const a = decodeElements(actual.bytes, dtype), b = decodeElements(expected.bytes, dtype);
  const isClose = (i: number): boolean => {
    if (bounds?.[i] === UNSPECIFIED) return true;
    const error = bounds ? Math.abs(Number(a[i]) - Number(b[i])) : NaN;
    if (Number.isFinite(error) && error <= bounds![i]) return true;
    if (ulps === 0 || a[i] === b[i] || Number.isNaN(a[i]) || Number.isNaN(b[i])) return false;
    return Math.abs(Number(rankAt(actual, i) - rankAt(expected, i))) <= ulps;
  };
  let index: number | undefined, wrong = 0;
  for (let i = 0; i < b.length; i++) {
    if (Object.is(a[i], b[i]) || isClose(i)) continue;
    index ??= i;
    wrong++;
  }
  if (index === undefined) return undefined;
  const values = `got ${showElement(actual, index)}, expected ${showElement(expected, index)}`;
  return {
    index,
    message: `${wrong} of ${b.length} ${dtype} results are wrong; at index ${index}: ${values}`,
  };
}
