import assert from "node:assert/strict";
import { callStub, defineStub, registerKernel } from "../../../dispatch.ts";
import {
  customVjp,
  fuse,
  grad,
  keep,
  memory,
  ones,
  stopGradient,
  tensor,
  valueAndGrad,
  where,
} from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";
import { assertLeavesNothing, assertValues, scopedTest } from "./support.ts";

const slopes = (fn, values) => grad((x) => fn(x).sum())(tensor(values));

scopedTest("a gradient has its argument's structure, shapes and dtypes", async () => {
  const params = {
    w: [tensor([[1, 2]], { dtype: "float16" }), tensor(3, { dtype: "float64" })],
    unused: ones(2),
    size: 2,
  };
  const gradient = grad(({ w: [a, b], size }) => a.mul(b).mul(size).sum())(params);
  await assertValues(gradient, { w: [[[6, 6]], 6], unused: [0, 0], size: 2 });
  assert.deepEqual(gradient.w.map(({ dtype }) => dtype), ["float16", "float64"]);
});

scopedTest("a 16-bit value's many uses add up, and a norm's scale is no part of its slope", async () => {
  const uses = grad((x) =>
    Array.from({ length: 512 }).reduce((sum) => sum.add(x), x.astype("float32").mul(0))
  );
  const gradient = uses(tensor(1, { dtype: "bfloat16" }));
  assert.equal(gradient.dtype, "bfloat16");
  await assertValues([gradient, slopes((x) => x.norm({ ord: 0.5 }), [0, 1, 4])], [512, [0, 3, 1.5]]);
});

scopedTest("argnums, hasAux and valueAndGrad", async () => {
  const [a, b] = [tensor(2), tensor(5)], product = (x, y, k) => x.mul(y).mul(k);
  await assertValues(grad(product, { argnums: 1 })(a, b, 3), 6);
  await assertValues(grad(product, { argnums: [1, 0] })(a, b, 3), [6, 15]);
  // One tensor in two places is two arguments.
  await assertValues(grad(product, { argnums: [0, 1] })(a, a, 1), [2, 2]);
  const withAux = (x) => [x.square(), { x, sign: x.gt(0), note: "aside" }];
  await assertValues(grad(withAux, { hasAux: true })(a), [4, { x: 2, sign: true, note: "aside" }]);
  const [[value, aux], gradient] = valueAndGrad(withAux, { hasAux: true })(a);
  assert.notEqual(aux.x, a);
  await assertValues([value, aux.x, gradient], [4, 2, 4]);
});

scopedTest("nested calls keep their variables apart", async () => {
  // The inner derivative is 1, whatever x is.
  await assertValues(grad((x) => x.mul(grad((y) => x.add(y))(tensor(1))))(tensor(7)), 1);
  await assertValues(grad((x) => grad((y) => x.mul(y).mul(y))(x))(tensor(3)), 12);
  await assertValues(grad(grad(grad((x) => x.pow(4))))(tensor(2)), 48);
  await assertValues(grad((x) => grad((y) => y.mul(stopGradient(x)))(x))(tensor(3)), 0);
});

onEachDevice("a branch that was not taken poisons no gradient", async () => {
  await assertValues(slopes((x) => where(x.gt(0), x.sqrt(), x.mul(2)), [-9, 0, 4]), [2, 2, 0.25]);
  await assertValues(slopes((x) => x.log().maximum(0), [0, 4]), [0, 0.25]);
  await assertValues(slopes((x) => x.sqrt().mul(0), [0, -1]), [0, 0]);
  // A slope that does count still shows.
  await assertValues(slopes((x) => x.sqrt(), [0, -1]), [Infinity, NaN]);
  // The cotangent of sin is 0 here, and its own slope is not.
  await assertValues(grad(grad((x) => x.sin().square()))(tensor(0)), 2);
});

onEachDevice("kinks have PyTorch's slopes", async () => {
  await assertValues(slopes((x) => x.abs().add(x.relu().mul(10)), [-1, 0, 1]), [-1, 0, 11]);
  await assertValues(slopes((x) => x.maximum(1).add(x.max().mul(10)), [1, 2, 2]), [0.5, 16, 16]);
  await assertValues(slopes((x) => x.clip(0, 1).add(x.clip(0, null)).add(x.clip(null, 1)), [-1, 0, 1, 2]), [
    1,
    3,
    3,
    1,
  ]);
  await assertValues(slopes((x) => x.norm().add(x.norm({ ord: 3 })).add(x.std()), [0, 0]), [0, 0]);
  await assertValues(slopes((x) => x.topk(1).values, [1, 2, 2]), [0, 1, 0]);
  await assertValues(slopes((x) => x.prod().add(x.cumprod().sum().mul(10)), [2, 0, 3]), [10, 86, 0]);
});

onEachDevice(
  "the fused gradient of an elementwise chain is one kernel, with the eager bits",
  async (device) => {
    const gradient = grad((x) => x.mul(3).sin().add(x.square()).tanh().sum()), x = tensor([0.1, -0.4, 2]);
    assert.deepEqual(await fuse(gradient)(x).data(), await gradient(x).data());
    assert.deepEqual(
      await grad(fuse((t) => t.mul(3).sin().add(t.square()).tanh().sum()))(x).data(),
      await gradient(x).data(),
    );
    if (device !== "reference") assert.equal(fuse(gradient).explain(x).kernels.length, 1);
  },
);

onEachDevice("a 0-d CPU tensor that joins another device gets its gradient there", async (device) => {
  const gradient = grad((rate) => tensor([1, 2]).mul(rate.square()).sum())(tensor(3, { device: "cpu" }));
  assert.equal(gradient.device, device);
  await assertValues(gradient, 18);
});

