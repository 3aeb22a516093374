import assert from "node:assert/strict";
import { fuse, nn, scope, tensor } from "../../mod.ts";
import { testEachBackend } from "../support/each_backend.ts";

testEachBackend(
  "one row times a 16-bit weight is one kernel, which reads the weight in place",
  async (tested) => {
    await tested.use();
    await scope(async () => {
      const x = tensor([[1, 2 ** -12]]), weight = tensor([[1, 1], [3, 0]], { dtype: "bfloat16" });
      const layer = fuse((x) => nn.linear(x, weight, { bias: weight.slice(0) }));
      assert.deepEqual(await layer(x).toArray(), [[2 + 2 ** -12, 4]]);
      assert.equal(layer.explain(x).kernels.length, 1);
    });
  },
);
