// The kernels that count and place elements.
import type { AssemblyAttributes } from "../../dispatch/stubs.ts";
import { viewOver } from "../../dispatch/view.ts";
import { astype } from "./cast.ts";
import type { CpuKernel } from "./elementwise.ts";

export const iota: CpuKernel = ({ outputs: [{ storage, shape }] }) => {
  const values = new Int32Array(storage.memory, 0, shape[0]);
  for (let i = 0; i < values.length; i++) values[i] = i;
};

export const assemble: CpuKernel<AssemblyAttributes> = (
  { backend, inputs, outputs: [output], attributes },
) => {
  attributes.places.forEach((place, i) => {
    const outputs = [viewOver(output.storage, output.dtype, place)];
    astype({ backend, inputs: [inputs[i]], outputs, attributes: undefined });
  });
};
