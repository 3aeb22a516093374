// Calls of every public function. Most arguments are of the right kind, so that calls get past the first check.
import * as fc from "fast-check";
import * as tenon from "../../../mod.ts";
import { BINARY_OPS } from "../../support/op_table.ts";
import { buffer, count, dtype, integer, junk, mostly, Recipe, scalar, shape, tensorOf } from "./arguments.ts";

export interface Call {
  readonly name: string;
  readonly args: readonly unknown[];
  /** Whether the first argument is `this`. */
  readonly asMethod: boolean;
}

type Drawn = fc.Arbitrary<unknown>;

function functionsOf(holder: object, prefix = ""): [string, (...args: unknown[]) => unknown][] {
  return Object.entries(Object.getOwnPropertyDescriptors(holder))
    .filter(([name, { value }]) => typeof value === "function" && !["Tensor", "constructor"].includes(name))
    .map(([name, { value }]) => [prefix + name, value]);
}

export const FUNCTIONS = new Map([
  ...functionsOf(tenon),
  ...functionsOf(tenon.random, "random."),
  ...functionsOf(tenon.fft, "fft."),
  ...functionsOf(tenon.linalg, "linalg."),
]);
export const METHODS = new Map(functionsOf(tenon.Tensor.prototype));
export const NAMES = [...new Set([...FUNCTIONS.keys(), ...METHODS.keys()])];

const list = (item: Drawn) => fc.array(item, { maxLength: 3 });
const pick = (...values: unknown[]) => fc.constantFrom(...values);
const options = (fields: Record<string, Drawn>, requiredKeys: string[] = []) =>
  fc.record(
    Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, mostly(field, junk, 12)])),
    { requiredKeys },
  );

const flag = fc.boolean(), axis = fc.oneof(pick(0, -1), integer), axes = fc.oneof(axis, list(axis));
const lengths = fc.oneof(shape, list(count), pick([-1], [2, -1], [0, -1]));
const whole = tensorOf(
  mostly(fc.constant([]), shape, 8),
  mostly(fc.constantFrom("int32", "uint8", "int64"), dtype, 8),
);
const window = options({ start: fc.oneof(integer, whole), length: fc.oneof(pick(0, 1), count) }, [
  "start",
  "length",
]);
const spec = fc.oneof(
  integer,
  pick(null, "...", ":", "1:", "::-1", "::0"),
  options({ start: integer }),
  window,
);
const mode = pick("constant", "edge", "reflect", "symmetric", "wrap");
const norm = pick("backward", "ortho", "forward"), points = fc.oneof(pick(2, 3, 17), count);
const values = fc.oneof(scalar, list(integer), list(list(integer)), buffer);
const here = fc.constant(new Recipe("this device", (device) => device));
const creation = options({ dtype, device: here }), along = options({ axis });

const FILES = {
  npy: await tenon.encodeNpy(tenon.tensor([1, 2])),
  npz: await tenon.encodeNpz({ a: tenon.tensor([1, 2]) }),
  safetensors: await tenon.encodeSafetensors({ a: tenon.tensor([1, 2]) }),
};
const file = fc.oneof(buffer, pick(...Object.entries(FILES).map(([name, b]) => new Recipe(name, () => b))));

