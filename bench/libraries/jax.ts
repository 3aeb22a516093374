import { decodeElements } from "../../dispatch/typed_arrays.ts";
import type { Shape } from "../../mod.ts";
import { drive, type Library, type Values } from "../library.ts";
import type { PeerFunctions } from "../rows.ts";
import { importPeer } from "./import_peer.ts";
import { jaxLayers } from "./peer_layers.ts";

/** Every use of an array consumes one reference, and `ref` adds one. */
interface JaxArray {
  readonly ref: JaxArray;
  readonly size: number;
  readonly shape: Shape;
  reshape(shape: Shape): JaxArray;
  slice(...ranges: number[][]): JaxArray;
  data(): Promise<Values>;
  dataSync(): Values;
  gpuBufferSync(): unknown;
  dispose(): void;
}

interface Jax {
  readonly numpy: PeerFunctions<JaxArray>;
  readonly nn: PeerFunctions<JaxArray>;
  readonly lax: PeerFunctions<JaxArray>;
  init(device: string): Promise<string[]>;
  defaultDevice(device: string): void;
  jit(fn: (...inputs: JaxArray[]) => JaxArray): (...inputs: JaxArray[]) => JaxArray;
  readonly valueAndGrad: Parameters<typeof jaxLayers<JaxArray>>[1];
  getWebGPUDevice(): GPUDevice;
}

/** jax-js under `jit`, on WebGPU or, beside Tenon's CPU, on Wasm. */
export async function openJax(gpu: boolean): Promise<Library> {
  const jax = await importPeer<Jax>("@jax-js/jax"), device = gpu ? "webgpu" : "wasm";
  if (!(await jax.init(device)).includes(device)) throw new Error(`it cannot open ${device}`);
  jax.defaultDevice(device);
  const dtypes = ["int32", "uint32", "float32"];
  if (!gpu) dtypes.push("float64");
  else if (jax.getWebGPUDevice().features.has("shader-f16")) dtypes.push("float16");
  const functions = { ...jax.lax, ...jax.nn, ...jax.numpy }, layers = jaxLayers(functions, jax.valueAndGrad);
  return drive<JaxArray>({
    name: "jax-js",
    description: device,
    maxQueuedBytes: 2 ** 32,
    callFor({ row: { name, jax: call, model }, inputs }) {
      if (!(call ?? model) || !inputs.every(({ dtype }) => dtypes.includes(dtype))) return undefined;
      if (model) {
        const compiled = jax.jit((...operands) => model.call(layers, ...operands));
        let operands: JaxArray[] | undefined;
        return (...arrays) =>
          compiled(...(operands ??= model.setUp(layers, ...arrays)).map(({ ref }) => ref));
      }
      const plain = (...arrays: JaxArray[]): JaxArray => call!(functions, ...arrays);
      // Its `jit` refuses a sort of a reshaped input, and `solve`.
      const compiled = /^((job )?sort|linalg solve)/.test(name) ? plain : jax.jit(plain);
      return (...arrays) => compiled(...arrays.map((array) => array.ref));
    },
    upload: ({ dtype, shape }, bytes) => jax.numpy.array(decodeElements(bytes, dtype), { shape, dtype }),
    read: (array) => array.ref.data(),
    tail: (array, count) => array.ref.reshape([-1]).slice([array.size - count, array.size]),
    dispose: (array) => array.dispose(),
    // jax-js drops the work of a disposed array. Asking for the buffer submits it, without a read.
    discard: gpu ? (array) => array.gpuBufferSync() : (array) => array.reshape([-1]).slice([0, 1]).dataSync(),
  });
}