scopedTest("a move between the host's devices has a gradient", async () => {
  const gradient = grad((x) => x.astype("float64", { device: "reference" }).square().sum())(
    tensor([1, 2], { device: "cpu" }),
  );
  assert.equal(gradient.device, "cpu");
  await assertValues(gradient, [2, 4]);
});

scopedTest("only what a rule needs is kept, and each is freed once the backward pass is past it", () => {
  const x = ones(1024), base = memory().live, held = [];
  const probe = customVjp(
    (t) => t.sum(),
    (g, _, t) => (held.push((memory().live - base) >> 12), [g.broadcastTo(t.shape)]),
  );
  grad((t) => {
    const first = probe(t);
    for (let i = 0; i < 10; i++) t = t.sin().add(1).mul(2);
    return first.add(probe(t));
  })(x);
  // Nine inputs of sin and the probe's own at first, and in the end only the gradient.
  assert.deepEqual(held, [10, 1]);
});

scopedTest("nothing is left after a call, or after an error in either pass", () => {
  const x = ones(4), failing = customVjp((t) => t, () => assert.fail("backward"));
  assertLeavesNothing(() =>
    valueAndGrad((t) => [t.exp().softmax().variance(), t.sin()], { hasAux: true })(x)
  );
  assertLeavesNothing(() => fuse(grad(grad((t) => t.exp().sin())))(x.slice(0)));
  assert.throws(
    () => assertLeavesNothing(() => grad((t) => t.exp().sin().reshape([3]))(x)),
    /Cannot run reshape/,
  );
  assert.throws(() => assertLeavesNothing(() => grad((t) => t.exp().sin())(x)), /must be 0-d/);
  assert.throws(() => assertLeavesNothing(() => grad((t) => failing(t.exp()).mul(t).sum())(x)), /backward/);
});

scopedTest("a tensor that outlives its function is a constant", async () => {
  let kept;
  grad((x) => (kept = keep(x.square())))(tensor(3));
  using constant = kept;
  await assertValues(grad((x) => x.mul(constant))(tensor(1)), 9);
});

scopedTest("a chain of 100,000 ops does not overflow the stack", async () => {
  const chain = (x) => {
    for (let i = 0; i < 50_000; i++) x = x.mul(-1).add(1);
    return x;
  };
  await assertValues(grad(chain)(tensor(3)), 1);
});

const twice = defineStub("twice");
registerKernel(twice, "cpu", ({ inputs: [input], outputs: [output] }) => {
  new Float32Array(output.storage.memory)[0] = 2 * new Float32Array(input.storage.memory)[input.offset];
});
const callTwice = (x) => callStub(twice, { inputs: [x], outputs: [{ dtype: "float32", shape: [] }] })[0];

scopedTest("a user's stub needs a rule where a gradient goes through it", async () => {
  const x = tensor(3, { device: "cpu" });
  assert.throws(() => grad(callTwice)(x), {
    name: "TypeError",
    message: /grad: the stub twice has no gradient/,
  });
  await assertValues(grad((t) => t.mul(stopGradient(callTwice(t))))(x), 6);
  await assertValues(grad(customVjp(callTwice, (g) => [callTwice(g)]))(x), 2);
});

scopedTest("bad use names its cause", () => {
  const x = ones(2), sum = (t) => t.sum();
  for (
    const [name, message, mistake] of [
      ["TypeError", /grad: expected a function, not a tensor/, () => grad(x)],
      ["TypeError", /unknown option "argnum"/, () => grad(sum, { argnum: 0 })],
      ["RangeError", /name an argument twice/, () => grad(sum, { argnums: [0, 0] })],
      ["RangeError", /there is no argument 1/, () => grad(sum, { argnums: 1 })(x)],
      ["RangeError", /must be 0-d, not of shape \[2\]/, () => grad((t) => t)(x)],
      ["TypeError", /must be a float, not int32/, () => grad((t) => t.argmax())(x)],
      ["TypeError", /must return a 0-d float tensor, not 1/, () => grad(() => 1)(x)],
      ["TypeError", /for \[value, aux\], set hasAux/, () => grad((t) => [t.sum(), t])(x)],
      [
        "TypeError",
        /valueAndGrad: with hasAux the function must return/,
        () => valueAndGrad(sum, { hasAux: true })(x),
      ],
      ["TypeError", /grad: the function must not be async/, () => grad(async (t) => await t.sum())(x)],
      ["TypeError", /argument 0 at ids\.1 is int64/, () => grad(sum)({ ids: [x, tensor([1n])] })],
      ["TypeError", /argument 0 is 3, and only tensors have a gradient/, () => grad(sum)(3)],
    ]
  ) assert.throws(mistake, { name, message });
});

scopedTest("a row of softmax that is all masked and not taken poisons nothing", async () => {
  const scores = tensor([[0, 0], [-Infinity, -Infinity]]), taken = tensor([[1, 0], [0, 0]]).gt(0);
  await assertValues(grad((x) => taken.where(x.softmax({ axis: 1 }), 0).sum())(scores), [[0.25, -0.25], [
    0,
    0,
  ]]);
});

scopedTest("an entropy has a finite gradient where a probability is subnormal", async () => {
  for (const [dtype, power] of [["float32", -140], ["float64", -1060]]) {
    const p = tensor([2 ** power, 0], { dtype });
    const slope = grad((x) => x.gt(0).where(x.mul(x.log()), 0).sum())(p);
    await assertValues(slope.round(), [Math.round(power * Math.LN2 + 1), 0]);
  }
});

scopedTest("atan2 has slope 0 at the origin", async () => {
  await assertValues(grad((y, x) => y.atan2(x), { argnums: [0, 1] })(tensor(0), tensor(0)), [0, 0]);
});