/** Kinds of arguments by the names of functions. The tensors of a call mostly share a shape and a dtype. */
function signatures(t: Drawn, shapes: fc.Arbitrary<tenon.Shape>): Record<string, Drawn[]> {
  const operand = mostly(t, scalar, 3), mask = tensorOf(shapes, fc.constant("bool"));
  const ids = tensorOf(
    fc.oneof(shapes, shapes, fc.constant([2]), shape),
    fc.constantFrom("int32", "uint8", "int64"),
  );
  const indices = fc.oneof(ids, values),
    reducing = { axis: axes, keepdims: flag },
    skipping = { ...reducing, skipNaN: flag },
    vector = mostly(tensorOf(fc.constantFrom([2], [2], [3]), dtype), t, 4),
    seed = fc.oneof(count, whole);
  return {
    "tensor": [values, options({ dtype, shape: lengths })],
    "asarray": [fc.oneof(values, t), options({ dtype, device: here, copy: flag })],
    "fromBytes": [buffer, options({ dtype, shape: lengths }, ["dtype"])],
    "zeros ones empty": [lengths, creation],
    "full": [lengths, scalar, creation],
    "zerosLike onesLike emptyLike": [t, creation],
    "fullLike": [t, scalar, creation],
    "arange": [integer, scalar, fc.oneof(pick(1, -0.5), scalar), creation],
    "linspace": [
      fc.oneof(integer, scalar),
      fc.oneof(integer, scalar),
      count,
      options({ dtype, endpoint: flag }),
    ],
    "eye": [count, count, options({ dtype, k: integer })],
    "tril triu diag": [t, options({ k: integer })],
    "meshgrid broadcastArrays": [t, t, t],
    "broadcastShapes": [lengths, lengths],
    "astype": [t, dtype, options({ copy: flag, device: here })],
    "canCast resultType": [fc.oneof(dtype, t), dtype],
    "finfo iinfo": [fc.oneof(dtype, t)],
    "isDtype": [dtype, fc.oneof(dtype, list(dtype), pick("integral", "numeric"))],
    "reshape": [t, lengths, options({ copy: flag })],
    "broadcastTo tile": [t, lengths],
    "transpose permuteDims": [t, fc.oneof(list(axis), pick([1, 0], [0], [2, 0, 1]))],
    "moveaxis": [t, axes, axes],
    "slice": [t, mostly(spec, ids), mostly(spec, ids)],
    "with": [t, fc.oneof(spec, list(spec), list(mostly(spec, ids, 1))), operand],
    "squeeze expandDims flip softmax logSoftmax": [t, options({ axis: axes })],
    "concat stack": [list(t), options({ axis: mostly(axis, pick(null)) })],
    "split": [t, fc.oneof(count, list(integer)), along],
    "unstack": [t, along],
    "repeat": [t, fc.oneof(count, list(count), ids), along],
    "roll": [t, axes, options({ axis: axes })],
    "pad": [t, fc.oneof(count, list(count), list(list(count))), options({ mode })],
    "diff": [t, options({ axis, n: count, prepend: operand, append: operand })],
    "take takeAlongAxis": [t, indices, along],
    "maskedSelect": [t, mask],
    "where": [t, operand, operand],
    "clip": [t, mostly(operand, options({ min: operand, max: operand }), 3), operand],
    "isClose allClose": [t, operand, options({ rtol: count, atol: count, equalNaN: flag })],
    "sum prod": [t, options({ ...skipping, dtype })],
    "any all countNonzero logsumexp": [t, options(reducing)],
    "mean min max median argmin argmax": [t, options(skipping)],
    "variance std": [t, options({ ...skipping, correction: integer })],
    "norm": [t, options({ ...reducing, ord: mostly(integer, pick("fro")) })],
    "quantile": [t, fc.oneof(count, list(pick(0, 0.25, 1))), options({ ...skipping, method: pick("lower") })],
    "cumsum cumprod": [t, options({ axis, includeInitial: flag, dtype })],
    "sort argsort": [t, options({ axis, descending: flag, stable: flag })],
    "topk": [t, count, options({ axis, largest: flag })],
    "searchsorted": [
      tensorOf(fc.constantFrom([0], [1], [2]), dtype),
      operand,
      options({ side: pick("left", "right"), sorter: ids }),
    ],
    "isin": [operand, fc.oneof(operand, list(scalar)), options({ invert: flag })],
    "bincount": [ids, options({ length: count, weights: t }, ["length"])],
    "scatterAdd": [t, ids, operand, along],
    "scatter": [t, ids, operand, options({ axis, combine: pick("set", "add", "mul", "min", "max") })],
    "putAlongAxis": [t, indices, operand, along],
    "cummax cummin": [t, along],
    "matmul dot outer divmod": [t, t],
    "vecdot linalg.vecdot linalg.cross": [t, t, along],
    "fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft": [t, options({ n: points, axis, norm })],
    "fft.fftn fft.ifftn fft.rfftn fft.irfftn fft.fft2 fft.ifft2 fft.rfft2 fft.irfft2": [
      t,
      fc.oneof(
        options({ s: lengths, axes: list(axis), norm }),
        options({ s: fc.tuple(points), axes: pick([0], [-1]), norm }, ["s"]),
      ),
    ],
    "fft.fftfreq fft.rfftfreq": [points, options({ d: scalar, dtype, device: here })],
    "fft.fftshift fft.ifftshift": [t, options({ axes })],
    "linalg.solve linalg.matmul linalg.outer linalg.tensordot": [t, t],
    "linalg.solveTriangular": [t, t, options({ upper: flag })],
    "linalg.lstsq": [t, t, options({ rcond: mostly(count, t) })],
    "linalg.pinv linalg.matrixRank": [t, options({ rtol: mostly(count, t) })],
    "linalg.cholesky": [t, options({ upper: flag })],
    "linalg.qr": [t, options({ mode: pick("reduced", "complete") })],
    "linalg.svd": [t, options({ fullMatrices: flag })],
    "linalg.matrixPower": [t, integer],
    "linalg.matrixNorm": [t, options({ keepdims: flag, ord: mostly(integer, pick("fro", "nuc")) })],
    "linalg.vectorNorm": [t, options({ ...reducing, ord: integer })],
    "linalg.diagonal": [t, options({ offset: integer })],
    "linalg.trace": [t, options({ offset: integer, dtype })],
    "tensordot": [t, t, options({ axes: fc.oneof(count, fc.tuple(axes, axes)) })],
    "einsum": [pick("...,...", "...i,...i", "ij,kj->ik", "...,...->", "ii,", "i->j", "..,1"), t, t],
    "swapaxes": [t, axis, axis],
    "slidingWindow": [t, fc.oneof(pick(1, 2), count), along],
    "nanToNum": [t, options({ nan: scalar, posinf: integer, neginf: integer })],
    "lexsort": [fc.oneof(t, list(t)), along],
    "histogram": [
      t,
      options({ bins: fc.oneof(count, list(integer), vector), range: pick([0, 2], [1, 0]), weights: t }),
    ],
    "convolve correlate": [vector, vector, options({ mode: pick("full", "same", "valid") })],
    "interp": [t, vector, vector, options({ left: integer, right: integer, period: integer })],
    "cov corrcoef": [t, fc.oneof(t, options({ rowvar: flag, correction: integer }))],
    "random.uniform": [lengths, options({ seed, low: integer, high: integer, dtype }, ["seed"])],
    "random.normal": [lengths, options({ seed, mean: integer, std: count, dtype }, ["seed"])],
    "random.integers": [
      lengths,
      options({ seed, low: scalar, high: fc.oneof(pick(2, 100), scalar), dtype }, ["seed", "high"]),
    ],
    "random.permutation": [fc.oneof(count, t), options({ seed }, ["seed"])],
    "random.bernoulli": [lengths, options({ seed, p: fc.oneof(pick(0, 0.3, 1), scalar, t) }, ["seed"])],
    "random.categorical": [t, options({ seed }, ["seed"])],
    "random.split": [seed, count],
    "decodeNpy decodeNpz decodeSafetensors decodeSafetensorsMetadata": [file, options({ device: here })],
    "encodeNpy": [t, options({ version: count })],
    "encodeNpz encodeSafetensors": [options({ a: t, b: t })],
    // Files have tests of their own, so nothing here is a path.
    "load save inspectFile": [pick(null, 1, {}, []), t],
    "init": [pick("cpu", "tpu", null, 1), options({ portable: flag })],
    "memory describeDevice": [here],
    "to": [t, here],
    "toArray": [t, pick(undefined, 0, 1, 2)],
    "fuse scope": [pick(new Recipe("function", () => () => tenon.ones(2).add(1)))],
    "one operand": [t],
    "two operands": [operand, operand],
  };
}

