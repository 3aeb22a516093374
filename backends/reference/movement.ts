// The kernels that count and place elements.
import type { AssemblyAttributes } from "../../dispatch/stubs.ts";
import { viewOver } from "../../dispatch/view.ts";
import { castInto } from "./cast.ts";
import type { ReferenceKernel } from "./elements.ts";

export const iota: ReferenceKernel = ({ outputs: [{ storage, shape }] }) => {
  const values = new Int32Array(storage.memory, 0, shape[0]);
  for (let i = 0; i < values.length; i++) values[i] = i;
};

export const assemble: ReferenceKernel<AssemblyAttributes> = (
  { inputs, outputs: [output], attributes },
) => {
  attributes.places.forEach((place, i) => castInto(inputs[i], viewOver(output.storage, output.dtype, place)));
};
