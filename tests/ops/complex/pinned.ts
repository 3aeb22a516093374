// The stored calls, and how to make their arguments and judge their results.
import assert from "node:assert/strict";
import { isComplex, partDType } from "../../../dispatch/dtype.ts";
import * as tenon from "../../../mod.ts";
import { type AnyDType, complex, type ComplexDType, stack, Tensor, tensor } from "../../../mod.ts";
import PINNED from "./pinned_values.json" with { type: "json" };

export { PINNED };

export const COMPLEX_DTYPES = ["complex64", "complex128"] as const;
/** The error allowed, as a share of the largest expected part. The stored values have 15 digits. */
export const BOUNDS = { complex64: 1e-6, complex128: 2e-14 };

export type Stored = readonly [kind: string, shape: number[], values: string];
export type Call = readonly [name: string, args: unknown[], ...results: Stored[]];

export const CALLS = PINNED.calls as unknown as readonly Call[];

export function numbersIn(text: string): number[] {
  return text ? text.split(" ").map(Number) : [];
}

/** A vector of the numbers whose parts these are, in turn. */
export function ofPairs(pairs: readonly number[], dtype: ComplexDType): Tensor {
  const parts = tensor(pairs, { dtype: partDType(dtype) });
  return complex(parts.slice("::2"), parts.slice("1::2")) as unknown as Tensor;
}

function dtypeOf(kind: string, dtype: ComplexDType): AnyDType {
  return kind === "complex" ? dtype : kind === "float" ? partDType(dtype) : kind as AnyDType;
}

export function inputNamed(name: string, dtype: ComplexDType): Tensor {
  const [kind, shape, values] = PINNED.inputs[name], numbers = numbersIn(values);
  return (kind === "complex" ? ofPairs(numbers, dtype) : tensor(numbers, { dtype: dtypeOf(kind, dtype) }))
    .reshape(shape);
}

/** Each gives a tensor of the same values that lies otherwise in memory. */
export const LAYOUTS: readonly ((t: Tensor) => Tensor)[] = [
  (t) => t,
  (t) => t.transpose().astype(t.dtype, { copy: true }).transpose(),
  (t) => t.flip().astype(t.dtype, { copy: true }).flip(),
  (t) => stack([t.zerosLike(), t, t.zerosLike()], -1).slice("...", 1),
];

/** A call as a function of its tensors, which gives a list, and those tensors. */
export function prepare(
  [name, args]: Call,
  dtype: ComplexDType,
): [(...inputs: Tensor[]) => Tensor[], Tensor[]] {
  const names = [...new Set(JSON.stringify(args).match(/(?<="\$)(?!complex)\w+/g))];
  const run = (...inputs: Tensor[]) => {
    const given = JSON.parse(
      JSON.stringify(args),
      (_, value) =>
        value === "$complex"
          ? dtype
          : /^\$/.test(value) && typeof value === "string"
          ? inputs[names.indexOf(value.slice(1))]
          : value,
    );
    const result = tenon[name](...given);
    return result instanceof Promise ? result.then(listed) : listed(result);
  };
  return [run as (...inputs: Tensor[]) => Tensor[], names.map((own) => inputNamed(own, dtype))];
}

function listed(result: object): Tensor[] {
  return result instanceof Tensor ? [result] : Object.values(result);
}

export function labelOf([name, args]: Call, dtype: string): string {
  return `${name}(${JSON.stringify(args).slice(1, -1)}) in ${dtype}`;
}

export function assertNear(
  actual: ArrayLike<unknown>,
  expected: ArrayLike<unknown>,
  bound: number,
  what: string,
): void {
  const [got, wanted] = [actual, expected].map((values) => Array.from(values, Number));
  const allowed = bound * Math.max(0, ...wanted.filter(Number.isFinite).map(Math.abs));
  const isNear = (value: number, i: number) =>
    Object.is(got[i], value) || Math.abs(got[i] - value) <= allowed;
  assert.ok(got.length === wanted.length && wanted.every(isNear), `${what}: got ${got}, expected ${wanted}`);
}

export async function assertPinned(results: Tensor[], call: Call, dtype: ComplexDType): Promise<void> {
  const [, , ...expected] = call, what = labelOf(call, dtype);
  const kinds = expected.map(([kind, shape]) => [dtypeOf(kind, dtype), shape]);
  assert.deepEqual(results.map((t) => [t.dtype, t.shape]), kinds, what);
  for (const [i, t] of results.entries()) {
    assertNear(await t.data(), numbersIn(expected[i][2]), BOUNDS[dtype], what);
  }
}

export function isDifferentiable({ dtype }: Tensor): boolean {
  return isComplex(dtype) || dtype.startsWith("float");
}
