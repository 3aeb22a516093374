// Never run: types_test.ts asks the type checker to accept it.
import {
  decodeNpz,
  type DecodeOptions,
  decodeSafetensors,
  encodeNpz,
  encodeSafetensors,
  type EntryInfo,
  type FloatDType,
  inspectFile,
  load,
  save,
  type Tensor,
  type TensorRecord,
} from "../../mod.ts";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends (<T>() => T extends B ? 1 : 2) ? true : false;
declare function typeOf<Found>(value: Found): { is<Wanted>(same: Same<Found, Wanted>): void };

interface Layer<D extends FloatDType = "float32"> {
  weight: Tensor<D>;
  bias?: Tensor<D>;
}
interface Params {
  readonly layers: readonly Layer[];
  pair: [Tensor<"int64">, Layer<"float16">];
}
interface Branch {
  value: Tensor;
  children: Branch[];
}
declare const params: Params, layer: Layer, branch: Branch, t: Tensor<"int8">, path: string;
declare const options: DecodeOptions, either: Tensor | TensorRecord, bytes: Uint8Array;

await save(path, layer);
await save(path, params, { metadata: { step: "1" } });
await save(path, { params, list: [t] });
await save(path, params.layers);
await save(path, branch);
await save(path, t);
await save(path, either);
await encodeNpz(params);
await encodeSafetensors(params);
// @ts-expect-error: a number is no tensor
await save(path, { params, rate: 0.1 });
// @ts-expect-error: nor is a function
await save(path, { layers: [{ run: () => t }] });
// @ts-expect-error: nor is a string
await save(path, "text");
// @ts-expect-error: one tensor has no name
await encodeNpz(t);

typeOf(await load(path, { like: params })).is<Params>(true);
typeOf(await load("a.safetensors", { like: params, device: "cpu" })).is<Params>(true);
typeOf(await load("a.npy", { like: t })).is<Tensor<"int8">>(true);
typeOf(await load("a.npy", options)).is<Tensor>(true);
typeOf(await load("a.npz", { names: ["x"] })).is<TensorRecord>(true);
typeOf(await load("a.safetensors.index.json")).is<TensorRecord>(true);
typeOf(await load(path, { names: (name) => name.startsWith("x") })).is<TensorRecord>(true);
typeOf(await load(path, options)).is<Tensor | TensorRecord>(true);
typeOf(await decodeNpz(bytes, { names: ["x"] })).is<TensorRecord>(true);
typeOf(decodeSafetensors(bytes, options)).is<TensorRecord>(true);
typeOf((await inspectFile(path)).x).is<EntryInfo>(true);

export async function reload<D extends FloatDType>(layer: Layer<D>): Promise<Layer<D>> {
  await save(path, layer);
  return load(path, { like: layer });
}

export const saveRecord = <R extends TensorRecord>(record: R): Promise<void> => save(path, record);
export const saveAny = (...args: Parameters<typeof save>): Promise<void> => save(...args);
export const saver: (path: string, value: TensorRecord) => Promise<void> = save;
export const loader: (path: string) => Promise<Tensor | TensorRecord> = load;
export const files = Promise.all([{ t }].map((record) => encodeSafetensors(record)));
