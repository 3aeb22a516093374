// Never run: a stub's results have the dtypes of their specs, and released calls still compile.
import { callStub, defineStub, type OutputSpec, type StubCall } from "../../../dispatch.ts";
import { type Tensor, tensor } from "../../../mod.ts";
import { typeOf } from "./type_of.ts";

const stub = defineStub<{ n: number }>("typed"), x = tensor([1]);
const [values, counts] = callStub(stub, { inputs: [x], outputs: [x, { dtype: "int32", shape: [2] }] });
typeOf(values).is<Tensor<"float32">>();
typeOf(counts).is<Tensor<"int32">>();

declare const specs: OutputSpec[], call: StubCall<{ n: number }>;
typeOf(callStub(stub, { inputs: [], outputs: specs })[3]).is<Tensor>();
export const released: Tensor[][] = [
  callStub<{ n: number }>(stub, call),
  callStub(stub, { inputs: [], outputs: [{ dtype: "int8", shape: [] }] }),
];
