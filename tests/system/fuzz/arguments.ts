// Arguments for the API fuzzer: plain values, and recipes for those that must be made anew for each call.
import * as fc from "fast-check";
import { type DType, DTYPES, isComplex } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import { type Shape, Tensor, tensor } from "../../../mod.ts";
import { hostBeside } from "../../support/backends.ts";

export class Recipe {
  constructor(readonly label: string, readonly make: (device: string) => unknown) {}
}

export function build(value: unknown, device: string): unknown {
  if (value instanceof Recipe) return value.make(device);
  if (Array.isArray(value)) return value.map((item) => build(item, device));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, build(item, device)]));
}

export function describe(value: unknown): string {
  if (value instanceof Recipe) return value.label;
  if (Array.isArray(value)) return `[${value.map(describe).join(", ")}]`;
  if (typeof value !== "object" || value === null) return Deno.inspect(value);
  return `{ ${Object.entries(value).map(([key, item]) => `${key}: ${describe(item)}`).join(", ")} }`;
}

export function mostly<A, B>(usual: fc.Arbitrary<A>, rare: fc.Arbitrary<B>, weight = 7): fc.Arbitrary<A | B> {
  return fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });
}

const LONGEST = 2 ** 31 - 1;
const EXTREMES = [NaN, Infinity, -Infinity, -0, 0.5, -1.5, 33, LONGEST, 2 ** 31, -(2 ** 31), 2 ** 53, 1e308];

export const extreme = fc.constantFrom(...EXTREMES);
export const count = mostly(fc.integer({ min: 0, max: 3 }), extreme);
export const integer = mostly(fc.integer({ min: -2, max: 2 }), extreme);
export const scalar = fc.oneof(
  integer,
  fc.boolean(),
  fc.constantFrom(2n, -1n, 2n ** 63n, 2n ** 2000n, { re: 1, im: 2 }),
);
export const dtype = fc.constantFrom(...Object.keys(DTYPES) as DType[]);

const high = fc.tuple(fc.integer({ min: 8, max: 32 }), fc.array(fc.nat(31), { maxLength: 5 }))
  .map(([rank, long]) => Array.from({ length: rank }, (_, axis) => long.includes(axis) ? 2 : 1));

/** Empty tensors cost nothing however long their other axes are. */
const hollow = fc.constantFrom([0, LONGEST], [LONGEST, 0], [LONGEST, 0, LONGEST], [2 ** 21, 2 ** 21, 0]);

export const shape: fc.Arbitrary<Shape> = fc.oneof(
  { arbitrary: fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 3 }), weight: 6 },
  fc.array(fc.nat(2), { minLength: 1, maxLength: 3 }),
  high,
  hollow,
);

/** Values from 0 to 2 serve as indices, counts and conditions, and their sums are exact. */
function filled(shape: Shape, dtype: DType, device: string): Tensor {
  const values = Array.from({ length: sizeOf(shape) }, (_, i) => (i * i + (i >> 1)) % 3);
  if (isComplex(dtype)) return tensor(values.map((re, i) => ({ re, im: i % 2 })), { dtype, shape, device });
  return tensor(dtype === "bool" ? values.map(Boolean) : values, { dtype, shape, device });
}

const STATES = {
  dense: filled,
  transposed: (shape, ...rest) => filled(shape.toReversed(), ...rest).transpose(),
  reversed: (shape, ...rest) => filled(shape, ...rest).flip(),
  broadcast: (shape, ...rest) => filled(shape.slice(1), ...rest).broadcastTo(shape),
  "0-d CPU": (_, dtype, device) => tensor(1, { dtype, device: hostBeside(device) }),
  CPU: (shape, dtype, device) => filled(shape, dtype, hostBeside(device)),
  disposed(...given) {
    using t = filled(...given);
    return t;
  },
} satisfies Record<string, typeof filled>;

export function tensorOf(shapes: fc.Arbitrary<Shape>, dtypes: fc.Arbitrary<DType>): fc.Arbitrary<Recipe> {
  const state = mostly(
    fc.constantFrom("dense", "transposed", "reversed"),
    fc.constantFrom("broadcast", "0-d CPU", "0-d CPU", "CPU", "disposed"),
    4,
  );
  return fc.tuple(shapes, dtypes, state).map(([shape, dtype, state]) => {
    const kind = state === "broadcast" && sizeOf(shape) === 0 ? "dense" : state;
    return new Recipe(`${kind} ${dtype}${describe(shape)}`, (device) => STATES[kind](shape, dtype, device));
  });
}

function after<T>(value: T, change: (value: T) => unknown): T {
  change(value);
  return value;
}

const resizable = () => new ArrayBuffer(16, { maxByteLength: 64 });

function recipes(makers: Record<string, () => unknown>): fc.Arbitrary<Recipe> {
  return fc.constantFrom(...Object.entries(makers).map(([label, make]) => new Recipe(label, make)));
}

export const buffer = recipes({
  "offset int32s": () => new Int32Array([9, 1, 0, 9]).subarray(1, 3),
  "odd bytes": () => new Uint8Array(17).fill(1).subarray(1),
  "detached array": () => after(new Int32Array(4), (array) => array.buffer.transfer()),
  "detached buffer": () => after(new ArrayBuffer(8), (bytes) => bytes.transfer()),
  "detached DataView": () => after(new DataView(new ArrayBuffer(8)), (view) => view.buffer.transfer()),
  "shrunk array": () => after(new Int32Array(resizable(), 4, 2), (array) => array.buffer.resize(4)),
  "grown array": () => after(new Int32Array(resizable()), (array) => array.buffer.resize(32)),
  "resizable buffer": resizable,
  "shared array": () => new Float64Array(new SharedArrayBuffer(16)),
  "DataView": () => new DataView(new ArrayBuffer(12), 4),
  "int64s": () => new BigInt64Array([0n, -1n]),
});

export const junk: fc.Arbitrary<unknown> = fc.oneof(
  fc.constantFrom(undefined, null, "", "0", "__proto__", "toString", Symbol(), [], {}, { unknown: 1 }),
  fc.constantFrom([[1, 2], [3]], [1, [2]], [[], [1]], [null], ["1"], [1, 2n], Array(33).fill(1)),
  scalar,
  buffer,
  fc.array(extreme, { maxLength: 3 }),
  tensorOf(shape, dtype),
  recipes({
    "cyclic array": () => after<unknown[]>([], (list) => list.push(list)),
    "array with a cyclic tail": () => after<unknown[]>([0], (list) => list.push(list)),
    "cyclic object": () => after({ axis: {} }, (object) => object.axis = object),
    "longest sparse array": () => Array(2 ** 32 - 1),
    "long sparse array": () => after(Array(LONGEST), (list) => list[0] = 1),
    "deep array": () => Array(20_000).fill(0).reduce((inner) => [inner], 0),
    "array-like": () => ({ length: 2 ** 32 }),
    "bare object": () => Object.create(null),
    "false tensor": () => Object.create(Tensor.prototype),
    "function": () => () => 1,
    "map": () => new Map([[1, 2]]),
    "promise": () => Promise.resolve(1),
  }),
);