function isBinary(name: string): boolean {
  const own = FUNCTIONS.get(name)?.name;
  return BINARY_OPS.some((row) => row.name === own);
}

/** Junk must not name a file or open a GPU, and JavaScript itself checks the `this` of a class's own methods. */
const KEEP_FIRST = ["load", "save", "inspectFile", "init", "dispose", "toString"];

/** Some calls have arguments left out, replaced or added. */
export async function callsOf(name: string, seed: number): Promise<fc.Arbitrary<Call>> {
  const bases = await fc.sample(fc.noBias(fc.tuple(shape, dtype)), { seed, numRuns: 12 });
  const forms = bases.map(([ownShape, ownDType]) => {
    const shapes = mostly(fc.constant(ownShape), shape, 4);
    const table = signatures(tensorOf(shapes, mostly(fc.constant(ownDType), dtype, 2)), shapes);
    const key = Object.keys(table).find((names) => names.split(" ").includes(name));
    const kinds = table[key ?? (isBinary(name) ? "two operands" : "one operand")];
    const args = kinds.map((kind, i) => i === 0 && KEEP_FIRST.includes(name) ? kind : mostly(kind, junk, 9));
    const length = mostly(fc.constant(args.length), fc.integer({ min: 1, max: args.length + 1 }), 3);
    return fc.tuple(fc.tuple(...args, junk), length).map(([drawn, length]) => drawn.slice(0, length));
  });
  const asMethod = FUNCTIONS.has(name) && METHODS.has(name) ? flag : fc.constant(METHODS.has(name));
  return fc.record({ name: fc.constant(name), args: fc.oneof(...forms), asMethod });
}
