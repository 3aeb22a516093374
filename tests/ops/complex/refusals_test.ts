import assert from "node:assert/strict";
import * as tenon from "../../../mod.ts";
import { CALLS } from "./pinned.ts";

const { complex, memory, nn, ones, optim, random, tensor } = tenon;
await tenon.init("cpu");

const c = { re: 1, im: 2 }, r = tensor([1, 2]), ids = tensor([0, 1], { dtype: "int32" }), z = complex(r, r);
const filled = (...shape: number[]) => ones(shape, { dtype: "complex64" });
const [none, matrix, rows, image, volume] = [
  filled(0),
  filled(2, 2),
  filled(1, 1, 2),
  filled(1, 1, 2, 2),
  filled(1, 1, 2, 2, 2),
];
const lone = ones(1), dtype = "complex64", seed = 1;

/** The arguments that the ops of each line refuse. */
const REFUSED: Record<string, unknown[][]> = {
  [
    "floor ceil trunc signbit relu erf sigmoid softplus silu gelu bitwiseNot min max argmin argmax median " +
    "logsumexp softmax logSoftmax cummax cummin sort argsort histogram iinfo nn.leakyRelu nn.layerNorm nn.rmsNorm"
  ]: [[z], [none]],
  [
    "lt le gt ge maximum minimum floorDivide remainder fmod divmod copysign nextafter hypot atan2 logaddexp " +
    "bitwiseAnd bitwiseOr bitwiseXor leftShift rightShift clip searchsorted complex"
  ]: [[z, z], [z, 1], [r, z], [r, c], [none, 1]],
  "topk quantile nn.oneHot random.split optim.clipByGlobalNorm": [[z, 1]],
  "lexsort": [[[r, z]]],
  "interp": [[z, r, r], [r, z, r]],
  "astype": [[z, "float32"], [z, "int8"], [none, "float64"]],
  "sum cumsum asarray": [[z, { dtype: "float32" }]],
  "take repeat maskedSelect": [[r, z]],
  "with": [[r, [0], c], [r, [":"], z]],
  "putAlongAxis": [[r, ids, c], [r, ids, z]],
  "pad": [[r, 1, { value: c }]],
  "fullLike": [[r, c]],
  "scatter": ["mul", "min", "max"].map((combine) => [z, ids, z, { combine }]),
  "arange": [[3, { dtype }]],
  "picture nn.rope": [[matrix]],
  "encodeSafetensors": [[{ z: z.astype("complex128") }]],
  "random.uniform random.normal": [[[2], { seed, dtype }]],
  "random.integers": [[[2], { seed, high: 2, dtype }]],
  "random.bernoulli": [[[2], { seed, p: z }]],
  "random.categorical": [[z, { seed }]],
  "nn.linear nn.mse nn.huber nn.binaryCrossEntropy": [[matrix, matrix], [matrix.real(), matrix]],
  "nn.crossEntropy": [[matrix, ids]],
  "nn.conv1d nn.convTranspose1d": [[rows, rows]],
  "nn.conv2d nn.convTranspose2d": [[image, image]],
  "nn.conv3d": [[volume, volume]],
  "nn.maxPool1d nn.avgPool1d nn.groupNorm": [[rows, 1]],
  "nn.maxPool2d nn.avgPool2d": [[image, 1]],
  "nn.interpolate": [[image, [3, 3]]],
  "nn.attention": [[image, image, image]],
  "nn.batchNorm nn.batchNormTraining": [[rows, { mean: lone, variance: lone }]],
  "nn.dropout": [[z, 0.5, { seed }]],
  "nn.initLinear nn.initEmbedding": [[2, 2, { seed, dtype }]],
  "nn.initConv": [[2, 2, [1], { seed, dtype }]],
  "nn.initNorm": [[2, { dtype }]],
};

function exported(path: string) {
  return path.split(".").reduce((holder, name) => holder[name], tenon);
}

async function assertRefused(name: string, call: () => unknown): Promise<void> {
  const before = memory().live;
  await assert.rejects(async () => await call(), (error) => {
    assert.ok(
      error instanceof TypeError && error.message.startsWith(`Cannot run ${name}: `),
      `${name}: ${error}`,
    );
    assert.match(error.message, /: .*complex/);
    return true;
  }, name);
  assert.equal(memory().live, before, name);
}

Deno.test("an op that has no meaning for complex numbers says so, by name", async () => {
  for (const [names, calls] of Object.entries(REFUSED)) {
    for (const name of names.split(" ")) {
      for (const args of calls) await assertRefused(name, () => exported(name)(...args));
    }
  }
});

Deno.test("nothing is differentiated by a complex argument, and no loss is complex", async () => {
  for (const name of ["grad", "valueAndGrad", "jacobian", "hessian"]) {
    await assertRefused(name, () => tenon[name]((t) => t.abs().sum())(z));
    await assertRefused(name, () => tenon[name]((t) => t.mul(c).sum())(r));
  }
  await assertRefused("vjp", () => tenon.vjp((t) => t, z));
  await assertRefused("jvp", () => tenon.jvp((t) => t, [z], [z]));
  await assertRefused("optim.adam.init", () => optim.adam({ rate: 1 }).init(z));
  await assertRefused("optim.sgd.init", () => optim.sgd({ rate: 1 }).init(z));
});

/** They take no tensor, or only pass it on, or have tests of their own beside this one. */
const OTHERS = (
  "Tensor init describeDevice memory scope keep broadcastShapes fuse compile vmap checkpoint customVjp grad " +
  "valueAndGrad jacobian hessian vjp jvp finfo canCast isDtype resultType fromBytes load save inspectFile " +
  "encodeNpy decodeNpy encodeNpz decodeNpz decodeSafetensors decodeSafetensorsMetadata random.permutation"
).split(" ");

Deno.test("every export either has pinned complex values or refuses them", () => {
  const names = [
    ...CALLS.map(([name]) => name),
    ...Object.keys(REFUSED).flatMap((own) => own.split(" ")),
    ...OTHERS,
  ];
  const covered = new Set(names.map(exported));
  const missed = Object.entries({ ...tenon, ...nn, ...random })
    .filter(([, value]) => typeof value === "function" && !covered.has(value));
  assert.deepEqual(missed.map(([name]) => name), []);
});
