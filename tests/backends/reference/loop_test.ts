import assert from "node:assert/strict";
import { mapElements } from "../../../backends/reference/map_elements.ts";
import { init, tensor } from "../../../mod.ts";
import { viewOf } from "../../../ops/core/tensor.ts";

await init("reference");

const views = (...tensors) => tensors.map((t) => viewOf(t));

Deno.test("the reference's loop takes three operands of different dtypes, and a strided output", async () => {
  const target = tensor(new BigInt64Array(12), { shape: [2, 6] });
  const mask = tensor([[true], [false]]), halves = tensor([1, 2, 3], { dtype: "bfloat16" });
  const [output, ...inputs] = views(target.slice(":", "::-2"), mask, halves);
  const scalar = { kind: "scalar", dtype: "int64", value: 10n };
  mapElements((flag, x, y) => flag ? BigInt(x) + y : BigInt(x) - y, [...inputs, scalar], output);
  assert.deepEqual(await target.toArray(), [[0n, 13n, 0n, 12n, 0n, 11n], [0n, -7n, 0n, -8n, 0n, -9n]]);
});
