import { decodeElements } from "../../dispatch/typed_arrays.ts";
import { drive, type Library, type Values } from "../library.ts";
import type { PeerFunctions } from "../rows.ts";
import { importPeer } from "./import_peer.ts";
import { tfjsLayers } from "./peer_layers.ts";

interface TfTensor {
  readonly size: number;
  readonly shape: readonly number[];
  readonly dataId: object;
  data(): Promise<Values>;
  dispose(): void;
}

interface TfRuntime {
  setBackend(name: string): Promise<boolean>;
  enableProdMode(): void;
  backend(): { uploadToGPU?(dataId: object): void };
  tidy(fn: () => TfTensor): TfTensor;
}

/** TensorFlow.js on one of its backends. */
export async function openTfjs(backend: "webgpu" | "cpu" | "wasm"): Promise<Library> {
  const tf = await importPeer<TfRuntime & PeerFunctions<TfTensor>>("@tensorflow/tfjs-core");
  await importPeer(`@tensorflow/tfjs-backend-${backend}`);
  // This one registers the gradients.
  await importPeer("@tensorflow/tfjs-layers");
  tf.enableProdMode();
  if (!await tf.setBackend(backend)) throw new Error(`it cannot open ${backend}`);
  const driven = drive<TfTensor>({
    name: backend === "wasm" ? "TF.js Wasm" : "TF.js",
    description: backend,
    callFor({ row: { tfjs: call, model }, inputs }) {
      if (!inputs.every(({ dtype }) => dtype === "float32" || dtype === "int32")) return undefined;
      if (!model) return call && ((...tensors) => tf.tidy(() => call<TfTensor>(tf, ...tensors)));
      const layers = tfjsLayers<TfTensor>(tf);
      let operands: TfTensor[] | undefined;
      return (...tensors) => {
        operands ??= model.setUp(layers, ...tensors);
        return tf.tidy(() => model.call(layers, ...operands!));
      };
    },
    upload({ dtype, shape }, bytes) {
      const tensor = tf.tensor(decodeElements(bytes, dtype), shape, dtype);
      // It would otherwise wait for the first op on the tensor.
      tf.backend().uploadToGPU?.(tensor.dataId);
      return tensor;
    },
    read: (tensor) => tensor.data(),
    tail: (tensor, count) => tf.tidy(() => tf.slice(tf.reshape(tensor, [-1]), tensor.size - count, count)),
    dispose: (tensor) => tensor.dispose(),
  });
  return {
    ...driven,
    // The backends share one engine, which has one of them current.
    async prepare(job, expected) {
      await tf.setBackend(backend);
      return driven.prepare(job, expected);
    },
  };
}
