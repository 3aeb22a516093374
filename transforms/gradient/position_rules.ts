// Reading a window and replacing it are each other's transposes.
import { wholeCuts } from "../../dispatch/layout.ts";
import type { SliceFromAttributes, WithFromAttributes } from "../../dispatch/stubs.ts";
import { ZERO } from "../../ops/core/operands.ts";
import { type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { filled } from "../../ops/create/filled.ts";
import { readWindow, replaceWindow } from "../../ops/shape/positions.ts";
import type { Rule } from "./partials.ts";

export const SLICE_FROM_RULE: Rule<SliceFromAttributes> = [{
  needs: [],
  needsFrom: 1,
  pull(g, { attributes: { spans }, shape }, ...starts: Tensor[]) {
    const { dtype, storage: { backend } } = viewOf(g);
    const zeros = filled([], ZERO, { dtype, backend }).broadcastTo(shape);
    return replaceWindow(zeros, g, { cuts: wholeCuts(shape), spans, starts });
  },
}];

export const WITH_FROM_RULE: Rule<WithFromAttributes> = {
  needs: [],
  needsFrom: 2,
  pull: (g, { attributes, index }, ...starts: Tensor[]) =>
    index === 0
      ? replaceWindow(g, ZERO, { ...attributes, starts })
      : readWindow(g, { ...attributes, starts }),
};
